"""CSV in which users' text stays text when a spreadsheet opens it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# Text that already has apostrophes in front gets one more, so that `unguard` can tell the two apart.
_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r\n])")


def guard(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def to_csv(table: pd.DataFrame) -> str:
    guarded = table.copy()
    for name in table.select_dtypes(include=["object", "string", "category"]):
        guarded[name] = [guard(cell) if isinstance(cell, str) else cell for cell in table[name]]
    # With this line end the writer quotes a lone carriage return too.
    return guarded.to_csv(index=False, header=[guard(str(name)) for name in table], lineterminator="\r\n")
