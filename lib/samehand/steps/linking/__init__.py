"""The stages from posts to links, alerts and the report."""
