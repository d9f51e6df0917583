"""The rows on size: memory for a task, a million participants, and `link`, its search and `check` on crowds."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from bench import Bench, Finished, Line
from check_speed import check_costs, write_newcomer
from measuring import GIB
from reference import wrong_rows
from search_speed import search_seconds

_CROWD_HEAP = ("--set", "spark.memory=1400m")


def memory(bench: Bench) -> Iterator[Line]:
    """One task at a time, in the heap that a task has by default: the JVM and the workers are then that task's."""
    cost, folder = bench.run("neighbours", bench.chat, "--set", "spark.memory=1g", cores=1)
    wrong, checked = wrong_rows(bench.chat, folder / "neighbours.parquet")
    yield Line(
        "`neighbours` on chat, one core",
        f"CPU {cost.cpu_seconds:.0f} s; {cost.task / GIB:.2f} GiB a task; "
        f"{checked - wrong} of {checked} sampled accounts equal brute force",
        cost.memory,
        "≤ 2 GiB a task",
        cost.task <= 2 * GIB and not wrong,
    )


def million(bench: Bench) -> Iterator[Line]:
    """Two tasks at a time, so each is charged half of the JVM and of the workers."""
    driver = None
    for count in (bench.scaled(100_000), bench.scaled(1_000_000)):
        posts = bench.participants(count)
        cost, folder = run = bench.run("neighbours", posts, cores=2)
        task = cost.task / 2
        driver = driver or cost.driver
        wrong, checked = wrong_rows(posts, folder / "neighbours.parquet")
        yield Line(
            f"`neighbours`, {count:,} generated participants, two cores",
            f"{cost.seconds:.0f} s ({run.stage_times}), CPU {cost.cpu_seconds:.0f} s; {task / GIB:.2f} GiB a task; "
            f"{checked - wrong} of {checked} sampled accounts equal brute force",
            cost.memory,
            "≤ 2 GiB a task; driver within 10% of the smaller run",
            task <= 2 * GIB and cost.driver <= 1.1 * driver and not wrong,
        )


def crowd(bench: Bench) -> Iterator[Line]:
    """`link` on three crowds, each ten times the last, beside the release on the second."""
    crowds = [bench.crowd(bench.scaled(count)) for count in (2000, 20_000, 200_000)]
    released = bench.run("link", crowds[1], *_CROWD_HEAP, cores=2, code=bench.release).cost
    yield Line("`link` on the second crowd, by the release", f"{released.seconds:.0f} s", released.memory)
    runs = [bench.run("link", posts, *_CROWD_HEAP, cores=2) for posts in crowds]
    yield from map(_link_line, runs)
    time = runs[2].cost.seconds / released.seconds
    yield Line("the third crowd, against the release on the second", f"{time:.1f}× the time", "", "≤ 3×", time <= 3)
    if runs[1].stages["pairs"]["facts"]["search_recall"]:
        fewer, more = (sum(search_seconds(run.folder)) for run in runs[1:])
        measured = f"CPU {more:.0f} s against {fewer:.0f} s: {more / fewer:.1f}×"
        yield Line("the search alone, third crowd against second", measured, "", "≤ 15×", more <= 15 * fewer)
    yield _check_line(*((run.folder, posts) for run, posts in zip(runs[::2], crowds[::2], strict=True)))


def large_crowd(bench: Bench) -> Iterator[Line]:
    """`link` on a million accounts, which takes over an hour and 30 GB of disk."""
    yield _link_line(bench.run("link", bench.crowd(bench.scaled(1_000_000)), *_CROWD_HEAP, cores=2))


def recall(bench: Bench) -> Iterator[Line]:
    """The run itself searches exactly for a sample of the accounts."""
    cost, _ = run = bench.run("link", bench.chat, "--set", "link.exact_up_to=0", cores=2)
    facts = run.stages["pairs"]["facts"]
    found = facts["search_recall"]
    yield Line(
        f"`link` on chat, {facts['accounts']['compared']:,} compared participants",
        f"found: the nearest for {found['nearest']:.1%} of {found['sampled']}; of the 30 nearest, {found['all']:.1%}",
        cost.memory,
        "≥ 99%",
        found["nearest"] >= 0.99,
    )


def _link_line(run: Finished) -> Line:
    """Two tasks run at a time, so each is charged half of the memory that is not the mapped index."""
    cost, facts = run.cost, run.stages["pairs"]["facts"]
    task = cost.unshared / 2
    return Line(
        f"`link`, {facts['accounts']['compared']:,} compared accounts with "
        f"{run.stages['ingest']['facts']['rows_kept']:,} generated posts, two cores",
        f"{cost.seconds:.0f} s ({run.stage_times}), CPU {cost.cpu_seconds:.0f} s; {task / GIB:.2f} GiB a task; "
        f"the search: {facts['search_recall'] or 'exhaustive'}",
        cost.memory,
        "≤ 2 GiB a task",
        task <= 2 * GIB,
    )


def _check_line(*runs: tuple[Path, Path]) -> Line:
    """Takes the folder and the posts of a small run, and of a large one."""
    small, large = (
        check_costs(folder, write_newcomer(pd.read_parquet(posts / "0.parquet"), posts.with_suffix(".parquet")))
        for folder, posts in runs
    )
    cold, memory, warm = large[0] / small[0], large[1], large[2] / small[2]
    return Line(
        "`check` of one account, third crowd against first",
        f"cold {large[0]:.2f} s: {cold:.1f}×; warm {1000 * large[2]:.0f} ms: {warm:.1f}×",
        f"{memory / 10**6:.0f} MB",
        "≤ 3×, under 700 MB",
        max(cold, warm) <= 3 and memory < 700 * 10**6,
    )
