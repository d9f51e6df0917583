import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.runtime.spreadsheet import guard, to_csv, unguard


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-x", "@ana", " =1", "\t1", "\r1", "＝1"])
def test_a_formula_is_disarmed(cell):
    assert guard(cell) == f"'{cell}"


@given(st.lists(st.text("'=-@ \t\r\n\",aé", min_size=1, max_size=5), min_size=1, max_size=5))
def test_any_text_comes_back_as_it_was_and_numbers_stay_numbers(cells):
    header, *rows = csv.reader(io.StringIO(to_csv(pd.DataFrame({"=name": cells, "score": -0.5})), newline=""))
    assert header == ["'=name", "score"]
    assert [(unguard(name), score) for name, score in rows] == [(cell, "-0.5") for cell in cells]
    assert not any(name.lstrip().startswith(("=", "-", "@")) for name, _ in rows)
