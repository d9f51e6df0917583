"""Times the review desk under 20 clients against a cold `samehand explain`. Exits 1 if a target is missed."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from random import Random
from statistics import median
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

import numpy as np
import pandas as pd
import psutil
from bench import Line, print_lines

from samehand.linkage.tables import ENDS, LEAD
from samehand.record.decisions import Pair
from samehand.record.store import Record
from samehand.review.desk.following import PREPARED

CLIENTS, TARGET = 20, 20
_TURNS = 5
_SAMEHAND = [sys.executable, "-m", "samehand"]


class Asked(NamedTuple):
    path: str
    expected: str
    """A text that the answer must hold."""
    body: Any = None


class Server(NamedTuple):
    process: psutil.Popen
    address: str
    tokens: Sequence[str]
    """Each client is a reviewer of their own."""

    def load(self, requests: Sequence[Asked], pause: float = 0) -> tuple[list[float], int]:
        """Shares `requests` among the clients. Returns each one's seconds, and how many failed."""
        with ThreadPoolExecutor(CLIENTS) as clients:
            shares = clients.map(lambda number: self._client(requests[number::CLIENTS], pause, number), range(CLIENTS))
            seconds, answered = zip(*(timed for share in shares for timed in share), strict=True)
        return list(seconds), answered.count(False)

    def peak_bytes(self) -> int:
        return 1024 * int(Path(f"/proc/{self.process.pid}/status").read_text().split("VmHWM:")[1].split()[0])

    def _client(self, requests: Sequence[Asked], pause: float, number: int) -> list[tuple[float, bool]]:
        headers = {"Authorization": f"Bearer {self.tokens[number]}", "Content-Type": "application/json"}
        timed, random = [], Random(number)
        with closing(HTTPConnection(self.address, timeout=120)) as connection:
            for path, expected, body in requests:
                time.sleep(random.uniform(0, 2 * pause))
                started = time.perf_counter()
                try:
                    connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
                    answer = connection.getresponse()
                    answered = expected.encode() in answer.read() and answer.status == 200
                except (OSError, HTTPException):
                    answered = False
                    connection.close()
                timed.append((time.perf_counter() - started, answered))
        return timed


def lines(folder: Path) -> Iterator[Line]:
    links = pd.read_parquet(folder / "links.parquet").sort_values("probability", ascending=False)
    leads, random = list(links[links["status"] == LEAD][ENDS].itertuples(index=False, name=None)), Random(0)
    head, rest = leads[:PREPARED], random.sample(leads[PREPARED:], 600)
    with _served(folder) as server:
        server.load([Asked("/api/decide", "ruled", {"a": a, "b": b, "verdict": "different"}) for a, b in head[-100:]])

        def line(what: str, requests: Sequence[Asked], pause: float = 0, *, target: bool = True) -> Line:
            """The two take turns, since a machine's speed drifts."""
            explained, seconds, errors = [], list[float](), 0
            for turn in range(_TURNS):
                explained.append(_explain_seconds(folder, random.choice(head)))
                timed, failed = server.load(requests[turn::_TURNS], pause)
                seconds, errors = [*seconds, *timed], errors + failed
            cold, (usual, slow) = median(explained), np.percentile(seconds, [50, 95])
            measured = f"{usual * 1000:.0f} ms against {cold:.2f} s: 1/{cold / usual:.0f}; "
            measured += f"95% within {slow * 1000:.0f} ms; {errors} errors in {len(requests):,}"
            met = not errors and (usual <= cold / TARGET or not target)
            return Line(
                what, measured, f"{server.peak_bytes() / 10**6:.0f} MB", f"≤ 1/{TARGET}, " * target + "no error", met
            )

        pages = list(map(_page, random.choices(head, k=3000)))
        yield line(f"a page of the queue's first {PREPARED}, with no pause", pages)
        yield line("a page that nobody opened before, one a second each", list(map(_page, rest[:300])), 1)
        yield line("the same with no pause", list(map(_page, rest[300:])), target=False)
        before = len(Record(folder).decisions.all())
        yield line("all kinds of request, with no pause", _mixed(folder, head[:100], random), target=False)
        logged = len(Record(folder).decisions.all()) - before
        yield Line("decisions among them that are in the log", f"{logged} of 100", "", "all", logged == 100)


def _page(pair: Pair) -> Asked:
    return Asked(f"/pair?{urlencode({'a': pair[0], 'b': pair[1]})}", "Rare habits they share")


def _mixed(folder: Path, pairs: Sequence[Pair], random: Random) -> list[Asked]:
    """For each pair a decision, the queue, a search, a check of ten posts, and a pair that must be scored first."""
    posts = pd.read_parquet(folder / "posts.parquet", columns=["account", "text"]).groupby("account")["text"]
    requests = []
    for (a, b), (other, _) in zip(pairs, random.sample(pairs, len(pairs)), strict=True):
        new = [{"account": "newcomer", "text": text} for text in posts.get_group(a).head(10)]
        requests += [
            Asked("/api/decide", '"own":"same"', {"a": a, "b": b, "verdict": "same", "note": str(time.time())}),
            Asked("/api/queue", '"pairs"'),
            Asked(f"/api/accounts?{urlencode({'q': a})}", '"accounts"'),
            Asked("/api/check", '"probability"', {"posts": new}),
            _page((b, other) if other != b else (a, b)),
        ]
    return random.sample(requests, len(requests))


def _explain_seconds(folder: Path, pair: Pair) -> float:
    started = time.perf_counter()
    subprocess.run([*_SAMEHAND, "explain", str(folder), *pair], check=True, capture_output=True)
    return time.perf_counter() - started


@contextmanager
def _served(folder: Path) -> Iterator[Server]:
    """Gives the server once it has prepared the head of its queue."""
    process = psutil.Popen([*_SAMEHAND, "serve", str(folder), "--port", "0"], stdout=subprocess.PIPE, text=True)
    try:
        address = urlsplit(process.stdout.readline().split()[-1]).netloc
        while process.cpu_percent(2) > 5:
            pass
        yield Server(process, address, [Record(folder).reviewers.add(f"client {number}") for number in range(CLIENTS)])
    finally:
        process.terminate()
        process.wait()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the output folder of `link`, on gitter-planted; a copy is served")
    with tempfile.TemporaryDirectory() as scratch:
        return print_lines(lines(Path(shutil.copytree(parser.parse_args().folder, Path(scratch) / "out"))))


if __name__ == "__main__":
    sys.exit(main())
