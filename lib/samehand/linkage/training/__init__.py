"""Split copies of the corpus, the examples that they give, and the fit."""
