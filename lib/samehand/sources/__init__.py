"""Exports in, posts out: one reader per format, and one set of rules for all of them."""
