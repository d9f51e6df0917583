"""The output folder: its stages, its lock, and how results are published."""
