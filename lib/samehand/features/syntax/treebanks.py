"""Finds, fetches and splits Universal Dependencies treebanks."""

import gzip
import re
import urllib.request
import zlib
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path

from samehand.errors import InputError

PUBLIC_ROOT = "https://raw.githubusercontent.com/UniversalDependencies"
PUBLIC_FILES = {
    "en": ("UD_English-EWT/r2.14/en_ewt-ud-train.conllu", "UD_English-EWT/r2.14/en_ewt-ud-test.conllu"),
    "ar": ("UD_Arabic-PUD/r2.14/ar_pud-ud-test.conllu",),
}
_FILE_NAME = re.compile(r"(?P<language>[a-z]{2,3})_\w+-ud-(?P<part>train|test)\.conllu(\.gz)?")
_RUN = 20  # Neighbouring sentences share a document, so they are held back together.


@dataclass(frozen=True)
class Treebank:
    """One language's sentences, each a block of CoNLL-U."""

    training: list[str]
    held_back: list[str]


def download(root: str, language: str, folder: Path) -> None:
    """Fetches a language's public treebank from `root`, which is PUBLIC_ROOT or a mirror of it."""
    for path in PUBLIC_FILES[language]:
        address = f"{root.rstrip('/')}/{path}"
        try:
            with urllib.request.urlopen(address, timeout=60) as response:
                content = response.read()
        except (OSError, HTTPException) as error:
            raise InputError(
                f"{address} could not be fetched ({error}). Name a folder of treebanks with --treebanks."
            ) from error
        (folder / Path(path).name).write_bytes(content)


def languages_in(folder: Path) -> list[str]:
    return sorted({language for language, _, _ in _files(folder)})


def read_treebank(folder: Path, language: str) -> Treebank:
    """Returns the published train and test parts; with only one of them, four fifths of it and the other fifth."""
    parts: dict[str, list[str]] = {"train": [], "test": []}
    for found, part, path in _files(folder):
        if found == language:
            parts[part] += read_conllu(path)
    if parts["train"] and parts["test"]:
        return Treebank(parts["train"], parts["test"])
    sentences = parts["train"] or parts["test"]
    if len(sentences) < 5 * _RUN:
        raise InputError(
            f"{folder} holds {len(sentences)} sentences for '{language}', and a parser needs at least {5 * _RUN}. "
            f"Files must be named as Universal Dependencies names them, such as {language}_NAME-ud-train.conllu."
        )
    return Treebank(
        [sentence for index, sentence in enumerate(sentences) if index // _RUN % 5 != 4],
        [sentence for index, sentence in enumerate(sentences) if index // _RUN % 5 == 4],
    )


def read_conllu(path: Path) -> list[str]:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            return [block.strip("\n") for block in file.read().split("\n\n") if block.strip()]
    except (OSError, EOFError, zlib.error, UnicodeDecodeError) as error:
        raise InputError(f"{path} cannot be read as CoNLL-U in UTF-8: {error}") from error


def _files(folder: Path) -> list[tuple[str, str, Path]]:
    named = ((_FILE_NAME.fullmatch(path.name), path) for path in sorted(folder.rglob("*.conllu*")))
    return [(match["language"], match["part"], path) for match, path in named if match]
