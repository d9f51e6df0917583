"""From posts to ranked, calibrated account pairs."""
