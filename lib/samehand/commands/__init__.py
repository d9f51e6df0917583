"""One module per command: its arguments, and the stages that it runs."""
