"""One reader per export format. Each turns a file into records, without Spark."""
