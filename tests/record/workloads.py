"""The Spark jobs behind the logs in tests/logs. record.py runs each in a Spark of its own."""

import subprocess
import sys
import time
from dataclasses import dataclass, field

from pyspark import TaskContext
from pyspark.sql import functions as F

CONNECT_PORT = 15477
WORKLOADS = {}


@dataclass
class Workload:
    run: object
    master: str = "local[2]"
    conf: dict = field(default_factory=dict)
    jars: tuple = ()


def workload(name, **settings):
    def register(run):
        WORKLOADS[name] = Workload(run, **settings)
        return run

    return register


def drain(frame):
    frame.write.format("noop").mode("overwrite").save()


def costly(column, rounds=4):
    """Pure CPU work for each row."""
    column = column.cast("string")
    for _ in range(rounds):
        column = F.sha2(column, 256)
    return column


@workload("tiny", conf={"spark.sql.shuffle.partitions": "2"})
def tiny(spark):
    spark.sparkContext.setJobDescription("count by remainder")
    spark.range(0, 1000, 1, 3).groupBy((F.col("id") % 7).alias("key")).count().collect()


@workload(
    "sample",
    master="local-cluster[2,2,1024]",
    conf={
        "spark.sql.shuffle.partitions": "16",
        "spark.sql.adaptive.coalescePartitions.enabled": "false",
        "spark.sql.autoBroadcastJoinThreshold": "-1",
    },
)
def sample(spark):
    describe = spark.sparkContext.setJobDescription
    describe("load orders")
    customer = F.when(F.col("id") % 10 < 7, 0).otherwise(F.col("id") % 50_000)
    spark.range(0, 4_000_000, 1, 16).select(
        "id", customer.alias("customer"), (F.col("id") % 997).alias("amount")
    ).write.parquet("orders")
    describe("revenue by amount")
    orders = spark.read.parquet("orders")
    orders.groupBy("amount").agg(F.sum("id")).orderBy("amount").collect()
    describe("join orders to customers")
    customers = spark.range(0, 50_000, 1, 4).select(F.col("id").alias("customer"), (F.col("id") % 25).alias("region"))
    orders.join(customers, "customer").groupBy("region").agg(F.max(costly(F.col("id")))).collect()


@workload("failures", master="local[2,2]")
def failures(spark):
    def first_try_fails(rows):
        if TaskContext.get().partitionId() == 1 and TaskContext.get().attemptNumber() == 0:
            raise OSError("flaky disk")
        return rows

    spark.sparkContext.parallelize(range(40), 4).mapPartitions(first_try_fails).count()
    spark.sparkContext.setJobDescription('=1+1 <b>"odd"</b> & \x1b[31m\n\u00e9\u8868\U0001f680')
    try:
        spark.range(0, 10, 1, 1).select(F.raise_error(F.lit("bad row, password=hunter2"))).collect()
    except Exception as error:
        print("failed as planned:", type(error).__name__)


@workload("shuffle-skew", conf={"spark.sql.adaptive.enabled": "false", "spark.driver.memory": "2g"})
def shuffle_skew(spark):
    key = F.when(F.col("id") % 20 < 19, 0).otherwise(F.col("id"))
    drain(spark.range(0, 2_200_000, 1, 2).select(key.alias("key"), costly(F.col("id"), 1)).repartition(8, "key"))


@workload("hive", conf={"spark.sql.catalogImplementation": "hive", "spark.sql.hive.convertMetastoreParquet": "false"})
def hive(spark):
    spark.sql("CREATE DATABASE shop")
    spark.sql("CREATE TABLE shop.notes (id BIGINT, note STRING) STORED AS TEXTFILE")
    spark.sql("CREATE TABLE shop.sales (id BIGINT) PARTITIONED BY (day INT) STORED AS PARQUET")
    spark.sql("CREATE TABLE shop.events (id BIGINT, day INT) USING orc PARTITIONED BY (day)")
    spark.sql("CREATE TABLE shop.stock (id BIGINT) STORED AS ORC")
    spark.sql("INSERT INTO shop.notes SELECT id, 'a' FROM range(10)")
    spark.sql("INSERT OVERWRITE TABLE shop.sales PARTITION (day = 1) SELECT id FROM shop.notes")
    spark.sql("INSERT INTO shop.events SELECT id, day FROM shop.sales")
    spark.sql("INSERT INTO shop.stock SELECT id FROM range(3)")


@workload("jdbc")
def jdbc(spark):
    url = "jdbc:derby:memory:shop;create=true;user=app;password=hunter2"
    spark.range(0, 10, 1, 1).write.jdbc(url, "items")
    spark.read.jdbc(url, "items").where("id > 3").collect()
    spark.range(0, 10, 1, 1).write.option("compression", "gzip").csv("items")


@workload(
    "iceberg",
    jars=("org.apache.iceberg:iceberg-spark-runtime-3.5_2.12:1.6.1",),
    conf={
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.lake.type": "hadoop",
        "spark.sql.catalog.lake.warehouse": "lake",
        "spark.sql.shuffle.partitions": "2",
    },
)
def iceberg(spark):
    spark.sql("CREATE TABLE lake.shop.items (id BIGINT, name STRING) USING iceberg")
    spark.sql("INSERT INTO lake.shop.items SELECT id, 'a' FROM range(10)")
    spark.sql("SELECT name FROM lake.shop.items WHERE id > 3").collect()
    spark.sql("UPDATE lake.shop.items SET name = 'b' WHERE id = 4")
    spark.sql("ALTER TABLE lake.shop.items SET TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')")
    spark.sql("DELETE FROM lake.shop.items WHERE id = 2")


@workload(
    "delta",
    jars=("io.delta:delta-spark_2.12:3.3.2", "io.delta:delta-storage:3.3.2"),
    conf={
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.databricks.delta.snapshotPartitions": "1",
        "spark.sql.shuffle.partitions": "1",
    },
)
def delta(spark):
    spark.range(0, 10, 1, 1).write.format("delta").save("plain")
    spark.range(0, 10, 1, 1).write.format("delta").saveAsTable("items")
    spark.sql("INSERT INTO items VALUES (11)")
    spark.sql("DELETE FROM items WHERE id = 2")
    spark.sparkContext.setJobDescription("read items")
    spark.sql("SELECT * FROM items WHERE id > 3").collect()


CONNECT_CLIENT = f"""
from pyspark.sql import SparkSession
spark = SparkSession.builder.remote("sc://127.0.0.1:{CONNECT_PORT}/;user_id=etl").getOrCreate()
spark.range(0, 100, 1, 2).where("id > 3").collect()
try:
    spark.sql("SELECT * FROM no_such_table").collect()
except Exception:
    pass
spark.stop()
"""


@workload(
    "connect",
    jars=("org.apache.spark:spark-connect_2.12:3.5.5",),
    conf={
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(CONNECT_PORT),
    },
)
def connect(spark):
    subprocess.run([sys.executable, "-c", CONNECT_CLIENT], check=True)


# Each slow run has a twin that does the same work with the cause removed.

TWIN_CONF = {"spark.sql.adaptive.enabled": "false", "spark.driver.memory": "2g"}


def twins(name, slow, mended):
    def register(run):
        def after_warm_up(spark, setting):
            drain(spark.range(0, 400_000, 1, 2).repartition(2).select(costly(F.col("id"))))
            run(spark, setting)

        WORKLOADS[name] = Workload(lambda spark: after_warm_up(spark, slow), conf=TWIN_CONF)
        WORKLOADS[f"{name}-mended"] = Workload(lambda spark: after_warm_up(spark, mended), conf=TWIN_CONF)

    return register


@twins("skew", slow=17, mended=0)
def skew(spark, hot_rows_in_20):
    key = F.when(F.col("id") % 20 < hot_rows_in_20, 0).otherwise(F.col("id"))
    rows = spark.range(0, 2_000_000, 1, 2).select("id", key.alias("key")).repartition(8, "key")
    drain(rows.sortWithinPartitions("key").select(costly(F.col("id"), 24)))


@twins("tiny-tasks", slow=2000, mended=4)
def tiny_tasks(spark, partitions):
    drain(spark.range(0, 400_000, 1, partitions).select(costly(F.col("id"))))


@twins("idle-cores", slow=1, mended=4)
def idle_cores(spark, partitions):
    drain(spark.range(0, 2_000_000, 1, partitions).select(costly(F.col("id"), 24)))


@twins("driver-gap", slow=10, mended=0)
def driver_gap(spark, seconds):
    time.sleep(seconds)
    drain(spark.range(0, 400_000, 1, 2).select(costly(F.col("id"))))
