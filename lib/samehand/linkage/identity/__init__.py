"""Evidence of who an account is, apart from how it writes: shared values, its profile and its names."""
