"""The local session's Python workers."""

import os

import pyarrow as pa


def test_sql_forks_its_workers_from_the_daemon_that_an_rdd_job_started(spark):
    def parent(_):
        yield pa.record_batch({"parent": [os.getppid()]})

    [of_rdd] = spark.sparkContext.parallelize([0], 1).map(lambda _: os.getppid()).collect()
    assert spark.range(0, 1, 1, 1).mapInArrow(parent, "parent long").first().parent == of_rdd
