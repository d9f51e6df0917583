"""Prints the speed and memory table of docs/performance.md. Exits 1 if a row misses its target."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import scale_rows
import speed_rows
from bench import Bench

USUAL = {
    "block": speed_rows.block,
    "memory": scale_rows.memory,
    "end-to-end": speed_rows.end_to_end,
    "cores": speed_rows.cores,
    "link": speed_rows.link,
}
SLOW = {"million": scale_rows.million, "link-10x": scale_rows.link_tenfold, "spark-ml": speed_rows.spark_ml}
_VERDICTS = {True: ": met", False: ": MISSED", None: ""}


def main() -> int:
    args = _arguments()
    print(f"Corpora: {args.data or f'generated, at {args.scale:g} times the usual size'}\n")
    print("| | measured | peak memory | target |\n|---|---|---|---|", flush=True)
    missed = False
    with tempfile.TemporaryDirectory(prefix="samehand-bench-") as scratch:
        bench = Bench(args.data, args.scale, Path(scratch))
        for name in args.rows:
            try:
                for line in (USUAL | SLOW)[name](bench):
                    missed |= line.met is not None and not line.met
                    cells = [line.what, line.measured, line.memory, line.target + _VERDICTS[line.met]]
                    print(f"| {' | '.join(cells)} |", flush=True)
            except subprocess.CalledProcessError as error:
                missed = True
                print(f"| {name} | FAILED with status {error.returncode} | | |", flush=True)
                print(error.stderr, file=sys.stderr)
    return int(missed)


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
