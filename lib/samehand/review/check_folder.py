"""Writes the answer of `check` into a folder of its own, as safely as any run does."""

import io
from collections import Counter
from collections.abc import Sequence
from typing import TypedDict
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from samehand.errors import InputError
from samehand.report.page import render_page
from samehand.review.checking import Answer
from samehand.review.findings import page_context
from samehand.review.finished_run import FinishedRun
from samehand.runtime.folder.places import LocalPlace, local_place
from samehand.runtime.folder.publishing import published_outputs
from samehand.runtime.folder.stages import Stage
from samehand.runtime.spreadsheet import to_csv
from samehand.settings import Settings
from samehand.sources.files.batches import TIME
from samehand.sources.files.discovery import discover
from samehand.steps.run import Run

OUTPUTS = ("matches.parquet", "matches.csv", "rejected.parquet", "report.html")
_REJECTED = pa.schema(
    dict.fromkeys(("source", "position", "reason", "detail", "post_id", "account"), pa.string())
    | {"time": TIME, "text": pa.string()}
)


class CheckFacts(TypedDict):
    accounts: int
    prior: float
    watched: int | None
    rows_read: int
    rows_kept: int
    rows_rejected: int
    rejected_by_reason: dict[str, int]


def own_folder(out: str, finished: FinishedRun) -> LocalPlace:
    """Returns the folder `out`, unless writing there would change the `finished` run or another command's results."""
    folder = local_place(out)
    if folder.path.resolve().is_relative_to(finished.folder.resolve()):
        raise InputError(f"`check` changes nothing in {finished.folder}. Choose an --out outside it.")
    if set(published_outputs(folder).values()) - {"check"}:
        raise InputError(f"{folder} holds the results of another command. Choose another --out.")
    return folder


def write_answer(
    answer: Answer, finished: FinishedRun, folder: LocalPlace, inputs: Sequence[str], settings: Settings
) -> None:
    """Publishes OUTPUTS and run.json in `folder`. None is written over one of the `inputs`."""

    def build(stage: Stage) -> CheckFacts:
        for name, table in {
            "matches": answer.matches,
            "rejected": pa.Table.from_pylist(answer.rejected, _REJECTED),
        }.items():
            pq.write_table(table, content := io.BytesIO())
            stage.write_bytes(f"{name}.parquet", content.getvalue())
        stage.write_text("matches.csv", to_csv(answer.matches.to_pandas().round(4)))
        page = render_page("check.html", **page_context(answer, finished, settings.report.pairs))
        stage.write_text("report.html", page)
        stage.notes += answer.notes
        return {
            "accounts": len(answer.newcomers),
            "prior": answer.prior,
            "watched": None if answer.watched is None else len(answer.watched),
            "rows_read": answer.rows_read,
            "rows_kept": answer.rows_read - len(answer.rejected),
            "rows_rejected": len(answer.rejected),
            "rejected_by_reason": dict(sorted(Counter(str(row["reason"]) for row in answer.rejected).items())),
        }

    # Only one result is kept, since an earlier one may name someone who has been forgotten since.
    with Run("check", folder.path, settings.model_copy(update={"keep_stages": 1}), inputs).opened() as run:
        run.outputs.protect(*(file.place for file in discover(inputs, local_place, folder)))
        run.outputs.add(run.store.stage("check", 1, build, inputs=uuid4().hex), *OUTPUTS)
