import shutil
from random import Random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from samehand.cli import main
from samehand.demo.community import _posts, generate
from samehand.demo.conversations import BOT, Post, conversations
from samehand.demo.people import people
from samehand.linkage.encoding.daily import APART
from samehand.linkage.encoding.features import Features
from samehand.linkage.encoding.history import SAMPLE_KEYS, History
from samehand.linkage.encoding.space import Space
from samehand.linkage.encoding.views import FeatureCounts
from samehand.linkage.measures.registry import INPUTS, NEEDS, PAPER_MEASURES
from samehand.text.own_words import own_words
from samehand.text.words import code_of

FORMULA = "=HYPERLINK(1)"
SCRIPT = "<script>alert(1)</script>"
FINNISH = "kiitos paljon avusta kokeilen huomenna uudestaan koska tämä ei toimi minun koneella vielä mutta ehkä sitten"


def awkward(rng):
    manual = [" ".join(f"step{rng.integers(10**6)}" for _ in range(60)) for _ in range(12)]
    texts = {
        "relay": [f"<visitor{n}> hello there {n}" for n in range(15)],
        "paster1": manual,
        "paster2": manual,
        "finn1": [" ".join(rng.choice(FINNISH.split(), 7)) for _ in range(15)],
        "finn2": [" ".join(rng.choice(FINNISH.split(), 7)) for _ in range(15)],
        "passer-by": ["hello"],
    }
    rows = [(f"{name}-{n}", name, text) for name, own in texts.items() for n, text in enumerate(own)]
    times = pd.Timestamp("2024-02-01", tz="UTC") + pd.to_timedelta(rng.integers(0, 10**7, len(rows)), unit="s")
    return pd.DataFrame(rows, columns=["post_id", "account", "text"]).assign(time=times.as_unit("us"))


@pytest.fixture(scope="session")
def later_posts():
    """Twelve further posts, after all of `community`, by each of its six busiest accounts without a second one."""
    posts, truth = generate(70, seed=3)
    single = posts.account[~posts.account.isin([*truth.account_a, *truth.account_b, BOT])]
    fresh = _posts(pd.DataFrame(conversations(people(69, Random(3)), Random(4)), columns=Post._fields))
    later = fresh[fresh.account.isin(single.value_counts().index[:6])].groupby("account").tail(12)
    weeks = pd.Timedelta(weeks=(posts.time.max() - later.time.min()).days // 7 + 1)
    return later.assign(post_id="later " + later.post_id, time=later.time + weeks, reply_to=None)


@pytest.fixture(scope="session")
def community():
    posts, truth = generate(70, seed=3)
    marked = truth.account_a[0]
    posts.loc[posts.index[posts.account == marked][::4], "text"] += f" {SCRIPT}"
    posts = pd.concat([posts, awkward(np.random.default_rng(0))], ignore_index=True)
    return posts.replace({"account": {marked: FORMULA}}), truth.replace(marked, FORMULA)


@pytest.fixture(scope="session")
def export(community, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "posts.parquet"
    community[0].to_parquet(path)
    return path


@pytest.fixture(scope="session")
def finished(spark, export, tmp_path_factory):
    out = tmp_path_factory.mktemp("finished")
    assert main(["link", str(export), "--out", str(out)]) == 0
    return out


@pytest.fixture
def out(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "out")


@pytest.fixture(scope="session")
def history():
    """An account from (second, text) posts, all addressed to `contacts`."""

    def make(account, posts, *, thread="t", contacts=(), callers=()):
        names = pa.array([[code_of(name) for name in contacts]] * len(posts), pa.list_(pa.int64()))
        columns = {
            "second": pa.array([second for second, _ in posts], pa.int64()),
            "thread": pa.array([code_of(thread)] * len(posts)),
            "post_id": pa.array([f"{account}{number}" for number in range(len(posts))]),
            "room": pa.array([-1] * len(posts)),
            "text": pa.array([text for _, text in posts]),
            "words": pa.array([len(text.split()) for _, text in posts]),
            "shingles": pa.array([own_words(text, []).shingles for _, text in posts], pa.list_(pa.int64())),
            "contacts": names,
            "company": names,
        }
        called = Features.of(np.array([code_of(name) for name in callers], int), np.zeros(len(callers), int))
        rows = pa.StructArray.from_arrays(list(columns.values()), list(columns))
        return History(account, account, code_of(account) % SAMPLE_KEYS, rows, called)

    return make


@pytest.fixture(scope="session")
def measured_pairs():
    """Split people whose `likeness` is N(3, 1), each part with ten strangers at N(0, 1). All else is missing."""

    def make(people, seed=0):
        rng = np.random.default_rng(seed)
        ends = [(f"p{n}", 0, f"p{n}", 1) for n in range(people)]
        for n in range(people):
            ends += [(f"p{n}", step % 2, f"p{(n + step) % people}", step // 2 % 2) for step in range(1, 11)]
        rows = [sorted([(f"{a}/{part_a}", a), (f"{b}/{part_b}", b)]) for a, part_a, b, part_b in ends]
        pairs = pd.DataFrame([[*a, *b] for a, b in rows], columns=["account_a", "owner_a", "account_b", "owner_b"])
        pairs = pairs.assign(**dict.fromkeys(INPUTS.keys() - PAPER_MEASURES.keys(), np.nan))
        likeness = rng.normal(3 * (pairs.owner_a == pairs.owner_b))
        return pairs.assign(world=1, words_a=500, words_b=500, oddness=0.0, likeness=likeness)

    return make


@pytest.fixture(scope="session")
def histories(history):
    posts = generate(40, seed=1)[0]
    posts["second"] = posts.time.astype("int64") // 10**6
    return [
        history(name, list(zip(own.second, own.text, strict=True))[:60], contacts=set(own.mentions.head(9).sum()))
        for name, own in posts.groupby("account")
    ]


@pytest.fixture(scope="session")
def space(histories):
    return Space.fit([FeatureCounts.of(account, NEEDS, APART) for account in histories], NEEDS)
