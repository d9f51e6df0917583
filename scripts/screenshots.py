"""Takes the manual's pictures of the review desk, from a copy of a folder that `samehand demo` made."""

import argparse
import shutil
import tempfile
import threading
from pathlib import Path
from urllib.parse import urlencode

import pandas as pd
from playwright.sync_api import Page, sync_playwright

from samehand.record.store import Record
from samehand.review.desk.app import Desk, Options
from samehand.runtime.spreadsheet import unguard

_PICTURES = Path(__file__).parent.parent / "docs" / "pictures"
_LEAD = {"a": "demo_ibis_105", "b": "demo_stoat_162"}
"""The pair that the guide explains."""
_OF_THREE = "demo_ibis_216"
"""One of a person's three accounts."""


def take(page: Page, desk: Desk, folder: Path) -> None:
    def save(name: str, ready: str) -> None:
        page.wait_for_selector(ready)
        page.screenshot(path=_PICTURES / f"{name}.png", animations="disabled")

    def post(path: str, **body: object) -> None:
        page.request.post(f"{desk.address}api/{path}", data=body, headers=signed, fail_on_status_code=True)

    token = Record(folder).reviewers.add("moderator")
    signed, pair = {"Authorization": f"Bearer {token}"}, "#pair:not([aria-busy]) h2 .name"
    page.goto(f"{desk.address}pair?{urlencode(_LEAD | {'token': token})}")
    save("lead", pair)

    page.goto(f"{desk.address}person?{urlencode({'account': _OF_THREE})}")
    save("person", ".rows svg")

    for account in (folder / "banned.txt").read_text().split():
        post("watch", account=account)
    posts = pd.read_csv(folder / "new-posts.csv").map(unguard).query("account == 'demo_returner'")
    page.goto(f"{desk.address}check")
    page.fill("textarea", posts.to_csv(index=False))
    page.get_by_role("button", name="Check", exact=True).click()
    save("check", pair)

    post("posts", posts=posts.to_dict("records"))
    page.goto(desk.address)
    save("inbox", pair)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("demo", metavar="DIR", type=Path)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = shutil.copytree(parser.parse_args().demo, Path(scratch) / "demo")
        desk = Desk(folder, Options(port=0))
        (thread := threading.Thread(target=desk.run)).start()
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.set_default_timeout(90_000)
            take(page, desk, folder)
        finally:
            desk.stop()
            thread.join()


if __name__ == "__main__":
    main()
