"""The linkage paper's features as measures of a pair: for each family, how far apart the two accounts lie."""

PAPER_MEASURES = {
    "paper_activity": "timing",
    "paper_characters": "style",
    "paper_words": "words",
    "paper_sentences": "style",
    "paper_lexicons": "words",
    "paper_syntax": "style",
}
