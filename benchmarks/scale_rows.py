"""The rows on size: memory for a task, a million participants, and `link` at ten times the size."""

from collections.abc import Iterator

from bench import Bench, Finished, Line
from measuring import GIB
from reference import wrong_rows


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
            f"{cost.seconds:.0f} s ({_stages(run)}), CPU {cost.cpu_seconds:.0f} s; {task / GIB:.2f} GiB a task; "
            f"{checked - wrong} of {checked} sampled accounts equal brute force",
            cost.memory,
            "≤ 2 GiB a task; driver within 10% of the smaller run",
            task <= 2 * GIB and cost.driver <= 1.1 * driver and not wrong,
        )


def link_tenfold(bench: Bench) -> Iterator[Line]:
    runs = [bench.run("link", bench.community(times), cores=2) for times in (1, 10)]
    small, large = (run.cost for run in runs)
    ratio = large.seconds / small.seconds
    yield Line(
        "`link` on a generated community, ten times the accounts and posts against once",
        f"{large.seconds:.0f} s against {small.seconds:.0f} s: {ratio:.1f}× ({_stages(runs[1])}; "
        f"{runs[1].stages['ingest']['facts']['rows_kept']:,} posts)",
        large.memory,
        "≤ 13×",
        ratio <= 13,
    )


def _stages(run: Finished) -> str:
    return ", ".join(f"{name} {stage['seconds']:.0f} s" for name, stage in run.stages.items())
