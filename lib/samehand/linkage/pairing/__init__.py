"""Spreads encoding, searching and measuring over Spark, from posts to the table of candidate pairs."""
