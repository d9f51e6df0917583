"""The `spark` settings."""

from pydantic import Field

from samehand.runtime.section import Section


class SparkSettings(Section):
    master: str = Field("local[*]", description="Where Spark runs. Under spark-submit, its own --master counts.")
    memory: str = Field(
        "2g", pattern=r"^\d+[mMgG]$", description="Heap of the driver, which in local mode does it all."
    )
    conf: dict[str, str | int | float | bool] = Field({}, description="Further Spark properties, by their full names.")
