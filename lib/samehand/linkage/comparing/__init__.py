"""What is measured of a pair of accounts, for `link` and for `check` alike."""
