"""Times the features stage on a generated chat, and again once its last 1% of posts has arrived.

Exits 1 unless the second time is at most a fifth of the first. Further arguments go to `samehand features`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import psutil
from measuring import cpu_seconds

from samehand.demo.community import generate

TARGET, TARGET_POSTS = 0.2, 2_000_000
POSTS_AN_ACCOUNT = 85


class Timed(NamedTuple):
    accounts: int
    seconds: float
    cpu_seconds: float
    """Of the driver, the JVM and the workers. On a busy machine they are steadier than the clock."""


def main() -> int:
    arguments = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    arguments.add_argument("--posts", type=int, default=TARGET_POSTS, help="about this many posts")
    arguments.add_argument("--models", type=Path, help="a folder of parsers (default: syntax is left out)")
    arguments.add_argument("--check", action="store_true", help="also compare the result with a run from nothing")
    args, flags = arguments.parse_known_args()
    flags += ["--set", f"features.models={args.models}" if args.models else "features.syntax_words=0"]
    posts, _ = generate(args.posts // POSTS_AN_ACCOUNT, seed=0)
    old = len(posts) - len(posts) // 100

    with tempfile.TemporaryDirectory() as scratch:
        export, nightly, fresh = (Path(scratch) / name for name in ("export", "nightly", "fresh"))
        export.mkdir()
        posts[:old].to_parquet(export / "old.parquet", index=False, row_group_size=100_000)
        first = _features(export, nightly, flags)
        posts[old:].to_parquet(export / "new.parquet", index=False)
        second = _features(export, nightly, flags)
        runs = [("first", old, first), ("with 1% new posts", len(posts), second)]
        if args.check:
            runs.append(("from nothing", len(posts), _features(export, fresh, flags)))
        differs = args.check and not _table(nightly).equals(_table(fresh))

    print("| run | posts | accounts measured | seconds | CPU seconds |\n|---|---|---|---|---|")
    for name, size, timed in runs:
        print(f"| {name} | {size:,} | {timed.accounts:,} | {timed.seconds:.1f} | {timed.cpu_seconds:.1f} |")
    share, cpu_share = second.seconds / first.seconds, second.cpu_seconds / first.cpu_seconds
    print(f"\nThe rerun took {share:.0%} of the first time, and {cpu_share:.0%} of its CPU time.")
    print(f"The target is {TARGET:.0%} at {TARGET_POSTS:,} posts.")
    if args.check:
        print(f"The result {'DIFFERS FROM' if differs else 'equals'} that of the run from nothing.")
    return int(differs or (args.posts >= TARGET_POSTS and share > TARGET))


def _features(export: Path, out: Path, flags: list[str]) -> Timed:
    """Each run has its own process, as a nightly one would."""
    command = [sys.executable, "-m", "samehand", "features", str(export), "--out", str(out), *flags]
    used = []
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stderr:
            print(line, end="", file=sys.stderr)
            if line.startswith(("features: started", "features: done")):
                used.append(cpu_seconds(process))
        if status := process.wait():
            raise subprocess.CalledProcessError(status, command)
    stage = json.loads((out / "run.json").read_text())["stages"]["features"]
    return Timed(stage["facts"]["accounts_recomputed"], stage["seconds"], used[1] - used[0])


def _table(out: Path) -> pd.DataFrame:
    return pd.read_parquet(out / "features.parquet").sort_values("account", ignore_index=True)


if __name__ == "__main__":
    sys.exit(main())
