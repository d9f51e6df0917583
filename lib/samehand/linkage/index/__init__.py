"""Stored signatures, and the search over them, as plain array code."""
