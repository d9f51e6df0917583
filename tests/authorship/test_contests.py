"""The comparison with the paper, on the real contests."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "string_kernel_paper.py"


@pytest.mark.slow
@pytest.mark.long
def test_the_paper_is_reproduced_and_the_default_keeps_its_figures(data):
    done = subprocess.run([sys.executable, SCRIPT, data / "attribution"], capture_output=True, text=True)
    assert done.returncode == ("MISSED" in done.stdout), done.stdout + done.stderr
    aaac, closed, open_sets, clustering, headlines = (
        [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
        for table in done.stdout.strip().split("\n\n")
    )
    assert [float(row[2]) for row in aaac[:-1]] == pytest.approx([float(row[1]) for row in aaac[:-1]], abs=0.11)
    assert [row[3] for row in closed] == [row[2] for row in closed]
    assert [row[4] for row in open_sets] == [row[2] for row in open_sets]  # With the threshold by the paper's recipe.
    assert [row[3] for row in clustering[4:]] == [row[2] for row in clustering[4:]]  # Problem F.
    # The last three are below their targets, as the docs say.
    assert all(float(row[1]) >= floor for row, floor in zip(headlines, (77, 27, 33, 86.5, 96.2), strict=True)), (
        headlines
    )
    assert int(open_sets[-1][6]) >= 34  # The style profile.
