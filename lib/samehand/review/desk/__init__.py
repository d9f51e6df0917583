"""`samehand serve`: the review desk's pages and its JSON API, on Flask and waitress."""
