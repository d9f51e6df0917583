"""Which column of a table of pairs says whether they are one person, and what its cells mean.

Without such a column every pair counts as confirmed, so a column that may be one is understood or stops the run.
"""

import re
import unicodedata
from collections.abc import Collection, Mapping
from contextlib import suppress

from samehand.sources.rows.columns import fold

OPEN = "open"

# Under these names, yes and 1 mean one person.
_QUESTION_NAMES = (
    "same is_same same_person is_same_person same_author is_same_author same_user is_same_user same_hand "
    "match is_match matched label"
)
_QUESTIONS = frozenset(map(fold, ["verdict", *_QUESTION_NAMES.split()]))
# Under these names only a word such as `different` is clear: a 1 may as well mean that the case was closed.
_OUTCOMES = frozenset({"result", "decision", "outcome", "conclusion", "judgement", "judgment", "finding", "answer"})
_ANSWERS = {**dict.fromkeys(("true", "yes", "y", "t"), True), **dict.fromkeys(("false", "no", "n", "f"), False)}
_SAME = re.compile(r"(the )?same( (person|author|user|hand))?|match|confirmed")
_DIFFERENT = re.compile(
    r"diff(erent)?( (people|persons?|authors?|users?|hands?))?|mismatch|ruled out"
    rf"|(not|no|non) (a )?({_SAME.pattern.removesuffix('|confirmed')})"
)
_DOUBT = re.compile(r"no|false|lead|not enough evidence|open|unsure|maybe|rejected|not confirmed|unrelated|strangers?")
_DENIAL = re.compile(r"(\bnot|n['’]t) (the )?same (person|author|user|hand)|\bdifferent (people|person|author|user)")
_HINTS_AT_VERDICT = re.compile(r"same|match|diff|verdict|label|confirm|status|result|decision|score|probab|confiden")
_REMARK = re.compile(
    r"(^| )(kind|notes?|comments?|remarks?|reasons?|why|evidence|description|details?|source|date|time|when|at|on|by"
    r"|reviewer|moderator|who|case|ticket|id|url|index|row|name|platform|group|unnamed)(?= |$)|^$"
)
_SERIAL_OR_DATE = re.compile(r".*\d\d.*|[2-9]")
_SHARE = re.compile(r"-?[01][.,]\d+|.*%")


def answer(cell: object) -> bool | None:
    """Returns what a cell says if that is yes or no, 1 or 0, or the like."""
    spelt = unicodedata.normalize("NFKC", str(cell)).strip().lower()
    with suppress(ValueError):
        if (number := float(spelt.replace(",", "."))) in (0, 1):
            return bool(number)
    return _ANSWERS.get(spelt.rstrip("."))


def verdict_columns(names: Collection[str]) -> list[str]:
    """Returns those of a table's columns that hold its verdicts."""
    deciding = [name for name in names if fold(name) == "verdict"]
    deciding = deciding or [name for name in names if fold(name) in _QUESTIONS]
    return deciding or [name for name in names if fold(name) in _OUTCOMES]


def verdict(cells: Mapping[str, object]) -> bool | str | None:
    """Returns whether a pair is one person, `OPEN`, or None if that was left blank. Raises ValueError if unclear.

    `cells` holds the pair's row by column name, without the two accounts.
    """
    deciding = verdict_columns(cells)
    if not deciding:
        for name, cell in cells.items():
            if may_be_verdict(name, cell):
                raise ValueError(
                    f"the column {name or 'without a name'} holds {str(cell)[:40]!r}, which may be a verdict, but it "
                    "is not named verdict. Rename it, or add a verdict column with same or different"
                )
        return True
    said = {_understood(name, cells[name]) for name in deciding} - {None}
    if len(said) > 1:
        raise ValueError(f"the columns {' and '.join(deciding)} disagree; keep one")
    return next(iter(said), None)


def _words(cell: object) -> str:
    spelt = "" if cell is None or cell != cell else unicodedata.normalize("NFKC", str(cell))
    return re.sub(r"[\s_-]+", " ", spelt).strip().lower()


def _understood(name: str, cell: object) -> bool | str | None:
    words = _words(cell).rstrip(".!")
    if not words or words == OPEN:
        return words or None
    if _SAME.fullmatch(words) or _DIFFERENT.fullmatch(words):
        return bool(_SAME.fullmatch(words))
    if fold(name) in _QUESTIONS and (said := answer(cell)) is not None:
        return said
    raise ValueError(f"{str(cell)[:40]!r}, in the column {name}, is not a verdict: write same or different")


def may_be_verdict(name: str, cell: object) -> bool:
    """Tells whether a cell may deny or doubt its pair. An unknown column may do so in any language, or by a blank."""
    words, heading = _words(cell).rstrip(".!"), _words(re.sub(r"(?<=[a-z])(?=[A-Z])|\W", " ", name))
    if _DIFFERENT.fullmatch(words) or _DOUBT.fullmatch(words) or _DENIAL.search(words):
        return True
    if _SAME.fullmatch(words):
        return False
    if remarks := list(_REMARK.finditer(heading)):
        hinted, answers = bool(_HINTS_AT_VERDICT.search(heading)), answer(cell) is not None
        # The last word says what a column holds: a `decision date` is a date, and a `reviewer decision` is a decision.
        return hinted and answers if not heading[remarks[-1].end() :].strip("0123456789 ") else hinted or answers
    plain = _SERIAL_OR_DATE.fullmatch(words) and not _SHARE.fullmatch(words)
    return bool(_HINTS_AT_VERDICT.search(heading)) or not plain
