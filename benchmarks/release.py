"""The release that `link` is timed against, taken from the repository's history."""

import io
import subprocess
import tarfile
from pathlib import Path

import measuring

from samehand.demo.community import generate

RELEASE = "be54337"


def unpacked_release(work: Path) -> Path:
    archive = subprocess.run(
        ["git", "archive", RELEASE, "lib"], cwd=Path(__file__).parent.parent, check=True, capture_output=True
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(work / RELEASE, filter="data")
    return work / RELEASE


def warmed_release(work: Path) -> Path:
    """Unpacks the release under `work`. Both versions then compile their loops on a small community."""
    unpacked_release(work)
    generate(40, 0)[0].to_parquet(work / "small.parquet")
    for name, code in {"first": work / RELEASE / "lib", "second": None}.items():
        measuring.python("-m", "samehand", "link", work / "small.parquet", "--out", work / name, path=code)
    measuring.wait_for_class_archive()
    return work / RELEASE
