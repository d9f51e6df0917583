"""A scored run made without Spark: plain references for the samples and for the report's selection."""

import math
import re
import shutil
from collections import Counter, defaultdict
from itertools import combinations
from random import Random
from types import SimpleNamespace

import pandas as pd
import pytest
import regex

from samehand.demo.community import generate
from samehand.demo.conversations import BOT
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import DISGUISE_COLUMNS, EVIDENCE, MATCH_EVIDENCE
from samehand.privacy.disguise import Disguise
from samehand.privacy.pseudonyms import Key
from samehand.privacy.terms import Privacy
from samehand.record.store import Record
from samehand.report.habits import count_habits
from samehand.report.links_page import links_page
from samehand.report.pair_view import in_reading_order
from samehand.report.panels import panels
from samehand.report.selection import Selection
from samehand.report.style_or_subject import StyleTest
from samehand.report.typing_style import TYPING_STYLE
from samehand.review.finished_run import FinishedRun
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.folder.stages import PUBLISHED, STAGES, Stage, write_json

PRIOR = 0.002
RUN = {"id": "fixture", "version": "0.1.0", "time": "2024-06-01T02:30:00+00:00"}
SCRIPT = "</script><script>window.hacked=1</script><img src=x onerror=window.hacked=1>"
DISGUISED = {"probability_disguised": 0.875, "habits_changed": "capitals; commas and spaces", "habits_lasted": "words"}
AWKWARD = SimpleNamespace(
    formula='=HYPERLINK("x"),1',
    markup="<b>[red]__proto__</b>",
    post=f"{SCRIPT} zorblax \x1b[2J [bold]:smile: <!--",
    arabic="مرحبا zorblax كيف حالكم؟",
)


def _posts():
    posts, truth = generate(30, seed=3)
    posts = posts.groupby("account").head(60).rename(columns={"mentions": "contacts"})
    rows = posts[["account", "post_id", "time", "thread", "text", "contacts"]].to_dict("records")
    for name in (AWKWARD.formula, AWKWARD.markup):
        for number, text in enumerate([AWKWARD.post, AWKWARD.arabic] * 6):
            time = pd.Timestamp("2024-02-01", tz="UTC") + pd.Timedelta(hours=13 * number)
            post = {"post_id": f"{name}{number:02}", "time": time, "thread": SCRIPT, "text": text, "contacts": [SCRIPT]}
            rows.append({"account": name, **post})
    for row in rows:
        row["own_text"] = re.sub(r"@\w+", "@\ue001", re.sub(r"(?m)^>.*", ">", row["text"]))
    return rows, truth


def _samples(posts):
    by_account = defaultdict(list)
    for post in posts:
        by_account[post["account"]].append(post)
    habits = {
        name: count_habits([post["own_text"] for post in own], [post["time"].date() for post in own])
        for name, own in by_account.items()
    }
    contacts = {name: Counter(c for post in own for c in post["contacts"]) for name, own in by_account.items()}
    users = Counter(habit.habit for own in habits.values() for habit in own)
    is_style = StyleTest()
    speakers = Counter(contact for own in contacts.values() for contact in own)
    patterns = [re.sub(r"\\x\{(\w+)\}", lambda code: chr(int(code[1], 16)), re2) for re2 in TYPING_STYLE.values()]
    return {
        name: {
            "account": name,
            "posts": len(own),
            "is_style": is_style,
            "hours": [sum(post["time"].hour == hour for post in own) for hour in range(24)],
            "typing": [_share_matching(pattern, own) for pattern in patterns],
            "days": [
                {"day": day, "posts": count}
                for day, count in sorted(Counter(int(post["time"].timestamp()) // 86_400 for post in own).items())
            ],
            "habits": [
                {**habit._asdict(), "accounts": users[habit.habit]}
                for habit in sorted(habits[name])
                if 2 <= users[habit.habit] <= len(by_account) / 5
            ],
            "contacts": [
                {"contact": contact, "posts": count, "accounts": speakers[contact]}
                for contact, count in sorted(contacts[name].items())
            ],
            "excerpts": [
                {"place": place, "time": f"{post['time']:%Y-%m-%d %H:%M}"}
                | {column: post[column] for column in ("thread", "text", "own_text")}
                for place, post in enumerate(own)
            ],
        }
        for name, own in sorted(by_account.items())
    }


def _share_matching(pattern, posts):
    compiled = regex.compile(pattern)
    return sum(bool(compiled.search(post["own_text"])) for post in posts) / len(posts)


def _links(names, truth):
    random = Random(0)
    true = {*zip(truth.account_a, truth.account_b, strict=True)}
    awkward = (AWKWARD.markup, AWKWARD.formula)
    links = []
    for pair in combinations(names, 2):
        if pair in true or pair == awkward or random.random() < 0.2:
            mean = 1.2 if pair == awkward else 0.65 if pair in true else 0.1
            kinds = [key for key in EVIDENCE if key != "chain"]
            weights = {f"evidence_{key}": random.gauss(mean * 7 / len(kinds), 0.35) for key in kinds}
            ratio = sum(weights.values())
            probability = 1 / (1 + 10**-ratio * (1 - PRIOR) / PRIOR)
            link = {"account_a": pair[0], "account_b": pair[1], "probability": probability}
            rest = {"status": "lead", "caution": "", "change": "same", **dict.fromkeys(DISGUISE_COLUMNS)}
            links.append({**link, "log10_likelihood_ratio": ratio, **rest, **weights})
    links.sort(key=lambda link: -link["probability"])
    links[1].update(caution="they talk to each other; both write Arabic", change="new")
    links[2].update(DISGUISED)
    for link, status in zip(links[-3:], ("confirmed", "not enough evidence", "ruled out"), strict=True):
        link["status"] = status
    seen = Counter()
    for link in links:
        for side in "ab":
            seen[link[f"account_{side}"]] += 1
            link[f"rank_{side}"] = seen[link[f"account_{side}"]]
    return links


@pytest.fixture(scope="session")
def awkward():
    return AWKWARD


@pytest.fixture(scope="session")
def scored():
    posts, truth = _posts()
    sizes = Counter(post["account"] for post in posts)
    statuses = {name: "bot" if name == BOT else "compared" if sizes[name] >= 10 else "too few posts" for name in sizes}
    posts = [post for post in posts if statuses[post["account"]] == "compared"]
    samples = _samples(posts)
    links = _links(list(samples), truth)
    members = sorted([AWKWARD.markup, AWKWARD.formula, links[1]["account_a"]])
    self_check = {"pairs": 900, "true_pairs": 40, "cllr": 0.31, "mrr": 0.82}
    self_check["reliability"] = [{"predicted": 0.1, "observed": 0.12, "at_worst": 0.1, "pairs": 860}]
    self_check["by_text"] = [{"words_from": 0, "words_to": None, "true_pairs": 40, "recall": 0, "precision": None}]
    return SimpleNamespace(
        posts=posts,
        samples=samples,
        links=links,
        groups=[{"group": 1, "account": name, "size": 3} for name in members],
        accounts=[
            {"account": name, "posts": sizes[name], "status": status, "reason": "repeats itself" * (status == "bot")}
            for name, status in sorted(statuses.items())
        ],
        notes=["Syntax was left out."],
        facts={
            "version": RUN["version"],
            "time": RUN["time"],
            "synthetic": True,
            "changes": {"new": 1, "changed": 0, "gone": 0},
            "prior": PRIOR,
            "prior_words": "One account in ten is taken to have a second.",
            "accounts_compared": len(samples),
            "accounts_in_prior": len(samples),
            "accounts_indexed": len(samples),
            "basis": {"pairs": "fixture", "encoded": "fixture"},
            "pairs": len(links),
            "threshold": 0.9,
            "self_check": self_check,
            "expected_false_links": [{"threshold": 0.9, "links": 4, "expected_false": 0.1}],
        },
    )


@pytest.fixture(scope="session")
def selection(scored, finished):
    """Everything, since the run is small."""
    sampler = FinishedRun.open(finished).sampler
    links, grouped = scored.links, {member["account"] for member in scored.groups}
    return Selection(
        links=sorted(links, key=in_reading_order),
        partners=[
            link | {"account": link[f"account_{own}"], "partner": link[f"account_{other}"], "rank": link[f"rank_{own}"]}
            for link in links
            for own, other in ("ab", "ba")
            if link[f"rank_{own}"] <= 5
        ],
        tallies=[
            link
            | {"level": min(math.floor(link["probability"] * 100), 99), "links": 1, "false": 1 - link["probability"]}
            for link in links
        ],
        known=[link for link in links if link["status"] in ("confirmed", "ruled out")],
        members=scored.groups,
        member_links=[link for link in links if {link["account_a"], link["account_b"]} <= grouped],
        groups=1,
        accounts=pd.DataFrame(scored.accounts)
        .groupby("status", as_index=False)
        .agg(accounts=("posts", "size"), posts=("posts", "sum"))
        .to_dict("records"),
        set_apart=[account for account in scored.accounts if account["status"] == "bot"],
        busiest=sorted(scored.accounts, key=lambda account: (-account["posts"], account["account"])),
        typing=sampler.usual_typing,
    )


@pytest.fixture(scope="session")
def links_html(scored, selection, finished):
    shown = panels(selection, scored.facts, FinishedRun.open(finished).sampler)
    return links_page(selection, shown, scored.facts, scored.notes, RUN)


def _written(folder, scored, pair_up):
    stage = Stage(LocalPlace(folder), "score", "fixture", spark=None)
    tables = {"links": scored.links, "groups": scored.groups, "accounts": scored.accounts}
    for name, rows in tables.items():
        stage.write_frame(f"{name}.parquet", pd.DataFrame(rows))
    posts = [post | {"second": int(post["time"].timestamp())} for post in scored.posts]
    index = pair_up(posts, folders=[folder / STAGES / name / "fixture" for name in ("encode", "pairs")]).index
    for name, facts in {"encode": {"blocks": 2}, "pairs": {"encoded": "fixture"}}.items():
        Stage(LocalPlace(folder), name, "fixture", spark=None).complete(facts)
    stage.write_text("model.json", index.model.dump())
    stage.record_asked({"link": LinkSettings().model_dump()})
    stage.notes = scored.notes
    stage.complete(scored.facts)
    write_json(LocalPlace(folder) / STAGES / PUBLISHED, {"stages": dict.fromkeys(("pairs", "score"), "fixture")})
    return folder


@pytest.fixture(scope="session")
def finished(scored, pair_up, tmp_path_factory):
    """An output folder that holds the scored run."""
    return _written(tmp_path_factory.mktemp("finished"), scored, pair_up)


@pytest.fixture(scope="session")
def pseudonymised(scored, pair_up, tmp_path_factory):
    """The same under pseudonyms, with the posts and the hashed names that ingest stores. Its `key` goes with it."""
    disguise = Disguise(key := Key("a key for these tests"), [row["account"] for row in scored.accounts])

    def hidden(rows, *columns):
        return [row | {name: disguise.account(row[name]) for name in columns} for row in rows]

    posts = [
        post | {"text": disguise.text(post["text"]), "contacts": disguise.mentions(post["contacts"])}
        for post in hidden(scored.posts, "account")
    ]
    tables = {"links": hidden(scored.links, "account_a", "account_b"), "posts": posts}
    tables |= {name: hidden(getattr(scored, name), "account") for name in ("groups", "accounts")}
    folder = _written(tmp_path_factory.mktemp("pseudonymised"), SimpleNamespace(**vars(scored) | tables), pair_up)
    pd.DataFrame(posts).rename(columns={"contacts": "mentions"}).to_parquet(folder / "posts.parquet")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SAMEHAND_KEY", key.secret)
        privacy = Privacy(Record(folder), pseudonymise=True)
    privacy.spellings = privacy.spellings.adding(disguise.owners())
    privacy.save()
    privacy.mark_cleared()
    return SimpleNamespace(folder=folder, key=key)


@pytest.fixture
def out(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "out")


@pytest.fixture(scope="session")
def leads(scored):
    """As the API names a pair, likeliest first."""
    return [{"a": link["account_a"], "b": link["account_b"]} for link in scored.links if link["status"] == "lead"]


@pytest.fixture(scope="session")
def alert():
    """Makes a row of `matches`, in which a pair's `a` is the new account."""

    def make(pair, probability):
        match = {"account": pair["a"], "candidate": pair["b"], "probability": probability, "caution": None}
        return (
            match
            | {"log10_likelihood_ratio": 11.5}
            | {f"evidence_{kind}": 0.0 for kind in MATCH_EVIDENCE}
            | {"evidence_style": 11.5}
        )

    return make
