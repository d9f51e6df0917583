"""The kinds of evidence behind a link, in the words that a moderator reads."""

EVIDENCE = {
    "baseline": "If they were no more alike than usual",
    "style": "Spelling, punctuation and phrasing",
    "words": "Choice of words",
    "contacts": "People they talk with",
    "places": "Rooms and threads",
    "timing": "When they post, and how much at a time",
    "conversation": "Talking with or alongside each other",
    "guard": "Held back, for a short text or a rare language",
}
