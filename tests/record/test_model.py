"""Random use of one folder, with kills and a full disk at any point, against a plain model of what it must hold.

The commands, the record, publishing, `forget`, `backup` and `restore` are the real ones. Only what needs Spark has
stand-ins. A fault strikes a forked process, at its n-th write to a file or to the record.
"""

import io
import json
import os
import re
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing, redirect_stderr, redirect_stdout, suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from samehand.cli import main
from samehand.privacy.clearing import Clearing
from samehand.privacy.local_names import LocalNames
from samehand.privacy.pseudonyms import Key
from samehand.privacy.terms import Privacy
from samehand.record.decisions import Decision, rewritten, time_after
from samehand.record.store import Record
from samehand.record.watch import posts_digest
from samehand.review.terms import Terms
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.folder.stages import published_stages
from samehand.settings import Settings
from samehand.steps.ingesting.ingest import ingest
from samehand.steps.ingesting.stored_posts import StoredPosts, stored_posts
from samehand.steps.linking.alerts import raise_alerts
from samehand.steps.linking.side_files import linking_with, remember
from samehand.steps.linking.signals import given_signals, under_latest_names
from samehand.steps.run import Run
from samehand.steps.watching import read_posts

KEY = Key("a key for these tests")
NAMES = ["quilla", "wynne", "zorro", "ximena", "yusuf", "vashti"]
DEVICES = {KEY.hashed(f"signal\x1fdevice\x1f{value}")[:24]: value for value in ("phone", "tablet")}
POSTS = pa.schema(
    {"account": pa.string(), "text": pa.string(), "time": pa.timestamp("us"), "mentions": pa.list_(pa.string())}
)
STRUCK = Counter()


# The stand-ins


def write_posts(stage, name, posts):
    pq.write_table(pa.Table.from_pylist(posts, POSTS), content := io.BytesIO(), compression="none")
    stage.write_bytes(name, content.getvalue())


def cleared(privacy, posts):
    clearing = Clearing(privacy, LocalNames())
    return [clearing.post(post) for post in posts if clearing.account(post["account"])]


def written(stage, privacy, posts):
    write_posts(stage, "posts.parquet", posts := cleared(privacy, posts))
    write_posts(stage, "rejected.parquet", [])
    return {"rows_kept": len(posts), "pseudonymised": False}


def build(run, inputs, watch, stage, **_):
    rows = map(json.loads, Path(inputs.label).read_text().splitlines())
    facts = written(stage, run.privacy, [row | {"time": None, "mentions": []} for row in rows])
    return facts | ({"watched": keep_watched(run, stage, watch)} if watch.held else {})


def keep_watched(run, stage, watch, *_):
    stored, exported = stored_posts(run), read_posts(stage.place / "posts.parquet", watch.held)
    earlier = [*run.record.watch.posts(), *(all_posts(stored.place) if stored else ()), *exported]
    held = list(
        {post["text"]: post for post in cleared(run.privacy, earlier) if post["account"] in watch.held}.values()
    )
    write_posts(stage, "held.parquet", held)
    write_posts(stage, "watched.parquet", [post for post in held if post["account"] in watch.accounts])
    return {"listed": watch.listed, "basis": watch.basis, "posts": posts_digest(held)}


def all_posts(place):
    return [post for name in ("posts.parquet", "watched.parquet") for post in read_posts(place / name, NAMES)]


def link(run, inputs):
    """Calls the record as the real one does. Its links tell what they were made from."""
    signals = given_signals(run)
    job, ingested = linking_with(run, lambda: ingest(run, inputs))
    table = under_latest_names(run, signals).table
    used = {
        "posts": sorted({(post["account"], post["text"]) for post in all_posts(ingested.place)}),
        "exported": sorted(
            {(post["account"], post["text"]) for post in read_posts(ingested.place / "posts.parquet", NAMES)}
        ),
        "signals": [] if table is None else sorted({(row.account, DEVICES[row.value]) for row in table.itertuples()}),
        "prior": run.settings.link.prior if "prior" in run.settings.link.model_fields_set else None,
    }

    def score(stage):
        stage.write_text("links.csv", json.dumps(used))
        if earlier := run.store.published("score"):  # As changes.csv names the accounts that have gone.
            stage.write_text(
                "changes.csv", str({name for name, _ in json.loads(earlier.read_bytes("links.csv"))["posts"]})
            )
        return {"full_run": {}}

    scored = run.store.stage("score", 1, score, [ingested], used)
    remember(run, job)
    raise_alerts(run, job, ingested, scored)
    run.outputs.add(ingested, *filter(ingested.has, ["posts.parquet", "rejected.parquet", "watched.parquet"]))
    run.outputs.add(scored, *filter(scored.has, ["links.csv", "changes.csv"]))


def alerts(job, ingested, *_):
    def matched(stage):
        pairs = suspects(
            {(post["account"], post["text"]) for post in read_posts(ingested.place / "posts.parquet", NAMES)},
            job.watched,
        )
        stage.write_text(
            "matches.json", json.dumps([{"account": a, "candidate": b, "probability": 0.9} for a, b in pairs])
        )
        return {"checked": len(pairs), "columns": ["probability"]}

    return job.store.stage("alerts", 1, matched, [ingested], job.watched)


def suspects(posts, watched):
    """Whoever names a watched account."""
    return sorted(
        {(account, name) for account, text in posts for name in watched if name in text and account not in watched}
    )


def use_stand_ins(patch):
    patch.setenv("SAMEHAND_KEY", KEY.secret)
    for name, stand_in in {
        "ingesting.ingest.build": build,
        "ingesting.ingest.keep_watched": keep_watched,
        "linking.alerts._alerts": alerts,
        "linking.link.link": link,
        "forget.link": link,
        "run.Run.start_spark_early": lambda _: None,
    }.items():
        patch.setattr(f"samehand.steps.{name}", stand_in)
    for name, stand_in in {
        "count": lambda stored: len(read_posts(stored.place / "posts.parquet", NAMES)),
        "names_like": lambda _, names: names,
        "copy_to": lambda stored, stage, privacy: (
            written(stage, privacy, read_posts(stored.place / "posts.parquet", NAMES)),
            None,
        ),
    }.items():
        patch.setattr(StoredPosts, name, stand_in)


# The model


@dataclass
class Held:
    """What the folder must hold. A post is (account, text), and a signal (account, device)."""

    settings: dict = field(default_factory=dict)
    watched: set = field(default_factory=set)
    removed: set = field(default_factory=set)
    filed: set = field(default_factory=set)
    posts: set = field(default_factory=set)
    signals: set = field(default_factory=set)
    old_signals: set = field(default_factory=set)
    decisions: list = field(default_factory=list)
    alerts: dict = field(default_factory=dict)
    """By (account, candidate), whether it is dismissed."""
    reviewers: set = field(default_factory=set)
    forgotten: set = field(default_factory=set)
    is_clean: bool = True
    """Whether the results are rid of the forgotten."""
    links: dict | None = None

    def without_forgotten(self, rows):
        return {(name, self.blanked(text)) for name, text in rows if name not in self.forgotten}

    def blanked(self, text):
        return re.sub(r"\w+", lambda word: "forgotten" if word[0] in self.forgotten else word[0], text)

    def keep(self, posts):
        self.posts |= {post for post in self.without_forgotten(posts) if post[0] in self.watched | self.removed}

    def add(self, names):
        self.watched |= names
        self.removed -= names

    def lapse(self):
        held = self.watched | self.removed
        self.posts, self.old_signals = (
            {row for row in rows if row[0] in held} for rows in (self.posts, self.old_signals)
        )

    def replace_signals(self, signals):
        self.old_signals |= {row for row in self.signals - signals if row[0] in self.watched | self.removed}
        self.signals = signals

    def clear(self):
        self.lapse()
        for names in (self.watched, self.removed, self.filed):
            names -= self.forgotten
        self.posts, self.signals, self.old_signals = map(
            self.without_forgotten, (self.posts, self.signals, self.old_signals)
        )
        self.decisions = [
            (*row[:4], self.blanked(row[4])) for row in self.decisions if self.forgotten.isdisjoint(row[:2])
        ]
        self.alerts = {pair: self.alerts[pair] for pair in self.alerts if self.forgotten.isdisjoint(pair)}

    def open_alerts(self):
        last = {(a, b, reviewer): verdict for a, b, verdict, reviewer, _ in self.decisions}
        decided = {frozenset(key[:2]) for key in last if last[key] != "withdrawn"}
        return {pair for pair, dismissed in self.alerts.items() if not dismissed and frozenset(pair) not in decided}


def found_in(folder):
    """Returns what `folder` holds, as the model would put it."""
    record = Record(folder)
    privacy, signals = Privacy(record), record.database.rows("SELECT source, account, value FROM signals")
    scored = published_stages(LocalPlace(folder)).get("score")
    links = folder / f"stages/score/{scored}/links.csv" if scored else folder / "links.csv"
    return Held(
        record.settings.all(),
        set(record.watch.accounts()),
        {change.account for change in record.watch.removed()},
        record.watch.filed(),
        {(post["account"], post["text"]) for post in record.watch.posts()},
        {(name, DEVICES[value]) for source, name, value in signals if source != "kept"},
        {(name, DEVICES[value]) for source, name, value in signals if source == "kept"},
        [tuple(decision[:5]) for decision in record.decisions.all()],
        {(alert.account, alert.candidate): bool(alert.dismissed) for alert in record.alerts.all()},
        {reviewer.name for reviewer in record.reviewers.listed()},
        set(filter(privacy.is_forgotten, NAMES)),
        privacy.is_met,
        {
            key: set(map(tuple, own)) if isinstance(own, list) else own
            for key, own in json.loads(links.read_text()).items()
        }
        if links.exists()
        else None,
    )


# The faults


def in_a_fork(action, fault, ballast):
    """Runs `action` in a process that `fault` strikes. Returns its exit status, or the negated signal."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    kind, left, connect = fault[0], [fault[1]], sqlite3.connect

    def on_write():
        left[0] -= 1
        if left[0] == 0:
            STRIKES[kind](ballast)

    def on_event(event, arguments):
        if event in ("os.rename", "os.remove", "os.rmdir") or (event == "open" and arguments[2] & os.O_CREAT):
            on_write()

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(lambda sql: sql.startswith(("BEGIN", "COMMIT", "VACUUM")) and on_write())
        return connection

    try:
        sqlite3.connect = traced
        sys.addaudithook(on_event)
        os._exit(action())
    finally:
        os._exit(1)


def fill_the_disk(ballast):
    """Without a small disk of its own, the process is refused every write instead."""
    if ballast is None:
        return resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    with suppress(OSError), ballast.open("wb", buffering=0) as file:
        while file.write(bytes(1 << 20)):
            pass
    return None


def kill_within_a_write(_):
    """The kernel ends the process at its next write past a file's first pages, which is in the middle of a commit."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))


STRIKES = {"kill": lambda _: os.kill(os.getpid(), signal.SIGKILL), "torn": kill_within_a_write, "full": fill_the_disk}


def faults(writes):
    return st.none() | st.tuples(
        st.sampled_from(["kill", "kill", "torn", "full"]), st.sampled_from(range(1, writes + 1))
    )


names, pairs = st.sampled_from(NAMES), st.sampled_from([(a, b) for a in NAMES for b in NAMES if a < b])


class Folder(RuleBasedStateMachine):
    disk = None
    """A small file system, which a fault can fill."""

    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp(dir=self.disk))
        self.out, self.export, self.signals = (self.home / name for name in ("out", "posts.jsonl", "signals.csv"))
        self.held, self.saved, self.revoked, self.count = Held(), None, set(), 0
        self.exported = {(name, f"post {number} to {NAMES[number - 1]}") for number, name in enumerate(NAMES)}
        self.listed, self.ids = set(), {"decisions": {}, "alerts": {}}
        self.link(prior=None, watch={NAMES[0]}, signals={(NAMES[0], "phone")}, known=None, update=False, fault=None)

    def teardown(self):
        shutil.rmtree(self.home)

    def do(self, action, steps, fault):
        """Runs `action`, a command or a function. The folder must then hold what the model does after its last step,
        or if a fault struck, after any of them. `steps` changes a model, and yields after each."""

        def act():
            with redirect_stdout(said), redirect_stderr(said):
                return action() or 0 if callable(action) else main(list(map(str, action)))

        said, model, ballast = io.StringIO(), deepcopy(self.held), self.disk and self.disk / "ballast"
        allowed = [self.held, *(deepcopy(model) for _ in steps(model) or ()), model]
        status = in_a_fork(act, fault, ballast) if fault else act()
        if ballast:
            ballast.unlink(missing_ok=True)
        assert status == 0 or fault, said.getvalue()
        if fault:
            STRUCK[fault[0]] += bool(status)
            assert found_in(self.out) in allowed
            with redirect_stderr(said), Run("next", self.out, Settings()).opened():
                pass  # Any later run finishes the renames, and writes alerts.csv again.
        self.held = found_in(self.out)
        assert self.held in allowed if status else self.held == model
        return status

    def fresh(self):
        self.count += 1
        return self.count

    @rule(account=names, to=names, deleted=st.sets(names, max_size=1))
    def the_platform_moves_on(self, account, to, deleted):
        self.exported = {post for post in self.exported if post[0] not in deleted} | {
            (account, f"news {self.fresh()} to {to}")
        }

    @rule(
        prior=st.sampled_from([None, 0.02, 0.3]),
        watch=st.sets(names, max_size=2),
        signals=st.sets(st.tuples(names, st.sampled_from(["phone", "tablet"])), max_size=2),
        known=st.none() | pairs,
        update=st.booleans(),
        fault=faults(60),
    )
    def link(self, prior, watch, signals, known, update, fault):
        self.export.write_text(
            "".join(json.dumps({"account": a, "text": text}) + "\n" for a, text in sorted(self.exported))
        )
        flags, given = ["--update"] * update, {"link.prior": prior} if prior else {}
        if signals:
            self.listed, given["link.signals"] = signals, str(self.signals)
            self.signals.write_text("account,kind,value\n" + "".join(f"{a},device,{value}\n" for a, value in signals))
        if watch:
            (self.home / "watch.txt").write_text("\n".join(watch))
            flags += ["--watch", self.home / "watch.txt"]
        if known := known and (*known, "same", f"file {self.fresh()}", ""):
            (self.home / "known.csv").write_text(f"account_a,account_b,verdict,reviewer,note\n{','.join(known)}\n")
            flags += ["--known", self.home / "known.csv"]
        flags += [f"--set={key}={value}" for key, value in given.items()]
        self.do(
            ["link", self.export, "--out", self.out, *flags],
            lambda held: self.linked(held, self.exported, given, watch, known),
            fault,
        )

    def linked(self, held, exported, given, watch=(), known=None):
        exported, settings = held.without_forgotten(exported), held.settings | given
        if not held.is_clean:
            held.clear()
        if watch:
            held.add(watch - held.forgotten - held.filed)
            held.filed = watch - held.forgotten
        held.keep(exported | (held.links["posts"] if held.links else set()))
        yield
        if "link.signals" in settings and self.signals.exists():
            held.replace_signals(held.without_forgotten(self.listed))
        yield
        held.decisions += [known] if known and held.forgotten.isdisjoint(known[:2]) else []
        yield
        held.alerts = dict.fromkeys(suspects(exported, held.watched), False) | held.alerts
        yield
        held.settings = settings
        held.lapse()
        yield
        posts, signals = ({row for row in rows if row[0] in held.watched} for rows in (held.posts, held.old_signals))
        held.links = {
            "posts": exported | posts,
            "exported": exported,
            "signals": held.signals | signals,
            "prior": settings.get("link.prior"),
        }
        yield
        held.is_clean = True

    @precondition(lambda self: len(self.held.forgotten) < 3)
    @rule(name=names, fault=faults(70))
    def forget(self, name, fault):
        def steps(held):
            held.is_clean &= name in held.forgotten
            held.forgotten.add(name)
            held.clear()
            yield
            if not held.is_clean:
                yield from self.linked(held, held.links["exported"], {})

        self.do(["forget", self.out, name], steps, fault)

    @rule(pair=pairs, verdict=st.sampled_from(["same", "different", "withdrawn"]), about=names, fault=faults(5))
    def decide(self, pair, verdict, about, fault):
        def at_the_desk():
            with (record := Record(self.out)).writing():
                decision = Decision(*pair, verdict, "kim", f"ask {about}", time=time_after(record.decisions.all()))
                record.decisions.append(filter(None, [rewritten(decision, Clearing(Privacy(record), LocalNames()))]))

        def steps(held):
            held.decisions += [(*pair, verdict, "kim", held.blanked(f"ask {about}"))] * held.forgotten.isdisjoint(pair)

        self.do(at_the_desk, steps, fault)

    @precondition(lambda self: self.held.alerts)
    @rule(data=st.data(), fault=faults(5))
    def dismiss(self, data, fault):
        alert = data.draw(st.sampled_from(range(len(self.held.alerts))).map(Record(self.out).alerts.all().__getitem__))
        self.do(
            lambda: Record(self.out).alerts.dismiss(alert.id, "kim"),
            lambda held: held.alerts.update({alert[1:3]: True}),
            fault,
        )

    @rule(name=names, fault=faults(3))
    def watch_or_stop_watching(self, name, fault):
        def steps(held):
            if name in held.watched:
                held.watched.remove(name)
                held.removed.add(name)
            else:
                held.add({name})
                held.keep(post for post in held.links["posts"] if post[0] == name)

        if name not in self.held.forgotten:
            self.do(["watch", self.out, "remove" if name in self.held.watched else "add", name], steps, fault)

    @rule(key=st.sampled_from(["link.prior", "link.signals"]), fault=faults(3))
    def unset(self, key, fault):
        def steps(held):
            del held.settings[key]
            if key == "link.signals":
                held.replace_signals(set())

        if key in self.held.settings:
            self.do(["settings", self.out, "--unset", key], steps, fault)

    @rule(revokes=st.booleans())
    def change_the_team(self, revokes):
        name = min(self.held.reviewers) if revokes and self.held.reviewers else f"reviewer {self.fresh()}"
        self.revoked |= {name} & self.held.reviewers
        action = "revoke" if name in self.revoked else "add"
        self.do(
            ["reviewers", self.out, action, name], lambda held: held.reviewers.symmetric_difference_update({name}), None
        )

    @rule(what=st.sampled_from(["stages", "signals", "a month"]))
    def lose(self, what):
        if what == "stages":
            shutil.rmtree(self.out / "stages", ignore_errors=True)
        elif what == "signals":
            self.signals.unlink(missing_ok=True)
        else:
            with closing(sqlite3.connect(self.out / "record.sqlite")) as connection, connection:
                connection.execute("UPDATE watch_log SET time = strftime('%Y-%m-%dT%H:%M:%S', time, '-31 days')")
            self.held.removed = set()

    @rule(fault=faults(6))
    def back_up(self, fault):
        (folder := self.home / "backup").mkdir(exist_ok=True)
        status = self.do(["backup", self.out, folder / "record.sqlite"], lambda _: None, fault)
        now = replace(deepcopy(self.held), links=None)
        found = found_in(folder) if (folder / "record.sqlite").exists() else None
        assert found in (now, self.saved) if status else found == now
        self.saved = found

    @precondition(lambda self: self.saved)
    @rule(fault=faults(14))
    def restore(self, fault):
        def steps(held):
            stays = {"forgotten": held.forgotten, "is_clean": held.is_clean, "links": held.links}
            vars(held).update(vars(deepcopy(self.saved)) | stays)
            held.reviewers -= self.revoked
            if held.forgotten:
                held.clear()

        self.do(["restore", self.home / "backup/record.sqlite", self.out], steps, fault)

    @invariant()
    def the_desk_answers_and_alerts_csv_lists_what_is_open(self):
        Terms(self.out).check()
        assert found_in(self.out) == self.held
        listed = [tuple(line.split(",")[:2]) for line in (self.out / "alerts.csv").read_text().splitlines()[1:]]
        assert sorted(listed) == sorted(self.held.open_alerts())

    @invariant()
    def no_id_is_used_twice(self):
        record = Record(self.out)
        rows = {
            "decisions": {number: decision.time for number, decision in record.decisions.numbered().items()},
            "alerts": {alert.id: alert[1:4] for alert in record.alerts.all()},
        }
        for table, seen in self.ids.items():
            assert all(
                seen[number] == row if number in seen else number > max(seen, default=0)
                for number, row in rows[table].items()
            )
            seen |= rows[table]

    @invariant()
    def no_byte_names_the_forgotten(self):
        files = self.out.rglob("*") if self.held.is_clean else [self.out / "alerts.csv"]
        for file in filter(Path.is_file, files if self.held.forgotten else ()):
            assert not [name for name in self.held.forgotten if name.encode() in file.read_bytes()], file


def run_machine(examples, steps):
    options = settings(
        derandomize=True, deadline=None, database=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    with pytest.MonkeyPatch.context() as patch:
        use_stand_ins(patch)
        run_state_machine_as_test(Folder, settings=settings(options, max_examples=examples, stateful_step_count=steps))


@pytest.mark.slow
def test_a_folder_holds_what_the_model_does():
    run_machine(examples=4, steps=20)
    assert STRUCK.total()


@pytest.mark.long
def test_it_does_so_through_hundreds_of_kills_on_a_disk_that_fills(tmp_path):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("a small disk of its own needs Linux with user namespaces")
    script = 'mount -t tmpfs -o size=8m none "$1" && exec "$2" "$3" "$1"'
    command = ["unshare", "-rm", "sh", "-c", script, "sh", tmp_path, sys.executable, __file__]
    struck = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    print(struck)
    assert (struck["kill"] >= 100, struck["torn"] >= 25, struck["full"] >= 25) == (True, True, True)


if __name__ == "__main__":
    Folder.disk = Path(sys.argv[1])
    run_machine(examples=60, steps=40)
    print(json.dumps(STRUCK))
