"""Numbers as a moderator reads them, the same in the report and on the terminal."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from samehand.linkage.tables import LEAD

Row = Mapping[str, Any]

REMINDER = "A link is a lead to look into, not proof."
_FOR_OPERATORS = re.compile(r"(?<![\w'-])--[a-z]|`(samehand|link|check)\b|\b(ingest|link|check)\.[a-z]+_|SAMEHAND_")


def label(link: Row) -> str:
    """Returns a lead's probability as a percentage, and any other link's status."""
    return percent(link["probability"]) if link["status"] == LEAD else link["status"]


def percent(probability: float) -> str:
    """Formats a probability, rounded down and never as 0 or 100: no amount of text makes a link certain."""
    whole = math.floor(probability * 100)
    return ">99%" if probability > 0.99 else f"{whole}%" if whole else "<1%"


def one_in(probability: float) -> str:
    return f"1 in {_two_digits(1 / probability)}" if 0 < probability < 0.1 else percent(probability)


def factor(log10_ratio: float) -> str:
    """Formats what a piece of evidence does to the odds, such as "×3" or "÷20"."""
    size = _two_digits(10 ** min(abs(log10_ratio), 12))
    return "no effect" if size == "1" else f"×{size}" if log10_ratio > 0 else f"÷{size}"


def weight_of_evidence(link: Row) -> str:
    if link.get("status") == "not enough evidence":
        return "These accounts wrote too little for a probability to mean anything."
    ratio = link["log10_likelihood_ratio"]
    if ratio is None:
        return "These accounts were not scored against each other."
    size = factor(abs(ratio)).removeprefix("×")
    if size == "no effect":
        return "The evidence fits one person and two people equally well."
    likelier, other = ("one person", "two") if ratio > 0 else ("two people", "one")
    return f"The evidence is {size} times likelier from {likelier} than from {other}."


def times_likelier(log10_ratio: float) -> str:
    """Returns a factor in words, for a place that has no legend."""
    size = factor(abs(log10_ratio))
    return f"{size[1:]} to 1 {'for' if log10_ratio > 0 else 'against'}" if size[0] == "×" else size


def for_moderators(message: str, folder: Path | None = None) -> str:
    """Returns a message without what a page's reader cannot use: the `folder`'s path, commands, flags and settings."""
    for path in (folder.resolve(), folder) if folder else ():
        message = re.sub(rf"(^|[.?] ){re.escape(str(path))}(?= )", r"\1This run", message.replace(f"{path}/", ""))
        message = message.replace(str(path), "this run")
    clauses = re.split(r"(?<=[.?;])(?= )|(?<=,)(?= or )", message)
    kept, is_left_out = "", False
    for clause in clauses:
        is_left_out = bool(_FOR_OPERATORS.search(clause)) or (is_left_out and clause[1:2].islower())
        kept = re.sub(r"[,;]$", ".", kept) if is_left_out else kept + clause
    return kept.strip()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _two_digits(number: float) -> str:
    rounded = float(f"{number:.2g}")
    for size, word in ((10**12, "trillion"), (10**9, "billion"), (10**6, "million")):
        if rounded >= size:
            return f"{rounded / size:g} {word}"
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:g}"


def run_stamp(fingerprint: str, facts: Row) -> dict[str, Any]:
    """Returns what names a run on a page, from the fingerprint and the facts of its score stage."""
    return {"id": fingerprint, "version": facts["version"], "time": facts["time"]}
