import json

import pandas as pd
import pytest

from samehand.sources.files import formats
from samehand.sources.files.batches import batches
from samehand.sources.files.exports import Export
from samehand.sources.rows.rules import ReadRow, Rules
from samehand.sources.settings import IngestSettings


class Read(list):
    """The post rows of a file, as Spark would receive them."""

    def __init__(self, rows):
        rows = [ReadRow(**row) for batch in batches(rows) for row in batch.to_pylist()]
        super().__init__(row for row in rows if row.kind == "post")
        self.profiles = {row.account: row.profile for row in rows if row.kind == "profile"}
        self.remarks = [row.detail for row in rows if row.kind == "remark"]
        self.reasons = [row.reason for row in self]

    def kept(self, *fields):
        cells = [tuple(getattr(row, field) for field in fields) for row in self if row.reason is None]
        return cells if len(fields) > 1 else [cell for (cell,) in cells]


@pytest.fixture(scope="session")
def read():
    def read(content, name="posts.csv", start=0, end=None, **given):
        settings = IngestSettings(**given)
        export = Export(str(name), content.encode() if isinstance(content, str) else content, settings, start, end)
        return Read(formats.rows(export, Rules(settings)))

    return read


@pytest.fixture
def ingested(tmp_path):
    """(posts, rejected rows, run.json) of the output folder, once their counts are seen to add up."""

    def ingested():
        record = json.loads((tmp_path / "out/run.json").read_text())
        posts, rejected = (pd.read_parquet(tmp_path / f"out/{name}.parquet") for name in ("posts", "rejected"))
        assert (record["rows_kept"], record["rows_rejected"]) == (len(posts), len(rejected))
        assert record["rows_read"] == len(posts) + len(rejected)
        assert record["rejected_by_reason"] == rejected.reason.value_counts().to_dict()
        assert posts.post_id.is_unique
        posts["mentions"] = posts.mentions.map(list)
        return posts.set_index("post_id").sort_index(), rejected, record

    return ingested


@pytest.fixture
def ingest(samehand, ingested, tmp_path):
    def ingest(*arguments):
        result = samehand("ingest", *arguments, "--out", tmp_path / "out")
        assert result.status == 0, result.err
        return ingested()

    return ingest
