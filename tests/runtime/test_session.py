"""The local session's Python workers."""

import os

import pyarrow as pa

import samehand


def test_sql_forks_its_workers_from_the_daemon_that_an_rdd_job_started(spark):
    def parent(_):
        yield pa.record_batch({"parent": [os.getppid()]})

    [of_rdd] = spark.sparkContext.parallelize([0], 1).map(lambda _: os.getppid()).collect()
    assert spark.range(0, 1, 1, 1).mapInArrow(parent, "parent long").first().parent == of_rdd


def test_the_session_is_found_though_it_is_not_this_thread_s_active_one(spark):
    spark._jvm.SparkSession.clearActiveSession()
    try:
        assert samehand.session() is spark
    finally:
        spark._jvm.SparkSession.setActiveSession(spark._jsparkSession)
