"""How reviewers' decisions add up, and what a file adds to them. Nothing here needs Spark."""
