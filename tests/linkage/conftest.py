import shutil
from random import Random

import numpy as np
import pandas as pd
import pytest

from samehand.cli import main
from samehand.demo.community import _posts, generate
from samehand.demo.conversations import BOT, ChatLine, conversations
from samehand.demo.people import people
from samehand.linkage.comparing.measures import CHECK_MEASURES, LINK_MEASURES, OPTIONAL
from samehand.linkage.encoding.histories import PostTable
from samehand.linkage.encoding.post_features import encoded, in_histories, with_features
from samehand.linkage.writers.parts import PARTS
from samehand.linkage.writers.sample import APART, Sample
from samehand.linkage.writers.space import Community, Space, fitted_parts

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
    seconds = rng.integers(0, 10**7, len(rows))
    seconds[15:39].sort()  # The second paster comes after the first.
    times = pd.Timestamp("2024-02-01", tz="UTC") + pd.to_timedelta(seconds, unit="s")
    return pd.DataFrame(rows, columns=["post_id", "account", "text"]).assign(time=times.as_unit("us"))


@pytest.fixture(scope="session")
def later_posts():
    """Twelve further posts, after all of `community`, by each of its six busiest accounts without a second one."""
    posts, truth = generate(70, seed=3)
    single = posts.account[~posts.account.isin([*truth.account_a, *truth.account_b, BOT])]
    fresh = _posts(pd.DataFrame(conversations(people(69, Random(3)), Random(4)), columns=ChatLine._fields))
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
def written(in_context):
    """Histories from the (second, text) posts of each account. Further columns are given by account, too."""

    def make(accounts, **further):
        posts = [
            {"account": name, "second": second, "text": text} | {key: own[name] for key, own in further.items()}
            for name, own in accounts.items()
            for second, text in own
        ]
        rows = with_features(encoded(in_histories(in_context(posts), 2000, 0))[0])
        return PostTable(rows, np.full(len(rows), True)).histories()

    return make


@pytest.fixture(scope="session")
def fitted():
    def fit(histories):
        sample = Sample.of([histories], APART)
        return Space(Community.fit(sample), **fitted_parts(sample, dict.fromkeys(part.view for part in PARTS)))

    return fit


@pytest.fixture(scope="session")
def measured_pairs():
    """Split people whose `overall` fit is N(3, 1), each part with ten strangers at N(0, 1). All else is missing."""

    def make(people, seed=0):
        rng = np.random.default_rng(seed)
        ends = [(f"p{n}", 0, f"p{n}", 1) for n in range(people)]
        for n in range(people):
            ends += [(f"p{n}", step % 2, f"p{(n + step) % people}", step // 2 % 2) for step in range(1, 11)]
        rows = [sorted([(f"{a}/{part_a}", a), (f"{b}/{part_b}", b)]) for a, part_a, b, part_b in ends]
        pairs = pd.DataFrame([[*a, *b] for a, b in rows], columns=["account_a", "owner_a", "account_b", "owner_b"])
        pairs = pairs.assign(
            **dict.fromkeys((LINK_MEASURES | CHECK_MEASURES).keys() - {own.name for own in OPTIONAL}, np.nan)
        )
        overall = rng.normal(3 * (pairs.owner_a == pairs.owner_b))
        return pairs.assign(
            training_copy=1,
            words_a=500,
            words_b=500,
            oddness=0.0,
            overall=overall,
            lasting=overall + rng.normal(size=len(pairs)),
        )

    return make


@pytest.fixture(scope="session")
def posts():
    """A small community, as `pair_up` takes it."""
    table = generate(40, seed=1)[0].groupby("account").head(60).rename(columns={"mentions": "contacts"})
    columns = ["account", "post_id", "thread", "text", "contacts", "second"]
    return table.assign(second=table.time.astype("int64") // 10**6)[columns].to_dict("records")


@pytest.fixture(scope="session")
def paired(pair_up, posts):
    return pair_up(posts, training=True, candidates=10)


@pytest.fixture(scope="session")
def histories(in_context, posts):
    rows = with_features(encoded(in_histories(in_context(posts), 2000, 0))[0])
    return PostTable(rows, np.full(len(rows), True)).histories()


@pytest.fixture(scope="session")
def space(fitted, histories):
    return fitted(histories)
