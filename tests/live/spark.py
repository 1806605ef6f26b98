"""Running the Spark of the `pyspark` package."""

import os
import sys
from pathlib import Path

import pyspark

HOME = Path(pyspark.__file__).parent
ENV = {
    "SPARK_HOME": str(HOME),
    "SPARK_LOCAL_IP": "127.0.0.1",
    "SPARK_LOCAL_HOSTNAME": "localhost",
    "SPARK_USER": "spark",
    "SPARK_SCALA_VERSION": "2.12",
    "AWS_EC2_METADATA_DISABLED": "true",
    "PYSPARK_PYTHON": sys.executable,
}
TWO_EXECUTORS = "local-cluster[2,2,1024]"


def submit(master, *arguments, **conf):
    """A spark-submit command. In a setting's name, `_` stands for a dot."""
    conf = {"spark_ui_enabled": "false", "spark_scheduler_minRegisteredResourcesRatio": 1, "spark_cores_max": 4} | conf
    settings = [f"--conf={key.replace('_', '.')}={value}" for key, value in conf.items()]
    return [HOME / "bin/spark-submit", "--master", master, *settings, *map(os.fspath, arguments)]
