"""What is measured of each account."""
