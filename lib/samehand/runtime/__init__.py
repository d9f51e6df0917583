"""What every job stands on: settings, the Spark session, stored stages, progress."""
