"""From an account's posts to its signature, as plain array code."""
