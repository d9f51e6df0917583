"""The guide's commands, run in order on one demo as a reader would type them."""

import re
import runpy
import shlex
from pathlib import Path

import pandas as pd
import pytest

from samehand.cli import parser_of
from samehand.commands.common_arguments import settings_of

ROOT = Path(__file__).resolve().parents[2]
GUIDE = runpy.run_path(str(ROOT / "scripts" / "guide.py"))


def wording(text):
    """Figures and names move with every change to the method, and `make guide` renews them."""
    return " ".join(re.sub(r"demo_\w+|[<>]?\d[\d,.]*( \w+illion)?", "#", text).split())


@pytest.mark.slow
def test_every_command_in_the_manual_has_valid_flags_and_settings():
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    lines = [line for page in pages for line in re.findall(r"(?m)^(?:\$| +)? ?samehand (.*)", blocks(page))]
    assert len(lines) > 40
    for name, *arguments in (shlex.split(line.removesuffix("&"), comments=True) for line in lines):
        args = parser_of(name).parse_intermixed_args(arguments)
        if "set" in args:
            args.conf = args.conf and ROOT / args.conf
            settings_of(args)


def blocks(page):
    found = re.findall(r"(?ms)^```(sh|console)\n(.*?)^```", page.read_text())
    return "\n".join(text if kind == "sh" else "\n".join(re.findall(r"(?m)^\$.*", text)) for kind, text in found)


@pytest.mark.parametrize(
    "marks", [[None], pytest.param([None, "long"], marks=pytest.mark.long)], ids=["short", "whole"]
)
def test_the_examples_work_and_print_the_sentences_that_the_guide_shows(spark, marks, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stale = []
    for example in [own for own in GUIDE["examples"]() if own.mark in marks]:
        printed = GUIDE["printed"](example.command)
        # Indented lines are the rows of tables, whose order follows the figures.
        shown = [line for line in (example.shown or "").splitlines() if line[:1] != " " and line != GUIDE["CUT"]]
        stale += [(example.page.name, line) for line in shown if wording(line) not in wording(printed)]
        assert not re.search("parser|word list", printed)
    assert stale == [], "run `make guide`"

    alerts = pd.read_csv("out/demo/alerts.csv")
    assert ("demo_returner", "demo_tapir_088") in zip(alerts.account, alerts.candidate, strict=True)
    tables = (ROOT / "docs/reference/tables.md").read_text()
    columns = {*alerts, *pd.read_parquet("out/demo/links.parquet"), *pd.read_parquet("out/demo/groups.parquet")}
    assert [name for name in columns if f"`{name.removeprefix('evidence_')}`" not in tables] == []
