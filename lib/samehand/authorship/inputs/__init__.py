"""Reading the texts of a problem, and checking that it can be solved."""
