"""The AAAC and PAN 2012 problems, as laid out in aaac.tar.xz and pan12.tar.xz, and how answers are marked."""

import argparse
import os
import tarfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd

from samehand.authorship.inputs.texts import paragraphs, read_text, read_texts
from samehand.authorship.paragraphs.support import agreement
from samehand.runtime.folder.places import LocalPlace

CONTESTS = ("aaac", "pan12")


class Problem(NamedTuple):
    known: dict[str, list[str]]
    unknown: dict[str, str]
    key: dict[str, str]
    """By document, its author; empty for none of them."""


class MixedText(NamedTuple):
    paragraphs: list[str]
    key: np.ndarray
    """For each paragraph, its author's number; 0 where the key is silent."""


def add_archives(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "archives",
        nargs="?",
        type=Path,
        default=Path(os.environ.get("SAMEHAND_DATA", "../shared/data")) / "attribution",
        help="the folder with the contests' archives (default: attribution/ in SAMEHAND_DATA)",
    )


@contextmanager
def unpacked(archives: Path, names: Sequence[str] = CONTESTS) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        for contest in names:
            if not (archives / f"{contest}.tar.xz").is_file():
                raise SystemExit(f"{archives} has no {contest}.tar.xz. Name the folder that holds the contests.")
            with tarfile.open(archives / f"{contest}.tar.xz") as archive:
                archive.extractall(folder, filter="data")
        yield Path(folder)


def read_problem(folder: Path, unknown: str = "unknown") -> Problem:
    known = defaultdict(list)
    for name, text in read_texts(LocalPlace(folder / "known")).by_name.items():
        known[name.partition("/")[0]].append(text)
    key = pd.read_csv(folder / "truth.csv", dtype=str, keep_default_na=False).set_index("document")["author"]
    return Problem(dict(known), read_texts(LocalPlace(folder / unknown)).by_name, key.to_dict())


def read_mixed_texts(folder: Path) -> dict[str, MixedText]:
    texts = {}
    for name, rows in pd.read_csv(folder / "truth.csv").groupby("document"):
        parts = paragraphs(read_text(LocalPlace(folder / name)))
        key = np.zeros(len(parts), int)
        key[rows["paragraph"] - 1] = rows["author"]
        texts[name] = MixedText(parts, key)
    return texts


def right_paragraphs(clusters: np.ndarray, key: np.ndarray) -> int:
    """Under the best one-to-one matching of clusters to authors."""
    return agreement(key[key > 0], clusters[key > 0])
