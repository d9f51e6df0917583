"""What a release wrote from generated posts. An archive is added for each release, and never changed.

0745daf.tar.xz holds posts.parquet, which is the first 70 posts of each account of `generate(45, seed=5)`; the folder
`out` that `samehand link posts.parquet --known FILE` made of them, with two verdicts; and settings.toml.

be54337.tar.xz holds the pseudonymised folder `out`, made from the first 50 posts of each account of
`generate(40, seed=5)`. One account was watched and one forgotten. Then `link` was given posts.parquet, in which
`returner` has taken the watched account's place, with known.csv, signals.csv, `--prior 0.02` and
`check.alert_probability=0.2`. Two reviewers then used the desk. told.json has the key, their tokens, and who is who.

be54337-names.tar.xz holds `exports`, whose names are now spelt differently, and the folders `plain` and `pseudonymised`
that `ingest --watch watch.txt` made of them. In each, the writers of "the secret of" something were forgotten, and
verdicts.json was given four pairs.
"""

import json
import shutil
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest


def unpacked(release, folder):
    with tarfile.open(Path(__file__).with_name(f"{release}.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def released(tmp_path):
    return unpacked("0745daf", tmp_path / "released")


@pytest.fixture(scope="session")
def be54337(tmp_path_factory):
    return unpacked("be54337", tmp_path_factory.mktemp("be54337"))


@pytest.fixture
def team(be54337, tmp_path, monkeypatch):
    """The folder of be54337, as `out`, with all that told.json says of it."""
    folder = shutil.copytree(be54337, tmp_path / "team")
    told = json.loads((folder / "told.json").read_text())
    monkeypatch.setenv("SAMEHAND_KEY", told["key"])
    monkeypatch.chdir(folder)
    return SimpleNamespace(folder=folder, out=folder / "out", **told)


@pytest.fixture
def old_names(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := unpacked("be54337-names", tmp_path))
    monkeypatch.setenv("SAMEHAND_KEY", "a key for these tests")
    return folder
