"""Finding a rare class among chat participants."""
