from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "string_kernels.ipynb"
WHAT_THE_TEXT_SAYS = """
writers = answers[~answers["stranger"]]
assert len(writers) == 6 and (writers["default"] == writers["document"]).all()
assert answers.loc[answers["stranger"], "margin"].max() < writers["margin"].min()
assert len(set(zip(authors, mixed.clusters))) == mixed.clusters.max() == 3
assert "".join(map(str, intruded.clusters)) == "11111222111"
assert screened["flagged"].sum() == 20
assert screened.loc[screened["flagged"], "label"].mean() > 5 * screened["label"].mean()
"""


@pytest.mark.spark
@pytest.mark.slow
def test_the_notebook_runs_and_finds_what_it_says(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(WHAT_THE_TEXT_SAYS))
    NotebookClient(notebook, timeout=400, resources={"metadata": {"path": tmp_path}}).execute()
    assert (tmp_path / "out" / "string-kernels" / "screen" / "report.html").exists()
