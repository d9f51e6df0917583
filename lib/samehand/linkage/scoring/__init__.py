"""From measured pairs to probabilities, links, groups and changes."""
