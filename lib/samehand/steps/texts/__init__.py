"""The jobs on whole texts: `attribute`, `verify` and `cluster`."""
