"""Reads single values: times, ids, names and mentions."""
