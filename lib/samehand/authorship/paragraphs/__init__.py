"""Grouping one text's paragraphs by author."""
