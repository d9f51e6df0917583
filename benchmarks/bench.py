"""What the benchmark's rows share: the corpora, a scratch folder, and runs that several rows need."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import measuring
from crowds import write_crowd
from participants import write_participants
from release import warmed_release

from samehand.demo.community import generate

HERE = Path(__file__).parent
# So many generated accounts write about as many posts as gitter-planted holds.
_COMMUNITY = 2_400
REPEATS = 3


class Line(NamedTuple):
    """One line of the table. `met` is None where there is no target."""

    what: str
    measured: str
    memory: str
    target: str = ""
    met: bool | None = None


def print_lines(lines: Iterable[Line]) -> int:
    """Prints a table, each line as it comes. Returns the exit status: 1 if one missed its target."""
    print("| | measured | peak memory | target |\n|---|---|---|---|", flush=True)
    missed = False
    for line in lines:
        missed |= line.met is not None and not line.met
        verdict = "" if line.met is None else ": met" if line.met else ": MISSED"
        print(f"| {' | '.join([line.what, line.measured, line.memory, line.target + verdict])} |", flush=True)
    return int(missed)


class Finished(NamedTuple):
    cost: measuring.Measured
    folder: Path

    @property
    def stages(self) -> dict[str, Any]:
        return json.loads((self.folder / "run.json").read_text())["stages"]

    @property
    def stage_times(self) -> str:
        return ", ".join(f"{name} {stage['seconds']:.0f} s" for name, stage in self.stages.items())


@dataclass
class Bench:
    """Without `data`, the corpora are generated, at `scale` times their size."""

    data: Path | None
    scale: float
    scratch: Path
    _runs: int = 0

    def scaled(self, size: int) -> int:
        return round(size * self.scale)

    def participants(self, count: int) -> Path:
        folder = self.scratch / f"participants-{count}"
        return folder if folder.exists() else write_participants(folder, count)

    def crowd(self, accounts: int) -> Path:
        return write_crowd(self.scratch / f"crowd-{accounts}", accounts)

    @cached_property
    def planted(self) -> Path:
        """A folder with posts.parquet and truth.csv."""
        if self.data:
            return self.data / "gitter-planted"
        (folder := self.scratch / "planted").mkdir()
        posts, truth = generate(self.scaled(_COMMUNITY), 0)
        posts.to_parquet(folder / "posts.parquet", index=False, row_group_size=100_000)
        truth.to_csv(folder / "truth.csv", index=False)
        return folder

    @cached_property
    def release(self) -> Path:
        """The release's modules, with their loops compiled."""
        return warmed_release(self.scratch) / "lib"

    @cached_property
    def chat(self) -> Path:
        return self.data / "chat-100k" / "posts.parquet" if self.data else self.participants(self.scaled(100_000))

    @cached_property
    def peer(self) -> measuring.Measured:
        """The peer's whole pipeline on `chat`, on two cores."""
        return measuring.python(HERE / "peer.py", self.chat, self.scratch / "peer.parquet", 2, cores=2)

    @cached_property
    def neighbours(self) -> list[Finished]:
        """`samehand neighbours` on `chat`, on two cores. Runs this short vary too much to take one."""
        return [self.run("neighbours", self.chat, cores=2) for _ in range(REPEATS)]

    def run(self, *arguments: object, cores: int, code: Path | None = None) -> Finished:
        """A samehand command, from nothing but compiled loops and Spark's archived classes."""
        if not self._runs:
            measuring.python(HERE / "block_routine.py", "--compile")
            measuring.samehand("neighbours", self.participants(200), "--out", self.scratch / "first", cores=2)
            measuring.wait_for_class_archive()
        self._runs += 1
        folder = self.scratch / f"run-{self._runs}"
        return Finished(measuring.samehand(*arguments, "--out", folder, cores=cores, path=code), folder)
