"""Twelve rows in six tasks, through a JNI UDF and a Python one. It knows nothing of sparkprof."""

import time

import nvtx
from pyspark import TaskContext
from pyspark.sql import SparkSession


def score(value):
    with nvtx.annotate(f"python task {TaskContext.get().taskAttemptId()}", domain="udf"):
        with nvtx.annotate("model", domain="udf"):
            time.sleep(0.1)
        time.sleep(0.02)
    return value


spark = SparkSession.builder.appName("nvtx").getOrCreate()
spark.udf.registerJavaFunction("native", "Ranges", "long")
spark.udf.register("score", score, "long")
assert len(spark.range(0, 12, 1, 6).selectExpr("score(native(id))").collect()) == 12
spark.stop()
