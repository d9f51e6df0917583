"""Two accounts side by side, from their rows of the samples table."""

import math
from collections.abc import Collection, Mapping
from datetime import date, timedelta
from typing import Any

from samehand.linkage.tables import EVIDENCE, HELD_BACK, IDENTITY_EVIDENCE, LITTLE_TEXT, TOO_LITTLE, TOO_LITTLE_TO_TELL
from samehand.report.habits import habits_in, occurrences
from samehand.report.wording import Row, factor, percent
from samehand.text.markup import readable

HABITS_SHOWN, SUBJECTS_SHOWN = 10, 5
POSTS_SHOWN = 4
CONTACTS_SHOWN = 8
TIMELINE_BARS = 90
EXCERPT_LENGTH = 260


def evidence(link: Row, kinds: Mapping[str, str] = EVIDENCE) -> list[dict[str, Any]]:
    """Returns what spoke for and against a link, in log10 units; nothing where it has no number to explain."""
    if link.get("status") == TOO_LITTLE:
        return []
    kinds = {
        **kinds,
        "guard": next(words for caution, words in HELD_BACK.items() if caution in (link.get("caution") or "")),
    }
    weights = {words: link.get(f"evidence_{key}") for key, words in kinds.items()}
    for rare in (kinds[key] for key in ("guard", "chain") if key in kinds):
        if factor(weights[rare] or 0) == factor(0):
            del weights[rare]
    return [
        {"words": words, "weight": round(weight, 3), "factor": factor(weight)}
        for words, weight in weights.items()
        if weight is not None
    ]


def identity_evidence(link: Row) -> dict[str, Any] | None:
    """Returns what signals, profiles and names added to the writing, or None where they added nothing."""
    weights = {words: link.get(f"evidence_{key}") or 0 for key, words in IDENTITY_EVIDENCE.items()}
    if not link.get("shared") and not any(weights.values()):
        return None
    caution = link.get("caution") or ""
    is_read = link.get("status") != TOO_LITTLE and LITTLE_TEXT not in caution and TOO_LITTLE_TO_TELL not in caution
    alone = link["probability_writing"] if is_read else None
    return {
        "probability_writing": alone,
        "alone": "The writing alone is too little to tell."
        if alone is None
        else f"From the writing alone: {percent(alone)}.",
        "shared": link["shared"].split("; ") if link.get("shared") else [],
        "evidence": [
            {"words": words, "weight": round(weight, 3), "factor": factor(weight)}
            for words, weight in weights.items()
            if weight
        ],
    }


def disguise(link: Row) -> str | None:
    """Returns a sentence on the habits that changed and those that lasted, if a link or a match names a changed one."""
    if not link.get("habits_changed") or link.get("status") == TOO_LITTLE:
        return None
    kinds = {"what differs is": link["habits_changed"], "what is still alike is": link["habits_lasted"]}
    told = [f"{words} “{habits.replace('; ', '”, “')}”" for words, habits in kinds.items() if habits]
    chance = percent(link["probability_disguised"])
    return f"If this is one person, they probably changed some habits ({chance}): {'; '.join(told)}."


def compare(a: Row, b: Row, everyone: int) -> dict[str, Any]:
    """Returns what two accounts have in common among `everyone` compared. A list of two is a's value, then b's."""
    shared = _shared(a, b, everyone)
    of_style = set(filter(a["is_style"], shared))
    habits = _distinct([shared[habit] for habit in shared if habit in of_style], HABITS_SHOWN)
    subjects = _distinct([shared[habit] for habit in shared if habit not in of_style], SUBJECTS_SHOWN)
    wanted = [habit["habit"] for habit in (*habits, *subjects)]
    return {
        "habits": habits,
        "subjects": subjects,
        "posts": [_marked_posts(a, wanted), _marked_posts(b, wanted)],
        "timeline": _timeline(a, b),
        "contacts": _shared_contacts(a, b),
        "addressed": [_times_addressed(a, b), _times_addressed(b, a)],
    }


def active_span(sample: Row) -> str:
    days = sample["days"]
    return f"{_date(days[0]['day'])} to {_date(days[-1]['day'])}" if days else ""


def _shared(a: Row, b: Row, everyone: int) -> dict[str, dict[str, Any]]:
    """Returns the shared habits, the most telling first, with each account's uses and how many accounts have it."""
    of_b = {habit["habit"]: habit for habit in b["habits"]}

    def most_telling_first(habit: Row) -> tuple[float, int, str]:
        occasions = min(habit["occasions"], of_b[habit["habit"]]["occasions"])
        weight = math.log1p(occasions) * math.log(max(everyone / habit["accounts"], 1))
        return -weight, -len(habit["habit"]), habit["habit"]

    return {
        own["habit"]: {
            "habit": own["habit"],
            "uses": [own["uses"], of_b[own["habit"]]["uses"]],
            "accounts": own["accounts"],
        }
        for own in sorted((habit for habit in a["habits"] if habit["habit"] in of_b), key=most_telling_first)
    }


def _distinct(habits: list[dict[str, Any]], count: int) -> list[dict[str, Any]]:
    shown: list[dict[str, Any]] = []
    told: set[str] = set()
    for habit in habits:
        written = habit["habit"]
        # "to be honest" and "be honest" are one habit. Short words such as "to" may recur.
        parts = {part for part in habits_in(written) if len(part) > 3 or part == written}
        if parts & told:
            continue
        told |= parts | set(written.split())
        shown.append(habit)
        if len(shown) == count:
            break
    return shown


def _marked_posts(sample: Row, wanted: list[str]) -> list[dict[str, Any]]:
    """Returns posts that show the wanted habits, the most telling first, and then any others to fill the page."""
    excerpts = {excerpt["place"]: excerpt for excerpt in sample["excerpts"]}
    examples = {habit["habit"]: habit["example"] for habit in sample["habits"]}
    # A habit is marked only in a post whose own words hold it, and not where it is merely quoted.
    chosen: dict[int, frozenset[str]] = {}
    for habit in wanted:
        if len(chosen) < POSTS_SHOWN and not any(habit in held for held in chosen.values()):
            chosen[examples[habit]] = habits_in(excerpts[examples[habit]]["own_text"]).intersection(wanted)
    for place in excerpts:
        if len(chosen) < POSTS_SHOWN - 1:
            chosen.setdefault(place, habits_in(excerpts[place]["own_text"]).intersection(wanted))
    return [
        {
            "place": at,
            "time": excerpts[at]["time"],
            "thread": excerpts[at]["thread"],
            "parts": marked(readable(excerpts[at]["text"]), held),
        }
        for at, held in chosen.items()
    ]


def marked(text: str, habits: Collection[str]) -> list[tuple[str, str | None]]:
    """Splits a text into (piece, its habit or None). Of a long text, keeps the stretch around the first habit."""
    spans = sorted((start, -end, habit) for habit, start, end, _ in occurrences(text) if habit in habits)
    reached = max(0, min(spans[0][0] - EXCERPT_LENGTH // 3, len(text) - EXCERPT_LENGTH)) if spans else 0
    limit = reached + EXCERPT_LENGTH
    parts: list[tuple[str, str | None]] = [("…" if reached else "", None)]
    for start, negated_end, habit in spans:
        if reached <= start and -negated_end <= limit:
            parts += [(text[reached:start], None), (text[start:-negated_end], habit)]
            reached = -negated_end
    parts.append((text[reached:limit] + ("…" if limit < len(text) else ""), None))
    return [part for part in parts if part[0]]


def _timeline(a: Row, b: Row) -> dict[str, Any] | None:
    days = [{entry["day"]: entry["posts"] for entry in sample["days"]} for sample in (a, b)]
    if not all(days):
        return None
    first, last = min(map(min, days)), max(map(max, days))
    step = math.ceil((last - first + 1) / TIMELINE_BARS)
    bars = [[0] * ((last - first) // step + 1) for _ in days]
    for side, daily in zip(bars, days, strict=True):
        for day, posts in daily.items():
            side[(day - first) // step] += posts
    return {"first": _date(first), "last": _date(last), "step": step, "bars": bars, "words": _overlap(*map(set, days))}


def _overlap(a: set[int], b: set[int]) -> str:
    gap = max(min(a) - max(b), min(b) - max(a))
    if gap > 0:
        return f"One began {gap:,} day{'s' if gap > 1 else ''} after the other's last post."
    if not a & b:
        return f"Active in the same period, but never on the same day ({len(a):,} and {len(b):,} days)."
    return f"Both posted on {len(a & b):,} of the {len(a | b):,} days when either did."


def _shared_contacts(a: Row, b: Row) -> list[dict[str, Any]]:
    of_b = {contact["contact"]: contact["posts"] for contact in b["contacts"]}
    shared = [
        {"contact": entry["contact"], "posts": [entry["posts"], of_b[entry["contact"]]], "accounts": entry["accounts"]}
        for entry in a["contacts"]
        if entry["contact"] in of_b
    ]
    # Someone whom everybody addresses is no news.
    return sorted(shared, key=lambda entry: (-min(entry["posts"]) / entry["accounts"], entry["contact"]))[
        :CONTACTS_SHOWN
    ]


def _times_addressed(speaker: Row, other: Row) -> int:
    return sum(entry["posts"] for entry in speaker["contacts"] if entry["contact"] == other["account"])


def _date(day: int) -> str:
    epoch = date(1970, 1, 1)
    return (epoch + timedelta(days=min(max(day, (date.min - epoch).days), (date.max - epoch).days))).isoformat()
