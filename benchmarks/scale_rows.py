"""The rows on size: memory for a task, a million participants, and `link` on a crowd."""

from collections.abc import Iterator

from bench import Bench, Line
from measuring import GIB
from reference import wrong_rows

_CROWD_HEAP = "1400m"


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
    """Two tasks at a time, as in `million`."""
    costs = []
    for count in (bench.scaled(20_000), bench.scaled(200_000)):
        cost, _ = run = bench.run("link", bench.crowd(count), "--set", f"spark.memory={_CROWD_HEAP}", cores=2)
        facts, task = run.stages["pairs"]["facts"], cost.task / 2
        nearest = facts["search_recall"]["nearest"] if facts["search_recall"] else 1
        costs.append(cost)
        yield Line(
            f"`link`, {facts['accounts']['compared']:,} compared accounts with "
            f"{run.stages['ingest']['facts']['rows_kept']:,} generated posts, two cores",
            f"{cost.seconds:.0f} s ({run.stage_times}); {task / GIB:.2f} GiB a task; "
            f"the search: {facts['search_recall'] or 'exhaustive'}",
            cost.memory,
            "≤ 2 GiB a task; the nearest for ≥ 98%",
            task <= 2 * GIB and nearest >= 0.98,
        )
    time, driver = costs[1].seconds / costs[0].seconds, costs[1].driver / costs[0].driver
    measured = f"{time:.1f}× the time, {driver:.2f}× the driver's memory"
    yield Line("the larger against the smaller", measured, "", "≤ 13×; ≤ 1.25×", time <= 13 and driver <= 1.25)
