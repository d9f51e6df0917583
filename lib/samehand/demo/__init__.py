"""A generated community with known second accounts. Nobody in it exists."""
