"""The columns and values that the linker's tables share."""

ENDS = ["account_a", "account_b"]
"""A pair's two accounts, in the order of their names."""
CORPUS = 0
"""In the column `training_copy`, the corpus as it is. Any other number is one of its training copies."""
COMPARED, TOO_FEW_POSTS, BOT, EXCLUDED = "compared", "too few posts", "bot", "excluded"
"""An account's `status`."""
LEAD, TOO_LITTLE, CONFIRMED, RULED_OUT = "lead", "not enough evidence", "confirmed", "ruled out"
"""A link's `status`."""
DISPUTED = "disputed"
"""The `status` of a link on which reviewers disagree. It keeps the model's probability."""
DECIDED = (CONFIRMED, RULED_OUT, DISPUTED)
EVIDENCE = {
    "baseline": "If they were no more alike than usual",
    "style": "Spelling, punctuation and phrasing",
    "words": "Choice of words",
    "subject": "What they write about",
    "contacts": "People they talk with",
    "places": "Rooms and threads",
    "timing": "When they post, and how much at a time",
    "conversation": "Talking with or alongside each other",
    "chain": "A third account that is likely both",
    "guard": "Held back",
}
"""The kinds of evidence behind a link, in the words that a moderator reads."""
BEYOND_TEXT = ["contacts", "places", "timing", "conversation"]
"""Those that do not come from what the accounts wrote."""
EVIDENCE_COLUMNS = [f"evidence_{kind}" for kind in EVIDENCE]
MATCH_EVIDENCE = {
    **{kind: EVIDENCE[kind] for kind in ("baseline", "style", "words", "subject", "contacts", "places", "timing")},
    "others": "How well unwatched accounts fit",
    "guard": EVIDENCE["guard"],
}
"""The kinds of evidence behind a match of `check`."""
DISGUISE_COLUMNS = ["probability_disguised", "habits_changed", "habits_lasted"]
IDENTITY_EVIDENCE = {
    "signals": "Shared addresses, devices and the like",
    "profile": "Their profiles",
    "names": "Their names",
}
"""The kinds of evidence that are added to that of the writing, in links and in matches."""
IDENTITY_COLUMNS = ["probability_writing", *(f"evidence_{kind}" for kind in IDENTITY_EVIDENCE), "shared"]
"""Only a run with signals, profiles or names has them."""
TELLING = 1
"""With so much of that evidence, in log10 units, a pair is listed, and has a probability however little it wrote."""
LITTLE_TEXT = "there is too little text to compare, so this rests on what else they share"
TOO_LITTLE_TO_TELL = "too little text to tell"
"""The first caution of a match whose probability means nothing."""
RARE_LANGUAGE = "both write a language that few here use, which makes any two of its speakers look alike"
COPIED_PASSAGE = "both posted the same passage, which counts for little, since anyone can copy one"
HELD_BACK = {
    RARE_LANGUAGE: "Held back, for a language that few here write",
    COPIED_PASSAGE: "Held back, for a copied passage",
    "": "Held back, since this much writing cannot make it surer",
}
"""The guard's cause in a moderator's words, by the first of these cautions that a link or a match has."""

Pair = tuple[str, str]
Verdict = tuple[str, str, bool]
"""account_a < account_b, and whether they are one person."""
