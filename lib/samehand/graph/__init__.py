"""The conversation graph and its measures."""
