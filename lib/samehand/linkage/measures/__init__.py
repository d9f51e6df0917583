"""What is measured of a pair of accounts. Each module of `families` declares the measures of one kind of evidence."""
