"""Pseudonyms, and forgetting an account."""
