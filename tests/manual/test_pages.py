import json
import re
import runpy
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

from samehand.sources.rows.records import Reason
from samehand.sources.settings import FORMATS

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
PAGES = [*ROOT.glob("*.md"), *DOCS.rglob("*.md")]


def targets(text):
    inline = [child for token in MarkdownIt("js-default").parse(text) for child in token.children or ()]
    return [token.attrs.get("href") or token.attrs["src"] for token in inline if token.type in ("link_open", "image")]


@cache
def anchors(page):
    """As GitHub makes them from the headings."""
    tokens = MarkdownIt().parse(page.read_text())
    headings = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_broken(target, page):
    parts = urlsplit(target)
    file = (page.parent / parts.path).resolve() if parts.path else page
    return not parts.scheme and not (file.exists() and (not parts.fragment or parts.fragment in anchors(file)))


@pytest.mark.parametrize("path", ["reference/commands", "reference/settings", "reference/measures", "results"])
def test_a_page_that_the_code_writes_is_up_to_date(path):
    page = runpy.run_path(str(ROOT / "scripts" / f"{Path(path).name}_page.py"))["page"]()
    assert (DOCS / f"{path}.md").read_text() == f"{page}\n", "run `make docs`"


def test_every_link_leads_to_a_file_and_a_heading():
    texts = {page: page.read_text() for page in PAGES}
    for notebook in ROOT.glob("notebooks/*.ipynb"):
        cells = json.loads(notebook.read_text())["cells"]
        texts[notebook] = "\n\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    links = [(target, page) for page, text in texts.items() for target in targets(text)]
    assert [link for link in links if is_broken(*link)] == []
    assert is_broken("#no-such-heading", ROOT / "README.md")


def test_the_readme_leads_to_every_page():
    linked = {ROOT / urlsplit(target).path for target in targets((ROOT / "README.md").read_text())}
    assert set(DOCS.rglob("*.md")) - linked == set()


def test_every_page_that_the_code_names_exists():
    sources = [file for folder in ("lib", "benchmarks", "scripts") for file in (ROOT / folder).rglob("*.py")]
    files = [*sources, *ROOT.glob("lib/**/*.html"), *filter(Path.is_file, ROOT.glob("conf/*"))]
    named = {(path, file.name) for file in files for path in re.findall(r"docs/[\w/-]+\.md", file.read_text())}
    assert [own for own in named if not (ROOT / own[0]).exists()] == []


def test_every_format_and_reason_for_rejection_is_documented():
    page = (DOCS / "reference" / "inputs.md").read_text()
    assert [name for name in {*FORMATS, *Reason} - {"auto"} if f"`{name}`" not in page] == []
