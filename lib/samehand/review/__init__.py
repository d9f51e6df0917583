"""Questions to a finished run: `check`, `explain` and the Python `Index`. Nothing here starts Spark."""
