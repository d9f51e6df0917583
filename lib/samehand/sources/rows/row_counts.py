"""What became of the rows: the counts, and the faults that stop a run."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from samehand.errors import InputError
from samehand.runtime.progress import WARNING
from samehand.sources.rows.records import FAULTS, Reason

# A handful of bad rows says nothing about a small file.
ALWAYS_TOLERATED = 10
LARGE_SKIPPED_SHARE = 0.1
ADVICE = FAULTS | {
    Reason.OUTSIDE_WINDOW: "Widen --since and --until.",
    Reason.NO_TIME: "--since and --until need times: name their column with --column time=NAME.",
}


class Group(NamedTuple):
    """The rows of one kind that share a reason, or a remark."""

    kind: str
    reason: str | None
    remark: str | None
    rows: int
    example: tuple[int, str, int, str | None, str | None] | None
    """The first one's negated size, its source, the length of its position, that position, and its detail."""
    size: int | None = 0
    written: int | None = None
    ids: int = 0
    users: int = 0
    may_merge: bool = False


@dataclass
class RowCounts:
    discreet: bool = False
    """Whether notes, which are stored, must not quote a row or a file's name."""
    size: int = 0
    """The bytes of all files that might hold posts."""
    read: int = 0
    profiles: int = 0
    written_names: int | None = None
    """The bytes of the names that posts mention in their text. None if all mentions come from a column."""
    repeated_ids: bool = False
    """False only if no two usable rows share an id."""
    stable_ids: bool = False
    """Whether a usable row has one of the `STABLE_IDS`."""
    may_merge: bool = False
    """Whether the usable rows have anything by which an account could be seen to be several people."""
    rejected: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def usable(self) -> int:
        return self.read - self.rejected.total()

    def add(self, counted: Iterable[Group], *, first_pass: bool = True) -> None:
        """Takes in the rows' `Group`s. After the first pass, only new rejections are added."""
        groups = {(group.kind, group.reason or group.remark or ""): group for group in counted}
        for (kind, key), group in sorted(groups.items()):
            _, source, _, where, detail = group.example or (0, None, 0, None, None)
            if kind == "fatal":
                raise InputError(detail)
            if kind == "skipped":
                if not any(other == "post" for other, _ in groups):
                    raise InputError(detail)
                self.notes.insert(0, self._skipped(group, detail))
            elif kind == "remark":
                self.notes.append(key)
            elif kind == "profile":
                self.profiles += group.rows
            else:
                self.read += group.rows if first_pass else 0
                if key:
                    self.rejected[key] += group.rows
                    self.examples[key] = ", ".join(filter(None, [source, where, detail]))
                else:
                    self.written_names, self.repeated_ids = group.written, group.ids < group.rows
                    self.stable_ids, self.may_merge = bool(group.users), group.may_merge

    def _skipped(self, files: Group, detail: str | None) -> str:
        share = (files.size or 0) / max(self.size, 1)
        warning = f"{WARNING}{share:.0%} of the input, by size, was not read: " if share >= LARGE_SKIPPED_SHARE else ""
        largest = "Name such a file as an input to see why." if self.discreet else f"The largest: {detail}"
        return f"{warning}skipped {files.rows:,} of the files, as no posts were found in them. {largest}"

    def check(self, inputs: str, max_share: float) -> None:
        if not self.read:
            raise InputError(f"{inputs} holds no posts: it is empty, or has only a header.")
        if not self.usable:
            raise InputError(f"None of the {self.read:,} rows of {inputs} is usable. {self._cause(self.rejected)}")
        faults = self._faults()
        if faults.total() > max(max_share * self.read, ALWAYS_TOLERATED if max_share else 0):
            raise InputError(
                f"{faults.total():,} of {self.read:,} rows were rejected as faulty, more than the share of "
                f"{max_share:g} that ingest.max_rejected_share allows. {self._cause(faults)}"
            )

    def summary(self) -> str:
        counts = ", ".join(f"{count:,} {reason}" for reason, count in self.rejected.most_common())
        cause = self._cause(self._faults()) if self._faults() and not self.discreet else ""
        if Reason.REPEATED_POST_ID in self.rejected and "--platform" not in cause:
            cause += f" {FAULTS[Reason.REPEATED_POST_ID]}"
        return f"{self.rejected.total():,} of {self.read:,} rows are in rejected.parquet ({counts}). {cause}".strip()

    def _faults(self) -> Counter[str]:
        return Counter({reason: count for reason, count in self.rejected.items() if reason in FAULTS})

    def _cause(self, among: Counter[str]) -> str:
        ((reason, count),) = among.most_common(1)
        return f"{reason}: {count:,}, as in {self.examples[reason]}. {ADVICE.get(Reason(reason), '')}".strip()
