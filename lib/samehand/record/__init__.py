"""A folder's record: what people put in or decided, which no run can rebuild."""
