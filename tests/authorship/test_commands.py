import json
import shutil
import textwrap
from xml.etree import ElementTree

import pandas as pd
import pytest
from lxml import html


def facts(out, stage):
    return json.loads((out / "run.json").read_text())["stages"][stage]["facts"]


def attributions(out):
    return pd.read_csv(out / "attributions.csv", dtype=str, keep_default_na=False)


def test_attribute_names_authors_and_lists_what_it_left_out(command, folders, writers, tmp_path):
    known, unknown = folders
    (known / "d").rename(known / "=d")
    (known / "loose.txt").write_text(writers["e"].write())
    (known / "a" / "blank.txt").write_text(" \n")
    (unknown / "e.TXT").write_text(writers["e"].write(), encoding="utf-16")
    (unknown / "empty.txt").touch()
    (unknown / "scan.pdf").write_bytes(b"%PDF")
    out = tmp_path / "out"
    done = command("attribute", known, unknown, "--open", "--out", out)
    assert done.status == 0, done.err
    table = attributions(out)
    assert list(table) == [
        *["document", "author", "score", "margin"],
        *["candidate", "probability", "log10_likelihood_ratio", "probability_none", "probability_other_kind"],
    ]
    assert list(table["author"]) == [*"aabbcc", "'=d", "'=d", "", ""]
    assert list(table.iloc[-1]) == ["empty.txt", *[""] * 8]
    left_out = [name for names in facts(out, "attribute")["left_out"].values() for name in names]
    assert left_out == ["scan.pdf", "loose.txt", "a/blank.txt", "empty.txt"]
    assert all(name in done.err for name in left_out)


def test_attribute_is_reused_until_a_text_changes(command, folders, writers, tmp_path):
    one, out = folders[1] / "a1.txt", tmp_path / "out"
    for writer, reused, author in ((None, False, "a"), (None, True, "a"), ("c", False, "c")):
        if writer:
            one.write_text(writers[writer].write())
        assert ("attribute: reused" in command("attribute", folders[0], one, "--out", out).err) == reused
        assert list(attributions(out)["author"]) == [author]


def test_many_texts_go_to_spark(samehand, folders, tmp_path):
    done = samehand("attribute", *folders, "--set", "attribute.spark_from=20", "--out", tmp_path / "out")
    assert done.status == 0, done.err
    assert facts(tmp_path / "out", "attribute")["on_spark"]
    assert "".join(attributions(tmp_path / "out")["author"]) == "aabbccdd"


def test_attribute_refuses_folders_that_it_cannot_use(command, folders, tmp_path):
    known, unknown = folders
    shutil.copytree(known / "a", tmp_path / "one" / "a")
    (tmp_path / "nothing").mkdir()
    refusals = {
        "only one author, 'a'": (tmp_path / "one", unknown),
        "has no authors' folders": (unknown, known),
        "holds no text file": (known, tmp_path / "nothing"),
        "is not there": (known, tmp_path / "missing"),
    }
    for cause, inputs in refusals.items():
        done = command("attribute", *inputs, "--out", tmp_path / "out")
        assert (done.status, cause in done.err, done.err.count("samehand: ")) == (2, True, 1), done.err
    assert not (tmp_path / "out" / "attributions.csv").exists()


def test_limits_are_checked_before_java_is_looked_for(command, folders, tmp_path, monkeypatch):
    monkeypatch.setattr("samehand.authorship.inputs.problems.MOST_KNOWN_TEXTS", 11)
    monkeypatch.setattr("samehand.runtime.spark.engine.Engine.session", lambda _: pytest.fail("Spark was started"))
    done = command("attribute", *folders, "--set", "attribute.spark_from=1", "--out", tmp_path / "out")
    assert (done.status, "the limit is 11" in done.err) == (2, True), done.err


def test_tables_give_what_folders_give(command, folders, known, unknown, tmp_path):
    rows = [(name, None, text) for name in known for text in known[name]] + [(None, *row) for row in unknown.items()]
    table = pd.DataFrame(rows, columns=["Author", "Document", "Text"])
    (tmp_path / "all.CSV").write_text(
        "My texts\n\n" + table.to_csv(index=False, sep=";") + ";;\n", encoding="utf-8-sig"
    )
    table[:12].to_parquet(tmp_path / "known.parquet")
    # An author in the table of unknown texts is a key at most, and is never read.
    table[12:].assign(Author="a").to_json(tmp_path / "unknown.jsonl", orient="records", lines=True)
    found = []
    for inputs in (folders, [tmp_path / "all.CSV"], [tmp_path / "known.parquet", tmp_path / "unknown.jsonl"]):
        done = command("attribute", *inputs, "--out", tmp_path / "out")
        assert done.status == 0, done.err
        found.append((tmp_path / "out" / "attributions.csv").read_text())
    assert found[0] == found[1] == found[2]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("author,text\nann,some words\nbob,other words\n", "Every row"),
        ("who,text\nann,some words\n", "names no authors"),
        ("author,words\nann,some words\n", "has no text column"),
        ("author,text\n", "has no rows"),
    ],
)
def test_tables_that_cannot_be_used(command, tmp_path, content, cause):
    (tmp_path / "texts.csv").write_text(content)
    done = command("attribute", tmp_path / "texts.csv", "--out", tmp_path / "out")
    assert (done.status, cause in done.err) == (2, True), done.err


@pytest.fixture
def others(tmp_path, background):
    (tmp_path / "others").mkdir()
    for name, texts in background.items():
        (tmp_path / "others" / f"{name}.txt").write_text("\n\n".join(texts))
    return tmp_path / "others"


@pytest.mark.parametrize("method", ["default", "paper"])
def test_the_page_of_attribute_keeps_text_as_text(command, folders, others, writers, tmp_path, method):
    known, unknown = folders
    (known / "a").rename(known / "<i>a")
    (unknown / "<u>.txt").write_text(writers["a"].write(60) + " 1 <img src=x 2")
    flags = ["--background", others] if method == "default" else ["--method", method]
    done = command("attribute", known, unknown, "--open", *flags, "--out", tmp_path / "out")
    assert done.status == 0, done.err
    page = html.fromstring((tmp_path / "out" / "attributions.html").read_text())
    assert page.xpath("//u | //img | //bdi/i") == []
    assert {"<u>.txt", "<i>a"} <= set(page.xpath("//bdi/text()"))
    assert set(page.xpath("//a/@href")) == {f"#text-{number}" for number in range(9)}
    for words in ("For <i>a", "Against <i>a", "1 <img src=x 2", "How often it errs", "none of them"):
        assert (words in page.text_content()) == (method == "default")


@pytest.mark.parametrize("calibrated", [True, False])
def test_verify_writes_a_table_and_a_page(command, folders, others, tmp_path, calibrated):
    out, flags = tmp_path / "out", ["--background", others] * calibrated
    done = command("verify", folders[0] / "a", folders[1] / "a1.txt", *flags, "--out", out)
    assert done.status == 0, done.err
    (row,) = pd.read_csv(out / "verification.csv").to_dict("records")
    assert (row["probability"] > 0.5, row["calibrated"], row["impostors"]) == (True, calibrated, 6 * calibrated)
    page = html.fromstring((out / "verification.html").read_text())
    assert page.xpath("//div[@class='side for']//blockquote//mark")
    assert ("rule of thumb" in page.text_content()) == ("rule of thumb" in done.err) == (not calibrated)


def test_an_output_folder_is_a_background_without_the_accounts_in_question(command, writers, background, tmp_path):
    posts = background | {"a": [writers["a"].write(150) for _ in range(8)], "silent": [None, "ok"]}
    table = pd.DataFrame([(name, None, text) for name in posts for text in posts[name]])
    folder, out = tmp_path / "linked", tmp_path / "out"
    (folder / "posts.parquet").mkdir(parents=True)
    (folder / "run.json").write_text("{}")
    table = table.set_axis(["account", "time", "text"], axis=1).astype({"time": "datetime64[us]"})
    table.to_parquet(folder / "posts.parquet" / "part-0.parquet")
    (tmp_path / "a.txt").write_text("\n".join(textwrap.fill(f"<a> {post}", 60) for post in posts["a"][:3]))
    (tmp_path / "b.txt").write_text(writers["a"].write())
    arguments = "verify", tmp_path / "a.txt", tmp_path / "b.txt", "--background", folder, "--out", out
    assert command(*arguments).status == 0
    found = facts(out, "verify")
    assert (found["impostors"], found["probability"] > 0.8) == (len(background), True)
    (folder / "posts.parquet" / "part-0.parquet").write_text("cut short")
    done = command(*arguments)
    assert (done.status, "Cannot read" in done.err) == (2, True), done.err
    shutil.rmtree(folder / "posts.parquet")
    assert "an output folder without posts" in command(*arguments).err


@pytest.mark.slow
def test_cluster_writes_a_table_a_picture_and_a_page(command, mix, tmp_path):
    parts = mix("abaabbaabababaaa")
    parts[0] += " <script>alert(1)</script>"
    (tmp_path / "text.txt").write_text("\r\n\r\n".join(parts), encoding="utf-16")
    out = tmp_path / "out"
    done = command("cluster", tmp_path / "text.txt", "--out", out)
    assert done.status == 0, done.err
    table = pd.read_csv(out / "clusters.csv")
    assert table.to_dict("list") == {"paragraph": [*range(1, 17)], "cluster": [*map(int, "1211221121212111")]}
    assert facts(out, "cluster")["sizes"] == [10, 6]
    assert {"author 1", "author 2"} <= set(ElementTree.parse(out / "clusters.svg").getroot().itertext())
    page = (out / "clusters.html").read_text()
    assert "&lt;script&gt;alert(1)" in page
    assert "<script>alert" not in page


def test_one_paragraph_is_one_author(command, tmp_path):
    (tmp_path / "text.txt").write_text("Only this.")
    done = command("cluster", tmp_path / "text.txt", "--out", tmp_path / "out")
    assert (done.status, "one paragraph" in done.err) == (0, True)
    assert (tmp_path / "out" / "clusters.csv").read_text() == "paragraph,cluster\n1,1\n"


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("", [], "text.txt: The text is empty"),
        (" \n\n\t\n", ["--method", "paper"], "only white space"),
        ("one\n\ntwo\n\nthree", [], "has 3 paragraphs"),
        ("one\n\ntwo", ["--authors", 3], "3 authors need as many paragraphs"),
        ("one\n\ntwo", ["--authors", 0], "cluster.authors"),
    ],
)
def test_cluster_refusals(command, tmp_path, text, flags, cause):
    (tmp_path / "text.txt").write_text(text)
    done = command("cluster", tmp_path / "text.txt", *flags, "--out", tmp_path / "out")
    assert (done.status, cause in done.err, done.err.count("samehand: ")) == (2, True, 1), done.err
