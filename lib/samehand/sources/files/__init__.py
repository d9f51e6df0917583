"""Finds the input files, tells their formats, and hands each to its reader."""
