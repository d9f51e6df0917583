"""Fetches the GraphFrames and Spark NLP JARs once, with the Ivy that Spark ships."""

import hashlib
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from pyspark.find_spark_home import _find_spark_home

from samehand.errors import InputError
from samehand.runtime.cache import cache_folder

_MODULE = Path(__file__).with_name("ivy.xml")


def jars(java_home: Path, say: Callable[[str], None]) -> list[Path]:
    """Returns the JARs in SAMEHAND_JARS where that is set, or else those in the cache, fetched if need be."""
    if chosen := os.environ.get("SAMEHAND_JARS"):
        if found := sorted(Path(chosen).resolve().glob("*.jar")):
            return found
        raise InputError(f"SAMEHAND_JARS names {chosen}, which holds no JAR. `make dist` collects them in dist/jars.")
    folder = cache_folder().resolve() / "jars" / hashlib.sha256(_MODULE.read_bytes()).hexdigest()[:12]
    if not folder.is_dir():
        say("Fetching the GraphFrames and Spark NLP JARs (once, about 100 MB)")
        _fetch(java_home, folder)
    return sorted(folder.glob("*.jar"))


def _fetch(java_home: Path, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    ivy = next(Path(_find_spark_home(), "jars").glob("ivy-*.jar"))
    settings = os.environ.get("SAMEHAND_IVY_SETTINGS") or _MODULE.with_name("ivysettings.xml")
    with tempfile.TemporaryDirectory(dir=folder.parent) as work:
        command: list[str | Path] = [java_home / "bin" / "java", "-jar", ivy, "-settings", settings, "-ivy", _MODULE]
        command += ["-cache", f"{work}/ivy", "-types", "jar", "bundle"]
        command += ["-retrieve", f"{work}/jars/[organisation]_[artifact]-[revision](-[classifier]).[ext]"]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            log = folder.with_suffix(".log")
            log.write_text(done.stdout + done.stderr)
            raise InputError(
                f"Could not fetch the JARs from Maven Central (see {log}). Without internet, set SAMEHAND_JARS to a "
                "folder made by `make dist`; behind a mirror, set SAMEHAND_IVY_SETTINGS to an Ivy settings file."
            )
        try:
            Path(work, "jars").rename(folder)
        except OSError:
            if not folder.is_dir():  # Otherwise another run got there first.
                raise
