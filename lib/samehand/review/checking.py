"""Answers `check`, for the command and for the Python API alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

import pyarrow as pa

from samehand.errors import InputError
from samehand.linkage.scoring.matches import matches, matches_schema, prior_share
from samehand.linkage.scoring.newcomers import Newcomer, NewPost
from samehand.linkage.tables import LITTLE_TEXT
from samehand.privacy.redaction import Redaction
from samehand.review.finished_run import FinishedRun
from samehand.review.new_accounts import NewAccounts
from samehand.review.terms import Terms
from samehand.runtime.folder.places import LocalPlace, Place, local_place
from samehand.settings import Settings
from samehand.sources.files.discovery import discover
from samehand.sources.files.exports import Export
from samehand.sources.files.local import read_rows
from samehand.sources.files.platforms import check_apart, inputs_by_platform
from samehand.sources.rows.row_counts import RowCounts
from samehand.sources.rows.rules import ReadRow, Rules
from samehand.steps.remembering import with_remembered
from samehand.steps.watching import published_posts

if TYPE_CHECKING:  # It needs pandas, which is slow to import.
    from samehand.linkage.identity.evidence import Identity

Posts = dict[tuple[str, str], list[NewPost]]
"""By an account's stored name and its platform."""


@dataclass(frozen=True)
class Answer:
    """All that one `check` found."""

    matches: pa.Table
    newcomers: dict[str, Newcomer]
    too_little: set[str]
    """The new accounts of which nothing can be told."""
    watched: list[str] | None
    """The watched accounts that could be scored; None if all earlier accounts were candidates."""
    prior: float
    rows_read: int
    rejected: list[dict[str, object]]
    notes: list[str]
    shown: Redaction | None
    """What a new post must pass through before it is shown."""


class Checker:
    def __init__(self, run: FinishedRun) -> None:
        self._run, self._stored, self.terms = run, run.index, Terms(run.folder)
        self._last_reader: NewAccounts | None = None

    def answer(
        self,
        source: Sequence[str] | Export,
        watch: Iterable[str] | bool | None,
        settings: Settings,
        signals: Place | Export | None = None,
        platform: str = "",
    ) -> Answer:
        """Checks new posts: the paths in `source`, or an export from `platform`. The rest is as in `Index.check`."""
        self.terms.check()
        notes = list[str]()
        watched = self._watched(watch, notes)
        reader, rows, counts, label = self._read(source, settings, platform)
        if not (posts := reader.posts(rows)):
            raise InputError(f"All usable posts of {label} are by accounts that asked to be forgotten.")
        notes += self._platform_notes({platform for _, platform in posts})
        rejected = list(reader.rejected(rows))
        if rejected:
            reasons = ", ".join(f"{n:,} {why}" for why, n in Counter(row["reason"] for row in rejected).most_common())
            notes.append(f"{len(rejected):,} of {counts.read:,} rows were left out ({reasons}).")
        identity = self._identity(reader, rows, [name for name, _ in posts], signals, settings, notes)
        answer = self._judged(posts, watched, settings, identity, [*counts.notes, *notes])
        return replace(answer, rows_read=counts.read, rejected=rejected, shown=reader.shown(rows))

    def answer_for(self, posts: Posts, watch: Iterable[str] | bool, settings: Settings) -> Answer:
        """Answers for `posts` that the folder holds, or that `storable_posts` gave."""
        self.terms.check()
        notes = list[str]()
        identity = self._identity(self._reader, [], [name for name, _ in posts], None, settings, notes)
        return self._judged(posts, self._watched(watch, notes), settings, identity, notes)

    def storable_posts(
        self, export: Export, settings: Settings, platform: str
    ) -> tuple[Posts, list[dict[str, object]]]:
        """Returns an export's posts without the names that the folder must not hold, and its unusable rows."""
        reader, rows, *_ = self._read(export, settings, platform)
        shown = reader.shown(rows)
        posts = {key: [redacted(own, shown) for own in read] for key, read in reader.posts(rows).items()}
        return posts, list(reader.rejected(rows))

    def stored_posts(self, account: str) -> Posts:
        """Returns the posts that the folder has of one of its accounts."""
        posts: Posts = {}
        for post in published_posts(LocalPlace(self._run.folder), [account]):
            second = post["time"] and int(datetime.fromisoformat(post["time"]).timestamp())
            own = NewPost(
                "" if post.get("repost_of") else post["text"], second, post["mentions"] or (), post.get("thread")
            )
            posts.setdefault((account, post.get("platform") or ""), []).append(own)
        if not posts:
            raise InputError(f"The posts of {account!r} are not at hand. Paste some, or try again after the next run.")
        return posts

    def _read(
        self, source: Sequence[str] | Export, settings: Settings, platform: str
    ) -> tuple[NewAccounts, list[ReadRow], RowCounts, str]:
        """Returns a reader that knows the input's accounts, the rows with their counts, and what to call the input."""
        reader = self._reader
        if settings.ingest.format in ("table", "spark"):
            raise InputError("`check` starts no Spark, so it reads files, and not Spark's tables.")
        if settings.ingest.pseudonymise and not reader.privacy.key:
            raise InputError(
                f"`check` names accounts as {self._run.folder} does. Run `link --pseudonymise` on it first."
            )
        if isinstance(source, Export):
            label, exports = source.name, [(source, True, platform)]
        else:
            given = inputs_by_platform(source, settings.ingest)
            files = {name: discover(own, local_place, LocalPlace(self._run.folder)) for name, own in given.items()}
            check_apart(files)
            exports = [
                (Export(str(file.place), local_place(file.place.uri).path, settings.ingest), file.named, name)
                for name, own in files.items()
                for file in own
            ]
            label = source[0] if len(source) == 1 else "the input"
        rows, counts = read_rows(exports, Rules(settings.ingest), label, discreet=reader.privacy.terms is not None)
        return *reader.identified(rows), counts, label

    def _judged(
        self, posts: Posts, watched: list[str] | None, settings: Settings, identity: Identity | None, notes: list[str]
    ) -> Answer:
        settings = with_remembered(settings, self._run.record, sections=["check"])
        new = {name: Newcomer.read(name, own, self._stored, platform) for (name, platform), own in posts.items()}
        found = {name: matches(own, self._stored, watched, settings.check, identity) for name, own in new.items()}
        if not self._reader.privacy.is_met:  # `forget` is under way, and the index still has the account.
            found = {name: _without_forgotten(own, self._run) for name, own in found.items()}
        table = pa.Table.from_batches(found.values(), matches_schema(identity))
        too_little = {name for name in new if new[name].has_too_little(settings.check) and not _is_carried(found[name])}
        prior = prior_share(settings.check, watching=watched is not None)
        return Answer(table, new, too_little, watched, prior, sum(map(len, posts.values())), [], notes, None)

    def _identity(
        self,
        reader: NewAccounts,
        rows: list[ReadRow],
        new: Collection[str],
        signals: Place | Export | None,
        settings: Settings,
        notes: list[str],
    ) -> Identity | None:
        if signals is None and not self._run.identity:
            return None
        from samehand.review.new_identity import with_new_accounts  # Slow to import, and a moderator waits.
        from samehand.sources.side.signals import read_signals

        read = None if signals is None else read_signals(signals, settings.ingest, notes)
        return with_new_accounts(reader, rows, new, read, notes)

    def _platform_notes(self, given: set[str]) -> list[str]:
        known = self._stored.space.community.platforms
        if not len(known) or given <= set(known):
            return []
        flags = " or ".join(f"--platform {name}=INPUT" for name in known if name)
        return [f"The new posts are of no platform that the folder knows, so they fit less well. Give them as {flags}."]

    def _watched(self, watch: Iterable[str] | bool | None, notes: list[str]) -> list[str] | None:
        if watch is None or watch is False:
            return None
        privacy = self._reader.privacy
        listed = privacy.watched() if watch is True else privacy.stored_names(map(str, watch))
        if not listed and watch is not True:
            raise InputError("The watch list names no account.")
        if not listed:
            raise InputError(f"{self._run.folder} has no watch list. Start one at the desk, or give `--watch` a file.")
        held = [name for name in listed if name in self._stored.numbers]
        unknown = sorted(set(listed).difference(held, self._run.names if len(held) < len(listed) else ()))
        if thin := sorted(set(listed).difference(held, unknown)):
            notes.append(f"Watched, but with too few posts to compare before the next run: {', '.join(thin[:5])}.")
        if unknown:
            absent = ", ".join(map(repr, unknown[:5]))
            misspelt = f"{len(unknown):,} watched accounts are not in the index, such as {absent}. Check the spelling."
            notes.append(f"Watched, but with no posts in the last run: {absent}." if watch is True else misspelt)
        if not held:
            raise InputError(f"None of the watched accounts can be compared yet. {' '.join(notes)}")
        return held

    @property
    def _reader(self) -> NewAccounts:
        if self._last_reader is None or self._last_reader.privacy is not self.terms.privacy:
            self._last_reader = NewAccounts(self._run, self.terms.privacy)
        return self._last_reader


def redacted(post: NewPost, redaction: Redaction | None) -> NewPost:
    """Returns `post` without the names that `redaction` hides in its text and its thread."""
    if redaction is None:
        return post
    return post._replace(text=redaction.text(post.text), thread=post.thread and redaction.label(post.thread))


def _without_forgotten(found: pa.RecordBatch, run: FinishedRun) -> pa.RecordBatch:
    gone = run.forgotten(candidates := found["candidate"].to_pylist())
    return found.filter(pa.array([name not in gone for name in candidates], pa.bool_()))


def _is_carried(found: pa.RecordBatch) -> bool:
    """Tells whether what an account shares with a candidate makes up for its lack of text."""
    return any((caution or "").startswith(LITTLE_TEXT) for caution in found["caution"].to_pylist())
