"""Numbers as a moderator reads them, the same in the report and on the terminal."""

import math
from collections.abc import Mapping
from typing import Any

from samehand.linkage.tables import LEAD

Row = Mapping[str, Any]

REMINDER = "A link is a lead to look into, not proof."


def label(link: Row) -> str:
    """The probability of a lead; of any other link, its status."""
    return percent(link["probability"]) if link["status"] == LEAD else link["status"]


def percent(probability: float) -> str:
    """Rounded down, and never 0 or 100: no amount of text makes a link certain."""
    whole = math.floor(probability * 100)
    return ">99%" if probability > 0.99 else f"{whole}%" if whole else "<1%"


def one_in(probability: float) -> str:
    return f"1 in {_two_digits(1 / probability)}" if 0 < probability < 0.1 else percent(probability)


def factor(log10_ratio: float) -> str:
    """What a piece of evidence does to the odds."""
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


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _two_digits(number: float) -> str:
    rounded = float(f"{number:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:g}"
