"""Times the features stage on a generated chat, and again once its last 1% of posts has arrived.

Exits 1 unless the second time is at most a fifth of the first and the result equals that of a run from nothing.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from samehand.demo.community import generate

TARGET, TARGET_POSTS = 0.2, 2_000_000
POSTS_AN_ACCOUNT = 85


def main() -> int:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("posts", type=int, nargs="?", default=TARGET_POSTS, help="about this many posts")
    arguments.add_argument("--models", type=Path, help="a folder of parsers (default: syntax is left out)")
    args = arguments.parse_args()
    syntax = f"features.models={args.models}" if args.models else "features.syntax_words=0"
    posts, _ = generate(args.posts // POSTS_AN_ACCOUNT, seed=0)
    old = len(posts) - len(posts) // 100

    with tempfile.TemporaryDirectory() as scratch:
        export, nightly, fresh = (Path(scratch) / name for name in ("export", "nightly", "fresh"))
        export.mkdir()
        posts[:old].to_parquet(export / "old.parquet", index=False, row_group_size=100_000)
        first = _features(export, nightly, syntax)
        posts[old:].to_parquet(export / "new.parquet", index=False)
        second = _features(export, nightly, syntax)
        whole = _features(export, fresh, syntax)
        equal = _table(nightly).equals(_table(fresh))

    print("| run | posts | accounts measured | seconds |\n|---|---|---|---|")
    runs = [("first", old, first), ("with 1% new posts", len(posts), second), ("from nothing", len(posts), whole)]
    for name, size, stage in runs:
        print(f"| {name} | {size:,} | {stage['facts']['accounts_recomputed']:,} | {stage['seconds']:.1f} |")
    share = second["seconds"] / first["seconds"]
    print(f"\nThe rerun took {share:.0%} of the first time (target: {TARGET:.0%} at {TARGET_POSTS:,} posts).")
    print(f"It {'equals' if equal else 'DIFFERS FROM'} the run from nothing.")
    return int(not equal or (args.posts >= TARGET_POSTS and share > TARGET))


def _features(export: Path, out: Path, setting: str) -> dict[str, Any]:
    """Each run has its own process, as a nightly one would."""
    samehand = Path(sys.executable).with_name("samehand")
    subprocess.run([samehand, "features", export, "--out", out, "--set", setting], check=True)
    return json.loads((out / "run.json").read_text())["stages"]["features"]


def _table(out: Path) -> pd.DataFrame:
    return pd.read_parquet(out / "features.parquet").sort_values("account", ignore_index=True)


if __name__ == "__main__":
    sys.exit(main())
