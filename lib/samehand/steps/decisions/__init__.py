"""Reviewers' decisions on pairs: how they add up, and the log that keeps them. Nothing here needs Spark."""
