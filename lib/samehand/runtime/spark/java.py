"""Picks a Java that Spark 3.5 supports among those installed."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from samehand.errors import InputError

SUPPORTED = (17, 11, 8)
_USUAL_HOMES = (
    ("/usr/lib/jvm", "*"),
    ("/usr/java", "*"),
    ("/opt/java", "*"),
    ("/Library/Java/JavaVirtualMachines", "*/Contents/Home"),
    ("/opt/homebrew/opt", "openjdk*/libexec/openjdk.jdk/Contents/Home"),
    ("/usr/local/opt", "openjdk*/libexec/openjdk.jdk/Contents/Home"),
    ("~/.sdkman/candidates/java", "*"),
)


def installed_homes() -> Iterator[Path]:
    """Yields JAVA_HOME, the Java on the PATH, then the folders that installers use."""
    if home := os.environ.get("JAVA_HOME"):
        yield Path(home)
    if program := shutil.which("java"):
        yield Path(program).resolve().parent.parent
    for folder, pattern in _USUAL_HOMES:
        yield from sorted(Path(folder).expanduser().glob(pattern))


def pick_java(homes: Iterable[Path]) -> Path:
    """Returns the first of `homes` whose Java Spark supports."""
    seen = set()
    for home in homes:
        version = _major_version(home)
        if version in SUPPORTED:
            return home
        if version:
            seen.add(version)
    found = f"only Java {', '.join(map(str, sorted(seen)))}" if seen else "none"
    raise InputError(
        f"Spark needs Java 17, 11 or 8 (found {found}): install it with `apt install openjdk-17-jre-headless` "
        "or `brew install openjdk@17`, or set JAVA_HOME."
    )


def _major_version(home: Path) -> int | None:
    try:
        banner = subprocess.run([home / "bin" / "java", "-version"], capture_output=True, text=True, timeout=60).stderr
    except (OSError, subprocess.TimeoutExpired):
        return None
    version = re.search(r'version "(?:1\.)?(\d+)', banner)
    return int(version[1]) if version else None
