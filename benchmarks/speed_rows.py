"""The rows that set samehand beside its peer, or beside itself on one core."""

import json
from collections.abc import Iterator
from statistics import median

import measuring
from bench import HERE, REPEATS, Bench, Line
from reference import wrong_rows


def block(bench: Bench) -> Iterator[Line]:
    cost = measuring.python(HERE / "block_routine.py", bench.chat)
    for kernel, target in {"presence": 15, "spectrum": 8}.items():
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
        "≥ 4×",
        ratio >= 4 and not wrong,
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
    posts = bench.data / "gitter-planted" / "posts.parquet" if bench.data else bench.community(1)
    ours, peer = bench.run("link", posts, cores=2).cost, bench.peer
    ratio = ours.seconds / peer.seconds
    yield Line(
        f"`link` on {'gitter-planted' if bench.data else 'a generated community'}, against the peer's pipeline on chat",
        f"{ours.seconds:.0f} s against {peer.seconds:.0f} s: {ratio:.2f} of its time",
        ours.memory,
        "≤ 2",
        ratio <= 2,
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
