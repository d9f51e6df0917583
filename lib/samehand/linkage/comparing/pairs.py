"""Measures pairs of writers. `check` asks how one's posts fit the other, and `link` asks it in both directions."""

from collections.abc import Sequence

import numpy as np

from samehand.linkage.comparing.measures import OVERALL, PLAIN
from samehand.linkage.comparing.string_kernels import kernels
from samehand.linkage.comparing.timing import addresses, silence, timing
from samehand.linkage.writers.comparisons import DirichletMultinomial, RareCosine
from samehand.linkage.writers.packing import Asking, WriterBlocks
from samehand.linkage.writers.parts import PARTS, Part
from samehand.linkage.writers.writers import Writers

Columns = dict[str, np.ndarray]
ABOUT = ("account", "owner", "words", "platform")
"""The columns that a pair has for each of its accounts, with the endings _a and _b."""
_EVEN_UP_TO = 4
"""A fit of more deviations than these counts less and less, so that no one view can carry a pair."""
_SAME_DAY, _USUAL_WORDS = np.log1p(1), 1000


def one_way(asked: Writers, known: Writers, a: np.ndarray, b: np.ndarray) -> Columns:
    """Returns what `check` measures of how the posts of the rows `a` of `asked` fit the writers `b` of `known`."""
    by_part = {part: fits(part, asked, known, a, b)[0][0] for part in PARTS}
    return _checked(by_part, _about(asked, known, a, b), silence(asked, known, a, b), asked["uniformity"][a])


def against_all(asked: Writers, known: WriterBlocks) -> Columns:
    """Returns what `one_way` does for one `asked` account and every `known` writer, several times faster."""
    ends, count = [(own, np.zeros(len(own), int), np.arange(len(own))) for own in known.blocks], len(known)
    about, by_part = joined([_about(asked, *own) for own in ends]), {}
    fitted = Asking(asked).fits(known, np.zeros(count, int), np.arange(count))
    fitted[np.concatenate([own.blank for own in known.blocks])] = np.nan
    for part, raw in zip(PARTS, fitted.T.copy(), strict=True):
        raw[(about["platform_a"] != about["platform_b"]) & (not part.portable)] = np.nan
        by_part[part] = _standardised(raw, *(own[0, about["platform_b"]] for own in asked.standards(part)))
    absence = np.concatenate([silence(asked, *own) for own in ends])
    return _checked(by_part, about, absence, asked["uniformity"].repeat(len(absence)))


def both_ways(one: Writers, other: Writers, a: np.ndarray, b: np.ndarray) -> Columns:
    """Returns what is MEASURED of the pairs of rows `a` of `one` and `b` of `other`, in the order of their names."""
    found, both = _about(one, other, a, b), {part: fits(part, one, other, a, b) for part in PARTS}
    found |= _overall({part: standard.mean(0) for part, (standard, _) in both.items()}) | timing(one, other, a, b)
    plain = {f"{part.name}_plain": _eased(part, raw.mean(0)) for part, (_, raw) in both.items()}
    found |= {own.name: plain[own.name] for own in PLAIN}
    # Contacts name real accounts, so the time tells which part of a split account was meant.
    calls = addresses(one, other, a, b).astype(np.float32) + addresses(other, one, b, a)
    found["addressed"] = calls * ~(found["silence"] > _SAME_DAY)
    if "grams" in one.rows.schema.names:
        found |= kernels(one, other, a, b)
    turned = found["account_a"] > found["account_b"]
    ends = [(f"{name}_{own}", f"{name}_{other}") for name in ABOUT for own, other in ("ab", "ba")]
    return found | {own: np.where(turned, found[other], found[own]) for own, other in ends}


def fits(part: Part, one: Writers, other: Writers, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns how each account's posts fit the other in one part, standardised and raw. Each is (2, pairs)."""
    raw, platforms = one.factors(part).fits(other.factors(part), a, b), (other["platform"][b], one["platform"][a])
    usual, deviation = (
        np.stack([own[a, platforms[0]], theirs[b, platforms[1]]])
        for own, theirs in zip(one.standards(part), other.standards(part), strict=True)
    )
    raw[:, np.isnan(usual).any(0) | ((platforms[0] != platforms[1]) & (not part.portable))] = np.nan
    return _standardised(raw, usual, deviation), raw


def joined(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _standardised(raw: np.ndarray, usual: np.ndarray, deviation: np.ndarray) -> np.ndarray:
    return _EVEN_UP_TO * np.arcsinh((raw - usual) / deviation / _EVEN_UP_TO)


def _checked(by_part: dict[Part, np.ndarray], about: Columns, absence: np.ndarray, uniformity: np.ndarray) -> Columns:
    found, (new, known) = _overall(by_part), (np.log(30 + about[f"words_{end}"]) for end in "ab")
    found["lasting_by_size"] = found["lasting"] * (known - np.log(_USUAL_WORDS))
    return about | found | {"new_text": new, "known_text": known, "absence": absence, "uniformity": uniformity}


def _about(one: Writers, other: Writers, a: np.ndarray, b: np.ndarray) -> Columns:
    found = {f"{name}_{end}": own[name][rows] for name in ABOUT for end, own, rows in (("a", one, a), ("b", other, b))}
    return found | {"oddness": np.minimum(one["oddness"][a], other["oddness"][b])}


def _overall(by_part: dict[Part, np.ndarray]) -> Columns:
    """Returns the fits by name, and their OVERALL means. A fit that is missing counts as the average impostor's."""
    found = {part.name: values for part, values in by_part.items()}
    counted = {part: np.where(np.isnan(values), 0, values) for part, values in by_part.items()}
    return found | {own.name: np.sum([share * counted[part] for part, share in own.sums], 0) for own in OVERALL}


def _eased(part: Part, fits: np.ndarray) -> np.ndarray:
    """Compresses the large values of a raw fit: most rare cosines are near 0, and a writer's choices go together."""
    if part.comparison is RareCosine:
        return np.sqrt(fits.clip(0))
    return np.arcsinh(fits / 3) if part.comparison is DirichletMultinomial else fits
