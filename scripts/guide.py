"""Runs the guide's examples in order on one demo, and writes what they print into its pages.

A `console` block shows commands after `$ ` with their output, which a last line `...` cuts short. An `sh` block shows
commands alone. A comment `<!-- not run: WHY -->` or `<!-- long -->` on the line before a block marks it.
"""

import io
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from samehand.cli import main

GUIDE = Path(__file__).resolve().parent.parent / "docs" / "guide"
CUT = "..."
_BLOCK = re.compile(r"^(?:<!-- (not run|long)\b.*-->\n)?```(sh|console)\n((?s:.*?))^```", re.MULTILINE)
_EXAMPLE = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
_ONLY_IN_A_LOG = re.compile(r"^\w+: (started|reused|done in .*|running for .*)\n", re.MULTILINE)


@dataclass(frozen=True)
class Example:
    page: Path
    mark: str | None
    command: str
    shown: str | None
    """The output on the page, or None in an `sh` block."""


def examples() -> Iterator[Example]:
    for page in sorted(GUIDE.glob("*.md")):
        for mark, kind, block in (found.groups() for found in _BLOCK.finditer(page.read_text())):
            lines = [(line.strip(), None) for line in block.replace("\\\n", "").splitlines() if line.strip()]
            yield from (Example(page, mark, *own) for own in (lines if kind == "sh" else _EXAMPLE.findall(block)))


def printed(command: str) -> str:
    """Runs `command` in the working folder, and returns what a terminal then shows, with paths from that folder."""
    program, *arguments = shlex.split(command, comments=True)
    if program != "samehand":
        return subprocess.run(command, shell=True, check=True, stdout=subprocess.PIPE, text=True).stdout
    with redirect_stdout(screen := io.StringIO()), redirect_stderr(screen), patch.dict(os.environ, COLUMNS="120"):
        status = main(arguments)
    if status:
        raise RuntimeError(f"`{command}` ended with status {status}:\n{screen.getvalue()}")
    lines = _ONLY_IN_A_LOG.sub("", screen.getvalue()).replace(f"{Path.cwd()}/", "").splitlines()
    return "".join(f"{line.rstrip()}\n" for line in lines)


def renew() -> None:
    for example in [own for own in examples() if own.mark != "not run"]:
        output, shown = printed(example.command), example.shown
        if shown is None:
            continue
        if shown.endswith(f"\n{CUT}\n"):
            output = "".join([*output.splitlines(keepends=True)[: shown.count("\n") - 1], f"{CUT}\n"])
        old, new = (f"$ {example.command}\n{text}" for text in (shown, output))
        example.page.write_text(example.page.read_text().replace(old, new))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        renew()
