"""How alike two texts or passages are, computed locally or on Spark."""
