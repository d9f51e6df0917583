"""Prints the speed and memory table of docs/results.md. Exits 1 if a row misses its target."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import scale_rows
import speed_rows
from bench import Bench, Line, print_lines

USUAL = {
    "block": speed_rows.block,
    "memory": scale_rows.memory,
    "end-to-end": speed_rows.end_to_end,
    "cores": speed_rows.cores,
    "link": speed_rows.link,
    "demo": speed_rows.demo,
}
SLOW = {
    "million": scale_rows.million,
    "crowd": scale_rows.crowd,
    "large-crowd": scale_rows.large_crowd,
    "recall": scale_rows.recall,
    "spark-ml": speed_rows.spark_ml,
}


def main() -> int:
    args = _arguments()
    print(f"Corpora: {args.data or f'generated, at {args.scale:g} times the usual size'}\n")
    with tempfile.TemporaryDirectory(prefix="samehand-bench-") as scratch:
        return print_lines(_lines(Bench(args.data, args.scale, Path(scratch)), args.rows))


def _lines(bench: Bench, rows: list[str]) -> Iterator[Line]:
    for name in rows:
        try:
            yield from (USUAL | SLOW)[name](bench)
        except subprocess.CalledProcessError as error:
            print(error.stderr, file=sys.stderr)
            yield Line(name, f"FAILED with status {error.returncode}", "", met=False)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "rows", nargs="*", metavar="ROW", help=f"by default {', '.join(USUAL)}; on request {', '.join(SLOW)}, or all"
    )
    parser.add_argument(
        "--data",
        type=Path,
        default=os.environ.get("SAMEHAND_DATA"),
        help="the folder with chat-100k and gitter-planted (default: SAMEHAND_DATA, else generated corpora)",
    )
    parser.add_argument("--scale", type=float, default=1, help="use generated corpora of this many times the size")
    args = parser.parse_args()
    args.rows = list(USUAL | SLOW) if args.rows == ["all"] else args.rows or list(USUAL)
    if unknown := [name for name in args.rows if name not in USUAL | SLOW]:
        parser.error(f"there is no row {unknown[0]}; the rows are {', '.join(USUAL | SLOW)}")
    if args.scale != 1:
        args.data = None
    if args.data and not (args.data / "chat-100k").is_dir():
        parser.error(f"{args.data} has no chat-100k folder")
    return args


if __name__ == "__main__":
    sys.exit(main())
