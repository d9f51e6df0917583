from datetime import UTC, datetime

import pandas as pd
import pytest

from samehand.features.accounts import account_features
from samehand.features.catalogue import FEATURES, NETWORK
from samehand.features.settings import FeaturesSettings
from samehand.text.sentences import prose, tokenise

SENTENCES = {
    "": [],
    " \n ... ": [],
    "I don't know. Try it, 'now'!\nok": ["I don't know", "Try it now", "ok"],
    "Use node.js, e.g. 3.5... It costs $1 \\o/": ["Use node.js e.g 3.5", "It costs 1 o"],
    "هل أنت هنا؟نعم، أنا هُنا.السعر ٥٠ ر.س فقط": ["هل أنت هنا", "نعم أنا هُنا", "السعر ٥٠ ر.س فقط"],
    "你好。再见！": ["你 好", "再 见"],
    "नमस्ते दुनिया। Привет, мир": ["नमस्ते दुनिया", "Привет мир"],
    "yes😀👍🏽🇧🇷 𐐷𐐷": ["yes 😀 👍🏽 🇧🇷 𐐷𐐷"],
    "Bob: see https://x.org/a?b=1. Ask @ann.lee or a@b.c": ["see", "Ask or a b.c"],
    "Note: no name here": ["Note no name here"],
    "word " * 21_000: [" ".join(["word"] * 21_000)],
    "a" + "-.'" * 5000 + "b": ["a b"],
}


def test_sentences_and_tokens_in_any_script(make_posts):
    posts = make_posts([{"account": "a", "text": text, "mentions": ["bob"]} for text in SENTENCES])
    rows = tokenise(posts.select("text", prose().alias("prose"))).select("text", "sentences").collect()
    assert dict(rows) == SENTENCES


def test_features_of_a_small_corpus(spark, make_posts, models):
    noon = datetime(2020, 1, 1, 12, tzinfo=UTC)
    rows = [
        {"account": "a", "text": "b: I am #1 in #tea www.x.org/#top", "mentions": ["b"], "time": noon},
        {"account": "a", "text": "We go!", "time": noon.replace(minute=2), "reply_to": "x"},
        {"account": "b", "text": "أنا هنا، #قهوة_الصباح"},
        {"account": "silent", "text": ""},
    ]
    profiles = spark.createDataFrame(
        [("a", "Al 4٢", "tea", "Oslo", noon.replace(year=1970, day=3), 6, 4, "a.png"), ("b", *[None] * 4, 1, 0, None)],
        "account string, name string, bio string, location string, created timestamp, followers long, friends long,"
        " avatar string",
    )
    settings = FeaturesSettings(models=models)
    found = account_features(make_posts(rows), settings, profiles).toPandas().set_index("account").sort_index()
    assert list(found.columns) == [feature.name for feature in FEATURES]
    assert set(found.dtypes.astype(str)) == {"float64"}
    expected = {
        **{"posts": 2, "mentions": 0.5, "hashtags": 0.5, "links": 0.5, "replies": 0.5, "gap_mean": 120},
        **{"first_person": 2 / 6, "sentence_length_mean": 3, "exclamations": 1 / 21, "colons": 0},
        **{"name_length": 5, "name_digits": 2, "bio_length": 3, "location_length": 4, "has_avatar": 1},
        **{"created": 2.5, "followers": 6, "friends": 4, "followers_per_friend": 1.5},
    }
    assert found.loc["a", list(expected)].to_dict() == pytest.approx(expected)
    assert found.loc["b", ["hashtags", "replies", "first_person", "friends"]].tolist() == [1, 0, 1 / 4, 0]
    assert found.loc["b", ["gap_mean", "followers_per_friend", "name_length", "name_digits"]].isna().all()
    assert found.loc["b", ["has_avatar", "bio_length"]].tolist() == [0, 0]
    assert found["reposts"].isna().all()
    assert found["tree_depth"].notna().to_dict() == {"a": True, "b": False, "silent": False}
    assert set(found.loc["silent"].dropna().index) == {"posts", "mentions", "hashtags", "links", "replies"}


def test_a_rerun_measures_only_changed_accounts_and_equals_a_fresh_run(samehand, models, tmp_path):
    def run(posts, out, *flags):
        pd.DataFrame(posts, columns=["account", "text", "time"]).to_csv(tmp_path / "posts.csv", index=False)
        flags = ("--set", f"features.models={models}", "--set", "features.syntax_words=5", *flags)
        done = samehand("features", tmp_path / "posts.csv", "--out", tmp_path / out, *flags)
        assert done.status == 0, done.err
        facts = pd.read_json(tmp_path / out / "run.json", typ="series")["stages"]["features"]["facts"]
        table = pd.read_parquet(tmp_path / out / "features.parquet").sort_values("account", ignore_index=True)
        return facts["accounts_recomputed"], table

    names = ("same", "grows", "late", "shrinks", "gone")
    old = [(name, f"We saw {'the big ' * n}dog of @same.", f"2024-01-0{2 * n + 1}") for name in names for n in range(4)]
    new = [*old[:15], ("grows", "I ran!", "2024-02-01"), ("late", "I ran!", "2024-01-02"), ("timeless", "Hi.", None)]
    assert run([*old, new[-1], ("edited", "You lose.", "2024-01-01")], "nightly")[0] == 7
    new += [("new", "It is me.", "2024-02-01"), ("edited", "You win.", "2024-01-01"), ("edited", "Ha", "2024-02-01")]
    recomputed, updated = run(new, "nightly")
    assert recomputed == 5
    pd.testing.assert_frame_equal(updated, run(new[::-1], "fresh")[1], check_exact=True)

    (tmp_path / "lists" / "en").mkdir(parents=True)
    (tmp_path / "lists" / "en" / "curse_words.txt").write_text("dog")
    recomputed, relisted = run(new, "nightly", "--set", f"features.word_lists={tmp_path / 'lists'}")
    assert recomputed == 7
    assert (relisted["curse_words"] > updated["curse_words"]).sum() == 4


def test_stages_run_alone_and_say_what_they_left_out(samehand, tmp_path, monkeypatch):
    monkeypatch.setenv("SAMEHAND_CACHE", str(tmp_path / "empty"))
    (tmp_path / "posts.csv").write_text("account,text\na,hi @b\nb,Привет\n", encoding="utf-8")
    assert samehand("graph", tmp_path / "posts.csv", "--out", tmp_path / "out").status == 0
    graph = pd.read_parquet(tmp_path / "out" / "graph.parquet")
    assert list(graph.columns) == ["account", *(feature.name for feature in NETWORK), "community"]
    assert graph.set_index("account")["authority"].to_dict() == {"a": 0, "b": 1}
    done = samehand("features", "--out", tmp_path / "out")
    assert done.status == 0
    for note in ("syntax was left out", "for 1 of 2 accounts", "the time between posts (no time)"):
        assert note in done.out + done.err
