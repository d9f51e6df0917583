"""Posts from anything that Spark can read: a catalog's table or view, or a source such as ORC, Delta or JDBC."""

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from samehand.errors import InputError
from samehand.sources.rows.conform import post_columns
from samehand.sources.rows.rules import Rules
from samehand.sources.settings import IngestSettings


def open_table(spark: SparkSession, name: str, settings: IngestSettings) -> DataFrame:
    options = dict(settings.spark_options)
    source = options.pop("format", None)
    if settings.format == "spark" and not source:
        raise InputError("--format spark needs the source's name, for instance --set ingest.spark_options.format=orc")
    reader = spark.read.options(**options)
    try:
        if settings.format == "table":
            return reader.table(name)
        return reader.option("dbtable", name).load(format=source) if source == "jdbc" else reader.load(name, source)
    except (PySparkException, Py4JJavaError) as error:
        cause = str(error.java_exception if isinstance(error, Py4JJavaError) else error).splitlines()[0]
        raise InputError(f"Spark cannot read {name}: {cause}") from None


def version(table: DataFrame, rules: Rules, name: str) -> list[str]:
    """Returns a checksum of the columns in use, whatever the order of rows, since a table need not have files."""
    columns = post_columns(table, rules, name)
    row = F.to_json(F.struct([column.alias(field) for field, column in columns.items()]))
    return [str(cell) for cell in table.agg(F.count("*"), F.sum(F.xxhash64(row).cast("decimal(38,0)"))).collect()[0]]
