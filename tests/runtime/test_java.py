"""Choosing a Java, and fetching the JARs with it. A shell script stands in for each Java."""

from functools import partial
from types import SimpleNamespace

import pytest

from samehand.errors import InputError
from samehand.runtime.spark.class_archive import ClassArchive
from samehand.runtime.spark.jars import jars
from samehand.runtime.spark.java import installed_homes, pick_java

RECORDING, USING = "-XX:DumpLoadedClassList", "-XX:SharedArchiveFile"


@pytest.fixture
def java(tmp_path, monkeypatch):
    monkeypatch.setenv("SAMEHAND_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("SAMEHAND_JARS", raising=False)

    def home(name, script=None):
        program = tmp_path / name / "bin/java"
        program.parent.mkdir(parents=True)
        banner = f"""echo 'Picked up JAVA_TOOL_OPTIONS: -Xss1m\nopenjdk version "{name}" 2025-04-15' >&2"""
        program.write_text(f"#!/bin/sh\n{script or banner}\n")
        program.chmod(0o755)
        return tmp_path / name

    return home


@pytest.mark.parametrize("supported", ["17.0.15", "11", "1.8.0_452"])
def test_a_supported_java_is_found_behind_a_newer_and_a_missing_one(java, tmp_path, supported):
    assert pick_java([java("25.0.1"), tmp_path / "gone", java(supported), java("17.0.1")]).name == supported


def test_java_home_comes_before_the_path(java, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(java("11")))
    monkeypatch.setenv("PATH", str(java("17") / "bin"))
    assert [home.name for home in installed_homes()][:2] == ["11", "17"]


def test_without_one_a_line_says_what_to_install(java):
    with pytest.raises(InputError, match=r"found only Java 21, 25\): install it with `apt install openjdk-17"):
        pick_java([java("25"), java("21.0.2")])
    with pytest.raises(InputError, match="found none"):
        pick_java([])


def test_a_failed_fetch_leaves_no_half_cache_and_a_whole_one_is_not_fetched_again(java):
    retrieve = 'for last; do :; done; mkdir -p "${last%/*}"; touch "${last%/*}/%s.jar"; exit %s'.replace
    broken, sound = retrieve("%s", "1"), retrieve("%s", "0")
    with pytest.raises(InputError, match="Could not fetch the JARs"):
        jars(java("broken", broken), print)
    assert [jar.name for jar in jars(java("sound", sound), print)] == ["0.jar"]
    assert [jar.name for jar in jars(java("offline", "exit 1"), print)] == ["0.jar"]


def test_a_folder_of_jars_needs_no_fetch(java, tmp_path, monkeypatch):
    monkeypatch.setenv("SAMEHAND_JARS", str(tmp_path))
    with pytest.raises(InputError, match="holds no JAR"):
        jars(tmp_path / "no java", print)
    (tmp_path / "a.jar").touch()
    assert jars(tmp_path / "no java", print) == [tmp_path / "a.jar"]


@pytest.fixture
def archiving(java, tmp_path, monkeypatch):
    """`run` gives the flag that a run starts with, and builds the archive, which fails while a file `full` exists."""
    at_exit = []
    monkeypatch.setattr("atexit.register", lambda *call, **options: at_exit.append(partial(*call, **options)))
    dump = 'for word; do case "$word" in -XX:SharedArchiveFile=*) echo classes > "${word#*=}";; esac; done'
    home = java("17", f"{dump}; ! test -e {tmp_path}/full")

    def run(libraries="a.jar", starts=True):
        archive = ClassArchive(home, home, libraries)
        if starts:
            archive.build_after_exit("spark.jar")
        while at_exit:
            if process := at_exit.pop()():
                process.wait()
        return "".join(archive.options).partition("=")[0]

    return SimpleNamespace(run=run, home=home, files=lambda: sorted(tmp_path.glob("cache/**/classes/*")))


def test_classes_are_archived_after_a_first_run_and_used_until_java_changes(archiving):
    assert [archiving.run(), archiving.run(), archiving.run("b.jar")] == [RECORDING, USING, RECORDING]
    (archiving.home / "bin/java").touch()
    assert [archiving.run(), archiving.run()] == [RECORDING, USING]


def test_a_run_that_ends_before_spark_has_started_holds_up_no_other(archiving):
    assert [archiving.run(starts=False), archiving.run()] == [RECORDING, RECORDING]


def test_an_archive_that_was_cut_short_is_built_again(archiving, tmp_path, monkeypatch):
    (tmp_path / "full").touch()
    assert [archiving.run(), archiving.run()] == [RECORDING, ""]  # Another run may be at it.
    (tmp_path / "full").unlink()
    monkeypatch.setattr("samehand.runtime.spark.class_archive._SECONDS_BETWEEN_TRIES", 0)
    assert [archiving.run(), archiving.run()] == [RECORDING, USING]
    (archive,) = archiving.files()
    archive.write_text("cla")
    assert [archiving.run(), archiving.run()] == [RECORDING, USING]


def test_only_the_archives_that_were_used_last_are_kept(archiving):
    for libraries in "abcad":
        archiving.run(libraries)
    assert [archiving.run(libraries) for libraries in "dac"] == [USING] * 3
    assert len(archiving.files()) == 3


def test_a_cache_that_cannot_be_written_costs_only_the_archive(java, tmp_path):
    (tmp_path / "cache").write_text("a file")
    assert ClassArchive(java("17"), tmp_path, "a.jar").options == []


@pytest.mark.parametrize("options", ["-Xss1m -javaagent:tracer.jar", "-XX:StartFlightRecording=filename=run.jfr"])
def test_no_archive_beside_an_agent(java, monkeypatch, options):
    home = java("17")
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", options)
    assert ClassArchive(home, home, "a.jar").options == []
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Xss1m")
    assert ClassArchive(home, home, "a.jar").options[0].startswith(RECORDING)
