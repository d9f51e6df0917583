"""Small tables in a stage, as single Parquet files that are read back without Spark."""

import io

import pandas as pd

from samehand.runtime.stages import Stage


def write_frame(stage: Stage, name: str, frame: pd.DataFrame) -> None:
    stage.write_bytes(name, frame.to_parquet())


def read_frame(stage: Stage, name: str) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(stage.read_bytes(name)))
