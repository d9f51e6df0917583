"""Choosing a Java, and fetching the JARs with it. A shell script stands in for each Java."""

import time

import pytest

from samehand.errors import InputError
from samehand.runtime.jars import jars
from samehand.runtime.java import installed_homes, pick_java
from samehand.runtime.local_jvm import ClassArchive

RECORDING = "-XX:DumpLoadedClassList"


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


def test_classes_are_archived_after_a_first_run_and_used_until_java_changes(java, tmp_path, monkeypatch):
    monkeypatch.setattr("atexit.register", lambda start, *args, **options: start(*args, **options).wait())
    home = java(
        "17", 'for word; do case "$word" in -XX:SharedArchiveFile=*) sleep 0.05; touch "${word#*=}";; esac; done'
    )

    def flag(libraries="a.jar"):
        archive = ClassArchive(home, home, libraries)
        archive.build_after_exit("spark.jar")
        return archive.options[0].partition("=")[0]

    assert [flag(), flag(), flag("b.jar")] == [RECORDING, "-XX:SharedArchiveFile", RECORDING]
    time.sleep(0.05)
    (home / "bin/java").touch()
    assert ClassArchive(home, home, "a.jar").options == []  # Another run may be at it.
    monkeypatch.setattr("samehand.runtime.local_jvm._SECONDS_BETWEEN_TRIES", 0)
    assert flag() == RECORDING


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
