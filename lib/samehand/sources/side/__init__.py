"""The tables that come beside the posts: lists of accounts, verdicts, profiles and signals."""
