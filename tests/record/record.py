#!/usr/bin/env python3
"""Record logs for tests/logs with real Spark.

usage: record.py NAME...   (names are in workloads.py)

Needs Java 17, Maven and tests/record/requirements.txt. Spark writes plain text; this script takes the recording
machine out of it, and writes it again through Spark's own codecs.
"""

import getpass
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession
from workloads import WORKLOADS

HERE = Path(__file__).resolve().parent
LOGS = HERE.parent / "logs"
ALL_CODECS = {"tiny": ("zstd", "lz4", "lzf", "snappy")}
KEPT_SYSTEM_PROPERTIES = ("file.encoding", "java.version", "os.arch", "os.name", "user.timezone")


def fetch_jar(coordinates, folder):
    command = ["mvn", "-q", "dependency:copy", f"-Dartifact={coordinates}", f"-DoutputDirectory={folder}"]
    subprocess.run(command, check=True)
    _, artifact, version = coordinates.split(":")
    return f"{folder}/{artifact}-{version}.jar"


def trim_environment(line):
    event = json.loads(line)
    event["Hadoop Properties"] = {}
    event["JVM Information"].pop("Java Home")
    event["System Properties"] = {k: v for k, v in event["System Properties"].items() if k in KEPT_SYSTEM_PROPERTIES}
    event["Classpath Entries"] = {k: v for k, v in event["Classpath Entries"].items() if "/spark-" in k}
    return json.dumps(event, separators=(",", ":"))


def scrub(text, folder):
    lines = [trim_environment(x) if '"SparkListenerEnvironmentUpdate"' in x[:50] else x for x in text.split("\n")]
    text = "\n".join(lines)
    places = {folder: "/data", Path(pyspark.__file__).parent: "/opt/spark", HERE: "/jobs"}
    places |= {sys.prefix: "/opt/python", sys.base_prefix: "/opt/python"}
    for place, stand_in in places.items():
        text = text.replace(str(place), stand_in)
    text = re.sub(rf"\b{re.escape(socket.gethostname())}\b", "localhost", text)
    return text.replace(f"Owner: {getpass.getuser()}", "Owner: spark")


def write_through_codec(jvm, codec, text, path):
    conf = jvm.org.apache.spark.SparkConf().set("spark.io.compression.zstd.level", "19")
    codecs = getattr(getattr(jvm.org.apache.spark.io, "CompressionCodec$"), "MODULE$")
    stream = codecs.createCodec(conf, codec).compressedOutputStream(jvm.java.io.FileOutputStream(str(path)))
    stream.write(bytearray(text.encode()))
    stream.close()


def record(name, folder):
    workload = WORKLOADS[name]
    os.chdir(folder)
    os.mkdir("events")
    conf = {"spark.eventLog.enabled": "true", "spark.eventLog.dir": f"{folder}/events", "spark.ui.enabled": "false"}
    if workload.jars:
        conf["spark.driver.extraClassPath"] = ":".join(fetch_jar(jar, folder) for jar in workload.jars)
    builder = SparkSession.builder.master(workload.master).appName(name)
    spark = builder.config(map=conf | workload.conf).getOrCreate()
    jvm = spark.sparkContext._jvm
    workload.run(spark)
    spark.stop()
    (log,) = (path for path in Path("events").iterdir() if not path.name.startswith("."))
    text = scrub(log.read_text(encoding="utf-8"), folder)
    for codec in ALL_CODECS.get(name, ("zstd",)):
        write_through_codec(jvm, codec, text, LOGS / f"{name}.{codec}")


def main(names):
    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_HOSTNAME="localhost",
        SPARK_USER="spark",
        SPARK_SCALA_VERSION="2.12",
        AWS_EC2_METADATA_DISABLED="true",
        PYSPARK_PYTHON=sys.executable,
    )
    if len(names) == 1:
        with tempfile.TemporaryDirectory() as folder:
            record(names[0], folder)
        return
    # A JVM keeps its class path and its warmth, so each log gets a process.
    for name in names:
        subprocess.run([sys.executable, __file__, name], check=True)


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
