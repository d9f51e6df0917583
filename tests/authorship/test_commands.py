import json
import shutil
from xml.etree import ElementTree

import pandas as pd
import pytest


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
        *["candidate", "probability", "log10_likelihood_ratio", "probability_none"],
    ]
    assert list(table["author"]) == [*"aabbcc", "'=d", "'=d", "", ""]
    assert list(table.iloc[-1]) == ["empty.txt", *[""] * 7]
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
