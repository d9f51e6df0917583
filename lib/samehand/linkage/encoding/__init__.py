"""From a post to its features. Each post is read once, and all else sums its row."""
