"""Attribution and paragraph clustering."""
