"""The default method of attribution and verification, which compares passages."""
