"""Questions to a finished run: `check`, `explain`, the review desk and the case file. Nothing here starts Spark."""
