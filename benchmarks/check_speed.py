"""Times `link`, `link --update` and `check` against a full `link` by the release. Exits 1 if a target is missed."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import measuring
import pandas as pd
from bench import Line, print_lines
from release import warmed_release
from search_speed import stage_folder

from samehand import Index
from samehand.evaluation.ranking import score_links
from samehand.linkage.index import INDEX

_MEGABYTE = 10**6


def lines(corpus: Path, work: Path, release: Path) -> Iterator[Line]:
    file = corpus / "posts.parquet"
    posts, truth = pd.read_parquet(file).sort_values(["time", "post_id"]), pd.read_csv(corpus / "truth.csv")
    posts[: round(0.99 * len(posts))].to_parquet(work / "earlier.parquet", index=False)

    def linked(source: Path, out: str, *flags: str, code: Path | None = None) -> tuple[measuring.Measured, float]:
        cost = measuring.python("-m", "samehand", "link", source, "--out", work / out, *flags, cores=2, path=code)
        return cost, score_links(pd.read_parquet(work / out / "links.parquet"), truth)["mrr"]

    baseline, mrr = linked(file, "release", code=release / "lib")
    yield Line("`link` by the release", f"{baseline.seconds:.0f} s; MRR {mrr:.3f}", baseline.memory)
    cost, mrr = linked(file, "full")
    share = cost.seconds / baseline.seconds
    measured, met = f"{cost.seconds:.0f} s: {1 / share:.2f}× as fast; MRR {mrr:.3f}", share <= 0.4
    yield Line("`link`", measured, cost.memory, "≥ 2.5×, in ≤ 3.5 GiB", met and cost.whole <= 3.5 * measuring.GIB)
    yield size_line(work / "full")
    alone = measuring.samehand("link", file, "--out", work / "one-core", cores=1)
    gain = alone.seconds / cost.seconds
    yield Line(
        "`link` on one core", f"{alone.seconds:.0f} s: {gain:.2f}× that on two", alone.memory, "≥ 1.7×", gain >= 1.7
    )
    linked(work / "earlier.parquet", "updated")
    cost, mrr = linked(file, "updated", "--update")
    share = cost.seconds / baseline.seconds
    measured, met = f"{cost.seconds:.0f} s: {share:.0%}; MRR {mrr:.3f}", share <= 0.15 and mrr >= 0.96
    yield Line("`link --update` with the last 1%", measured, cost.memory, "≤ 15%, MRR ≥ 0.96", met)
    yield from check_lines(posts, work, baseline.seconds)


def write_newcomer(posts: pd.DataFrame, file: Path) -> Path:
    """Writes the first ten posts of the median compared account, with their words in another order."""
    sizes = posts["account"].value_counts().loc[lambda sizes: sizes >= 10].sort_index().sort_values(kind="stable")
    new = posts[posts["account"] == sizes.index[len(sizes) // 2]].head(10).assign(account="newcomer")
    new = new.assign(text=[" ".join(sorted(text.split())) for text in new["text"]])
    new.to_parquet(file, index=False)
    return file


def size_line(run: Path) -> Line:
    accounts = json.loads((run / "run.json").read_text())["stages"]["pairs"]["facts"]["accounts_indexed"]
    folders = stage_folder(run, "pairs") / INDEX, stage_folder(run, "encode"), run / "pairs.parquet"
    index, posts, pairs = (sum(file.stat().st_size for file in folder.rglob("*")) / _MEGABYTE for folder in folders)
    each = 1000 * index / accounts
    measured = f"{each:.1f} KB: {index:.0f} MB, beside {posts:.0f} MB of posts and {pairs:.0f} MB of pairs"
    return Line(f"the index, for each of {accounts:,} accounts", measured, "", "≤ 20 KB", each <= 20)


def check_lines(posts: pd.DataFrame, work: Path, baseline: float) -> Iterator[Line]:
    cold, memory, warm = check_costs(work / "full", write_newcomer(posts, work / "new.parquet"))
    yield Line(
        "`check` of one account, cold",
        f"{cold:.2f} s: 1/{baseline / cold:.0f}",
        f"{memory / _MEGABYTE:.0f} MB",
        "≤ 1/60, under 500 MB",
        cold <= baseline / 60 and memory < 500 * _MEGABYTE,
    )
    yield Line(
        "the same, warm", f"{warm * 1000:.0f} ms: 1/{baseline / warm:,.0f}", "", "≤ 1/2,000", warm <= baseline / 2000
    )


def check_costs(folder: Path, file: Path) -> tuple[float, float, float]:
    """The seconds and peak bytes of a new process, and the seconds of an open index. Each is a median."""
    # The process tells its own peak, which sampling would miss in so short a run.
    told = "import sys; from samehand.cli import main; assert not main(sys.argv[1:]); "
    told += "print(open('/proc/self/status').read())"
    cold, peaks, warm = [], [], []
    for _ in range(5):
        started = time.perf_counter()
        printed = subprocess.run(
            [sys.executable, "-c", told, "check", folder, file], check=True, capture_output=True, text=True
        )
        cold.append(time.perf_counter() - started)
        peaks.append(1024 * int(printed.stdout.split("VmHWM:")[1].split()[0]))
    index, posts = Index.open(folder), pd.read_parquet(file)
    for _ in range(51):
        started = time.perf_counter()
        index.check(posts)
        warm.append(time.perf_counter() - started)
    return median(cold), median(peaks), median(warm)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with posts.parquet and truth.csv, such as gitter-planted")
    parser.add_argument("work", type=Path, help="a new folder, which keeps the runs")
    parser.add_argument("--release", type=Path, help="a checkout of the release, if both versions have run here before")
    args = parser.parse_args()
    args.work.mkdir(parents=True)
    return print_lines(lines(args.corpus, args.work, args.release or warmed_release(args.work)))


if __name__ == "__main__":
    sys.exit(main())
