import json
import re
import shutil

import pytest

from samehand.report.selection import select
from samehand.review.finished_run import FinishedRun
from samehand.settings import Settings
from samehand.steps.linking.report import report
from samehand.steps.run import Run


def page_data(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def test_the_stage_writes_the_page_of_the_plain_reference(finished, links_html, tmp_path):
    with Run("report", shutil.copytree(finished, tmp_path / "out"), Settings()).opened() as run:
        page = report(run, run.store.published("score")).read_bytes("report.html").decode()
    assert page_data(page) == page_data(links_html)
    assert page == links_html


def test_tasks_that_share_the_pairs_write_the_same_page(spark, finished, links_html, tmp_path, monkeypatch):
    monkeypatch.setattr("samehand.steps.linking.report._PAIRS_FOR_A_TASK", 4)
    with Run("report", shutil.copytree(finished, tmp_path / "out"), Settings()).opened() as run:
        run.engine.session()
        assert report(run, run.store.published("score")).read_bytes("report.html").decode() == links_html


def test_only_the_top_is_shown_but_counts_cover_the_whole_run(finished, scored):
    stage = Run("report", finished, Settings()).store.published("score")
    tables = (stage.frame(f"{name}.parquet") for name in ("links", "groups", "accounts"))
    chosen = select(*tables, FinishedRun.open(finished).sampler, pairs=3)
    assert sorted(chosen.links, key=lambda link: -link["probability"]) == scored.links[:3] + scored.links[-3:]
    assert sum(tally["links"] for tally in chosen.tallies) == len(scored.links)
    false = sum(1 - link["probability"] for link in scored.links)
    assert sum(tally["false"] for tally in chosen.tallies) == pytest.approx(false)
