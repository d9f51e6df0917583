"""Starts Spark, and spreads work over its tasks."""
