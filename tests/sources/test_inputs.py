"""Finding the files, and the faults that are told before Spark starts."""

import os
from pathlib import Path

import pytest

from samehand.errors import InputError
from samehand.runtime.folder.places import LocalPlace
from samehand.settings import load_settings
from samehand.sources.files.discovery import discover, versions
from samehand.sources.files.exports import Export
from samehand.sources.files.local import read_rows
from samehand.sources.rows.rules import Rules
from samehand.sources.settings import IngestSettings
from samehand.steps.run import Run

POSTS = "account,text\nana,hello\n"


def local(name):
    return LocalPlace(Path(name))


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        (["in"], ["a [1].csv", "corpus/utterances.jsonl", "deep/er/b.csv"]),
        (["in/a [1].csv", "in/*.csv", "in/deep/../a [1].csv"], ["a [1].csv"]),
        (["in/**/*.csv"], ["a [1].csv", "deep/er/b.csv"]),
        (["in/_S*"], ["_SUCCESS"]),
        (["in/old"], ["old/posts.parquet"]),
    ],
)
def test_folders_and_globs(tmp_path, monkeypatch, inputs, expected):
    monkeypatch.chdir(tmp_path)
    names = ["a [1].csv", "deep/er/b.csv", ".c.csv", "_SUCCESS", "corpus/utterances.jsonl", "corpus/speakers.json"]
    for name in [*names, "old/run.json", "old/posts.parquet", "old/rejected.parquet", "old/stages/x", "out/lock"]:
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).touch()
    found = discover(inputs, local, local("in/out"))
    assert [str(file.place.path.relative_to(tmp_path / "in")) for file in found] == expected


def test_a_version_follows_the_content_and_not_the_clock(tmp_path):
    def version(content, modified):
        (tmp_path / "posts.csv").write_text(content)
        os.utime(tmp_path / "posts.csv", (modified, modified))
        return versions(discover([str(tmp_path)], local))

    assert version("one", 1) == version("one", 2) != version("two", 2)


@pytest.mark.parametrize(
    ("content", "flags", "told"),
    [
        (None, [], "does not exist"),
        ("", [], "is empty"),
        ("account,text\n", [], "only a header"),
        ("account,said\nana,hello\n", [], "no text column (found: account, said). Name it with --column text=NAME"),
        ('{"who": "ana", "text": "hello"}', [], "no account column (found: who, text)"),
        ("account,text,text\nana,a,b\n", [], "two columns named text"),
        ("PAR1 cut short", [], "not a whole Parquet file"),
        (POSTS, ["--column", "time=sent"], "no sent column"),
        (POSTS, ["--column", "when=sent"], "the fields are"),
        (POSTS, ["--column", "text="], "no text column"),
        (POSTS, ["--format", "xls"], "ingest.format"),
        (POSTS, ["--format", "reddit"], "not valid JSON"),
        (POSTS, ["--encoding", "hex"], "not a text encoding"),
        (POSTS, ["--since", "01/02/2024"], "ISO 8601"),
        (POSTS, ["--since", "2024-02-01", "--until", "2024-01-01"], "not before"),
        (POSTS, ["--profiles", "absent.csv"], "absent.csv does not exist"),
    ],
)
def test_one_message_and_status_2(command, tmp_path, content, flags, told):
    if content is not None:
        (tmp_path / "posts.csv").write_text(content)
    result = command("ingest", tmp_path / "posts.csv", *flags, "--out", tmp_path / "out")
    assert result.status == 2
    assert told in result.err
    assert result.err.count("samehand: ") == 1


@pytest.mark.parametrize("given", ["posts.parquet", ".", "*.parquet", "../{name}*/*", "../{name}/posts.parquet"])
def test_outputs_are_never_written_over_the_input(command, tmp_path, given):
    (tmp_path / "posts.parquet").write_text("the only copy")
    result = command("ingest", tmp_path / given.format(name=tmp_path.name), "--out", tmp_path)
    assert (result.status, "written over the input" in result.err) == (2, True)
    assert (tmp_path / "posts.parquet").read_text() == "the only copy"


def test_a_side_file_is_never_written_over(tmp_path):
    (tmp_path / "accounts.parquet").write_text("the only copy")
    run = Run("link", tmp_path, load_settings(overrides=[("link.exclude", str(tmp_path / "accounts.parquet"))]))
    run.outputs.check("links.parquet")
    with pytest.raises(InputError, match="written over the input"):
        run.outputs.check("accounts.parquet")


@pytest.mark.parametrize("pattern", ["*", "**/*.csv", "**/*"])
def test_a_glob_does_not_read_the_output_back_in(tmp_path, pattern):
    (tmp_path / "out/stages").mkdir(parents=True)
    for name in ("chat.csv", "out/links.csv", "out/posts.parquet", "out/run.json"):
        (tmp_path / name).write_text("x")
    found = discover([f"{tmp_path}/{pattern}"], lambda name: LocalPlace(Path(name)), LocalPlace(tmp_path / "out"))
    assert [file.place.name for file in found] == ["chat.csv"]


@pytest.mark.parametrize(
    ("posts", "others"),
    [
        (["2024/day2.csv", "day1.csv", "utterances.jsonl"], ["index.json", "info.parsed.jsonl", "speakers.json"]),
        (["_news/2024-01-31.json", "channels.json", "users.json"], [".DS_Store", "__MACOSX/x"]),
    ],
)
def test_only_bookkeeping_is_passed_over_beside_a_platform_s_files(tmp_path, posts, others):
    for name in posts + others:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [str(file.place.path.relative_to(tmp_path)) for file in discover([str(tmp_path)], local)] == posts


def test_two_stack_exchange_sites_are_refused(command, tmp_path):
    for site in ("cooking", "unix"):
        (tmp_path / site).mkdir()
        (tmp_path / site / "Posts.xml").write_text('<posts><row Id="1" OwnerUserId="5" Body="hello"/></posts>')
    done = command("ingest", tmp_path / "cooking", tmp_path / "unix", "--out", tmp_path / "out")
    assert (done.status, "user ids differ from site to site" in done.err) == (2, True)


@pytest.mark.parametrize("named", [True, False])
def test_a_known_export_s_files_without_posts_are_no_cause_for_a_warning(named):
    def notes(*others):
        files = {"site/Posts.xml": '<posts><row Id="1" OwnerUserId="5" Body="hello"/></posts>'}
        files |= dict.fromkeys(others, "<votes>" + "<row/>" * 100 + "</votes>")
        exports = [(Export(name, text.encode(), IngestSettings()), named, "") for name, text in files.items()]
        return " ".join(read_rows(exports, Rules(IngestSettings()), "site", discreet=False)[1].notes)

    assert notes("site/Votes.xml", "site/PostHistory.xml", "ChatExport_2024-01-31/files/a.xml").startswith("skipped 3")
    if not named:
        assert "of the input, by size, was not read" in notes("site/Other.xml")
