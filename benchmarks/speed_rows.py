"""The rows that set samehand beside its peer or its release, or beside itself on one core."""

import json
from collections.abc import Iterator
from math import inf
from pathlib import Path
from statistics import median

import measuring
import pandas as pd
from bench import HERE, REPEATS, Bench, Line
from reference import wrong_rows

from samehand.evaluation.ranking import score_links

_ACCURACY = ("mrr", "precision_at_p90", "recall_at_p90")


def block(bench: Bench) -> Iterator[Line]:
    cost = measuring.python(HERE / "block_routine.py", bench.chat)
    for kernel, target in {"presence": 25, "spectrum": 18}.items():
        seconds = json.loads(cost.printed)[kernel]
        ratio = min(seconds["peer"], seconds["peer_threaded"]) / seconds["ours"]
        yield Line(
            f"block routine against sparse_dot_topn, per core, {kernel}",
            f"CPU {seconds['ours']:.1f} s against {seconds['peer']:.0f} s on one thread and "
            f"{seconds['peer_threaded']:.0f} s on two: {ratio:.1f}× the better, "
            f"{'same' if seconds['agree'] else 'DIFFERENT'} similarities "
            f"(making the input: {seconds['our_input']:.1f} s against {seconds['peer_input']:.0f} s)",
            f"{cost.memory}, both together",
            f"≥ {target}×",
            ratio >= target and seconds["agree"],
        )


def end_to_end(bench: Bench) -> Iterator[Line]:
    runs = sorted(bench.neighbours, key=lambda run: run.cost.seconds)
    (ours, folder), peer = runs[len(runs) // 2], bench.peer
    wrong, checked = wrong_rows(bench.chat, folder / "neighbours.parquet")
    ratio = peer.seconds / ours.seconds
    yield Line(
        "`neighbours`, Parquet to Parquet with Spark's start, against the peer's pipeline, two cores",
        f"{_spread([run.cost.seconds for run in runs])} against {peer.seconds:.0f} s: {ratio:.1f}× "
        f"(CPU {ours.cpu_seconds:.0f} s against {peer.cpu_seconds:.0f} s); "
        f"{checked - wrong} of {checked} sampled accounts equal brute force",
        f"{ours.memory}; peer {peer.memory}",
        "≥ 6×",
        ratio >= 6 and not wrong,
    )


def cores(bench: Bench) -> Iterator[Line]:
    on_two, on_one = bench.neighbours, [bench.run("neighbours", bench.chat, cores=1) for _ in range(REPEATS)]
    two, one = ([run.stages["neighbours"]["seconds"] for run in runs] for runs in (on_two, on_one))
    ratio = median(one) / median(two)
    yield Line(
        "two cores against one, kernel stage",
        f"{_spread(two)} against {_spread(one)}: {ratio:.2f}×",
        f"one core: {on_one[0].cost.memory}",
        "≥ 1.7×",
        ratio >= 1.7,
    )


def link(bench: Bench) -> Iterator[Line]:
    what = f"`link` on {'gitter-planted' if bench.data else 'a generated community'}"
    yield _against_release(bench, what, ["link", bench.planted / "posts.parquet"], bench.planted, 2.5, 3.5)


def demo(bench: Bench) -> Iterator[Line]:
    yield _against_release(bench, "`samehand demo`", ["demo"], None, 2)


def _against_release(
    bench: Bench, what: str, arguments: list[object], key: Path | None, speed: float, gib: float = inf
) -> Line:
    """Without a folder for the `key`, each run has written its own."""
    runs = theirs, ours = [bench.run(*arguments, cores=2, code=code) for code in (bench.release, None)]
    before, now = (
        score_links(pd.read_parquet(run.folder / "links.parquet"), pd.read_csv((key or run.folder) / "truth.csv"))
        for run in runs
    )
    accuracy = ", ".join(f"{name} {now[name]:.3f} against {before[name]:.3f}" for name in _ACCURACY)
    ratio = theirs.cost.seconds / ours.cost.seconds
    return Line(
        f"{what}, against the release, two cores",
        f"{ours.cost.seconds:.0f} s ({ours.stage_times}) against {theirs.cost.seconds:.0f} s: {ratio:.2f}×; {accuracy}",
        f"{ours.cost.memory}; release {theirs.cost.memory}",
        f"≥ {speed}×" + f", in ≤ {gib} GiB" * (gib < inf),
        ratio >= speed and ours.cost.whole <= gib * measuring.GIB,
    )


def spark_ml(bench: Bench) -> Iterator[Line]:
    """Spark's own approximate search, on a sample that it can finish, beside the exact search in the same session."""
    cost = measuring.python(HERE / "min_hash.py", bench.chat, bench.scaled(2_000), bench.scratch, cores=2)
    figures = json.loads(cost.printed)
    for trial in figures["trials"]:
        yield Line(
            f"Spark's MinHashLSH, {trial['tables']} tables, {figures['accounts']:,} accounts, two cores",
            f"CPU {trial['seconds']:.0f} s, recall {trial['recall']:.2f}; the exact search {figures['exact']:.1f} s",
            cost.memory,
        )


def _spread(seconds: list[float]) -> str:
    return f"{median(seconds):.1f} s (median; {min(seconds):.1f} to {max(seconds):.1f})"
