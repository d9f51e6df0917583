import json
from xml.sax.saxutils import escape

import pandas as pd
import pytest

from samehand.screening import by_text, review

HOSTILE = "<script>alert(1)</script>"


def facts(folder):
    return json.loads((folder / "run.json").read_text())["stages"]["screen"]["facts"]


def write_pan(file, posts):
    message = '<message line="{0.line}"><author>{0.account}</author><time>10:00</time><text>{1}</text></message>'
    conversations = [
        f'<conversation id="{thread}">{"".join(message.format(row, escape(row.text)) for row in own.itertuples())}'
        "</conversation>"
        for thread, own in posts.groupby("thread")
    ]
    file.write_text(f"<conversations>{''.join(conversations)}</conversations>")
    return file


def test_the_pan_task_from_xml_to_answer_files(samehand, chat, tmp_path):
    posts, out = chat(130), tmp_path / "out"
    posts.loc[posts["line"] == 1, "text"] += f" {HOSTILE}"
    train, test = posts[posts["number"] < 105], posts[posts["number"] >= 105]
    (tmp_path / "known.txt").write_text("\n".join([*set(train.query("label == 1")["account"]), "never-posted"]))
    returning = test.query("label == 0").head(1).assign(thread="an earlier chat")
    train = pd.concat([train, returning])
    files = write_pan(tmp_path / "test.xml", test), "--training", write_pan(tmp_path / "train.xml", train)
    result = samehand("screen", *files, "--labels", tmp_path / "known.txt", "--beta", 2, "--out", out)
    assert result.status == 0
    assert "1 of the 22 labelled accounts have no posts, such as 'never-posted'" in result.err

    bakers = test.query("label == 1")
    screened = pd.read_parquet(out / "screened.parquet")
    assert list(screened) == ["account", "score", "flagged", "own_text", "others_text"]
    assert sorted(screened["account"]) == sorted(set(test["account"]))
    assert set(screened.query("flagged")["account"]) == set(bakers["account"])
    assert facts(out)["average_precision"] > 0.95

    assert (out / "pan12-participants.txt").read_text().split() == screened["account"][:5].tolist()
    marked = (out / "pan12-lines.txt").read_text().splitlines()
    assert sorted(marked) == sorted(bakers["thread"] + "\t" + bakers["line"].astype(str))
    assert all(line.endswith("\t5") for line in marked[:5])
    lines = pd.read_parquet(out / "lines.parquet")
    assert set(lines.query("rank == 1")["text"]) == set(bakers.query("line == 5")["text"])
    cases = pd.read_parquet(out / "nearest_cases.parquet")
    assert len(cases) == 15
    assert set(cases["neighbour"]) <= set(train.query("label == 1")["account"])
    page = (out / "report.html").read_text()
    assert "<svg" in page
    assert cases["neighbour"][0] in page
    assert HOSTILE not in page
    assert escape(HOSTILE) in page


def test_the_papers_forest_finds_unlisted_cases_from_a_bare_list(samehand, chat, tmp_path):
    posts, out = chat(60), tmp_path / "out"
    posts = pd.concat([posts.query("line in (5, 6)"), pd.DataFrame({"account": ["terse"], "text": ["k"]})])
    posts[["account", "text"]].to_csv(tmp_path / "posts.csv", index=False)
    *known, first, second = sorted(set(posts.query("label == 1")["account"]))
    (tmp_path / "known.txt").write_text("\n".join(known))
    result = samehand(
        "screen",
        tmp_path / "posts.csv",
        "--labels",
        tmp_path / "known.txt",
        "--method=paper",
        "--budget=2",
        "--out",
        out,
    )
    assert result.status == 0
    assert "list only positives" in result.err
    screened = pd.read_parquet(out / "screened.parquet")
    assert set(screened["account"]) == set(posts["account"]) - set(known)
    assert set(screened.query("flagged")["account"]) == {first, second}
    assert screened["flagged"].tolist() == (screened["score"] >= facts(out)["threshold"]).tolist()
    assert not (out / "pan12-lines.txt").exists()


def test_labels_for_unknown_accounts_are_refused_and_labels_for_all_only_tested(samehand, tmp_path):
    (tmp_path / "posts.csv").write_text("account,text\n" + "".join(f"a{number},ok\n" for number in range(6)))

    def screen(*accounts):
        rows = "".join(f"{account},{place % 2}\n" for place, account in enumerate(accounts))
        (tmp_path / "labels.csv").write_text(f"account,label\n{rows}")
        return samehand("screen", tmp_path / "posts.csv", "--labels", tmp_path / "labels.csv", "--out", tmp_path / "o")

    strangers = screen(*"uvwxyz")
    assert strangers.status == 2
    assert (
        "6 of the 6 labelled accounts have no posts, such as 'u'. The input's accounts look like 'a0'" in strangers.err
    )
    few = screen("a0", "a1", "a2", "a3", "a4", "z")
    assert few.status == 2
    assert "Among the accounts that have posts: 2 labelled 1" in few.err
    everyone = screen(*(f"a{number}" for number in range(6)))
    assert everyone.status == 0
    assert "nobody to screen" in everyone.err
    assert "little better than chance" in everyone.err
    assert pd.read_parquet(tmp_path / "o" / "screened.parquet").empty


@pytest.mark.parametrize(
    ("labels", "flags", "cause"),
    [
        ("account,label\na,1\nb,1\nc,1\n", [], "0 labelled 0"),
        ("account,label\na,0\nb,0\nc,0\n", [], "0 labelled 1"),
        ("a\nb\n", [], "2 labelled 1"),
        (" \n", [], "labels.csv"),
        ("a\nb\nc\n", ["--beta=2", "--budget=3"], "Give one of them"),
        ("a\nb\nc\n", ["--budget=0"], "screen.budget"),
    ],
)
def test_faulty_labels_and_rules_are_refused_before_spark_starts(command, tmp_path, labels, flags, cause):
    (tmp_path / "labels.csv").write_text(labels)
    result = command("screen", "posts.csv", "--labels", tmp_path / "labels.csv", *flags, "--out", tmp_path / "out")
    assert result.status == 2
    assert cause in result.err


def test_context_is_the_others_margin_under_the_participants_own_fold(spark, make_posts):
    placed = [("a", "t", 0, True), ("b", "t", 1, False), ("c", None, 0, False)]
    scored = [("a", [1.0, 2.0]), ("b", [4.0, 8.0]), ("c", [0.0, 1.0])]
    posts = make_posts([{"account": account, "thread": thread} for account, thread, *_ in placed * 2])
    found = by_text.evidence(
        spark.createDataFrame(placed, "account string, conversation string, fold int, example boolean"),
        spark.createDataFrame(scored, "account string, margins array<double>"),
        posts,
        2,
    )
    assert sorted(found.collect()) == [("a", 1, 4 / 2, 0.5), ("b", 6, 2 / 2, 0.5), ("c", 0.5, 0, 0)]


@pytest.mark.parametrize(("budget", "flagged"), [(None, "d"), (2, "bd"), (9, "bcd")])
def test_a_budget_breaks_ties_by_account_and_never_flags_a_score_of_nothing(spark, budget, flagged):
    scores = spark.createDataFrame([("a", 0.0), ("c", 0.5), ("b", 0.5), ("d", 0.9)], "account string, score double")
    _, marked = review.marked(scores, 0.8, budget)
    assert sorted(row.account for row in marked.collect() if row.flagged) == list(flagged)
