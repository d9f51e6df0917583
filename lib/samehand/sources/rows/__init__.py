"""Turns what the readers yield into the posts table, and counts the rows that cannot be used."""
