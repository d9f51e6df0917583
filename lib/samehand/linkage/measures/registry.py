"""All declared measures. The signature, the pairs table, the model, the report and the manual follow from them."""

import hashlib
import pkgutil
from collections.abc import Iterator
from importlib import import_module
from importlib.resources import files
from importlib.resources.abc import Traversable

import numpy as np

from samehand.linkage.encoding.signatures import Signatures
from samehand.linkage.measures import families
from samehand.linkage.measures.declarations import CohortMeasure, Input, MatchMeasure, Measure, Pairs, PaperMeasure
from samehand.linkage.tables import EVIDENCE

COHORT_SIZE = 10


def _declared() -> dict[str, Input]:
    modules = (import_module(f"{families.__name__}.{found.name}") for found in pkgutil.iter_modules(families.__path__))
    declared: list[Input] = [entry for module in modules for entry in module.MEASURES]
    for entry in [entry for entry in declared if isinstance(entry, Measure) and entry.normalised]:
        about = f"{entry.name}_over_crowd", entry.evidence, f"{entry.words}, against their other candidates"
        declared.append(CohortMeasure(*about, entry.name, range(COHORT_SIZE), "mean", version=entry.version))
    by_name = {entry.name: entry for entry in sorted(declared, key=lambda entry: list(EVIDENCE).index(entry.evidence))}
    if len(by_name) < len(declared):
        raise ValueError("Two measures have one name.")
    return by_name


DECLARED = _declared()
MATCH_MEASURES = {name: entry for name, entry in DECLARED.items() if isinstance(entry, MatchMeasure)}
"""By name, what `check` measures."""
INPUTS = {name: entry for name, entry in DECLARED.items() if name not in MATCH_MEASURES}
"""By name, all that the model of `link` can weigh."""
MEASURES = {name: entry for name, entry in INPUTS.items() if isinstance(entry, Measure)}
COHORT_MEASURES = {name: entry for name, entry in INPUTS.items() if isinstance(entry, CohortMeasure)}
PAPER_MEASURES = {name: entry for name, entry in INPUTS.items() if isinstance(entry, PaperMeasure)}
OPTIONAL = {name: entry for name, entry in MEASURES.items() if entry.optional} | PAPER_MEASURES
"""Those that are computed only under `link.paper_features`."""
ALL_NEEDS = tuple(dict.fromkeys(need for entry in MEASURES.values() for need in entry.needs))
NEEDS = tuple(dict.fromkeys(need for entry in MEASURES.values() if not entry.optional for need in entry.needs))
"""What a signature holds, unless the optional measures are asked for."""


def measure(signatures: Signatures, a: np.ndarray, b: np.ndarray) -> dict[str, np.ndarray]:
    """Returns the columns of the pairs table for the pairs of rows (a[i], b[i]): who they are, and MEASURES."""
    pairs, ends = Pairs(signatures, a, b), {"a": a, "b": b}
    found = {f"{name}_{end}": signatures[name][ends[end]] for name in ("account", "owner", "words") for end in ends}
    found["oddness"] = signatures["oddness"][[a, b]].min(0)
    found |= {f"platform_{end}": signatures.platforms[rows] for end, rows in ends.items()}
    for name, entry in MEASURES.items():
        computable = all(map(signatures.holds, entry.needs))
        found[name] = (entry.compute(pairs) if computable else np.full(len(a), np.nan)).astype(np.float32)
        if not entry.portable:
            found[name][found["platform_a"] != found["platform_b"]] = np.nan
    return found


def measured_by_kind() -> dict[str, list[str]]:
    """Returns, in a reviewer's words, each kind of evidence and what is measured for it."""
    listed = {
        words: [entry.words for entry in MEASURES.values() if entry.evidence == kind and not entry.optional]
        for kind, words in EVIDENCE.items()
    }
    return {words: own for words, own in listed.items() if own}


def code_digest() -> str:
    """Returns a digest of all code that shapes a measure, so that no stage computed by other code is reused."""
    packages = (
        "text",
        *(f"linkage.{name}" for name in ("encoding", "measures", "matching", "index", "pairing", "training")),
    )
    sources = (source for package in packages for source in _sources(files(f"samehand.{package}")))
    return hashlib.sha256(b"".join(sources)).hexdigest()


def _sources(folder: Traversable) -> Iterator[bytes]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _sources(entry)
        elif entry.name.endswith(".py"):
            yield entry.read_bytes()
