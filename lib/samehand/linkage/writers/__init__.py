"""The writer model: what is fitted to a corpus, and how well any posts fit any writer."""
