"""What a release wrote from generated posts. An archive is added for each release, and never changed.

0745daf.tar.xz holds posts.parquet, which is the first 70 posts of each account of `generate(45, seed=5)`; the folder
`out` that `samehand link posts.parquet --known FILE` made of them, with two verdicts; and settings.toml.
"""

import tarfile
from pathlib import Path

import pytest


@pytest.fixture
def released(tmp_path):
    with tarfile.open(Path(__file__).with_name("0745daf.tar.xz")) as archive:
        archive.extractall(tmp_path / "released", filter="data")
    return tmp_path / "released"
