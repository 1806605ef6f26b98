"""The fleet on real Spark, with an executor killed on the way."""

import contextlib
import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
import zipfile
from collections import Counter

import psutil
import pyarrow.parquet
from harness import LOGS, Case, events_of, lines

from live import spark


def copy_of(name, app_id, attempt=1):
    ids = {"App ID": app_id, "App Attempt ID": str(attempt)}
    return lines(event | ids if event["Event"].endswith("ApplicationStart") else event for event in events_of(name))


class FleetOnSpark(Case):
    def start(self, command):
        command = [*command, "logs", "-o", "out", "--json"]
        with open(self.tmp / "errors", "w") as errors:
            driver = subprocess.Popen(
                command, env=os.environ | spark.ENV, cwd=self.tmp, stdout=subprocess.PIPE, stderr=errors
            )
        self.addCleanup(driver.kill)
        return driver

    def finish(self, driver):
        """Checks the data sets and the summary against one machine's, and gives the driver's messages."""
        output, errors = driver.communicate(timeout=900)[0], (self.tmp / "errors").read_text()
        said, brace, output = output.decode().partition("{")  # spark-submit joins Python's two streams
        errors, output = errors + said, brace + output
        self.assertEqual((driver.returncode, brace), (1, "{"), errors[-3000:])  # one log is bad
        self.assertEqual(json.loads(output) | {"logs": []}, self.json("diagnose", "logs", status=1) | {"logs": []})
        (self.tmp / "one.db").unlink(missing_ok=True)
        statuses = self.json("export", "logs", "-o", "one.db", status=1)["logs"]
        written = pyarrow.parquet.read_table(self.tmp / "out/profiling_status").to_pylist()
        self.assertEqual(*(sorted((row["uri"], row["status"]) for row in rows) for rows in (written, statuses)))
        with contextlib.closing(sqlite3.connect(self.tmp / "one.db")) as database:
            for (table,) in database.execute("select name from sqlite_master").fetchall():
                rows = pyarrow.parquet.read_table(self.tmp / "out" / table).to_pylist()
                same = Counter(tuple(row.values()) for row in rows) == Counter(
                    database.execute(f"select * from {table}")
                )
                self.assertTrue(same, table)
        return errors

    def kill_an_executor_that_is_exporting(self, driver):
        while driver.poll() is None:
            with contextlib.suppress(psutil.Error):
                for process in psutil.Process(driver.pid).children(recursive=True):
                    if (
                        any("CoarseGrainedExecutorBackend" in word for word in process.cmdline())
                        and any("export" in child.cmdline() for child in process.children(recursive=True))
                        and any(self.tmp.glob("out/tasks/sparkprof-*-*"))
                    ):
                        return process.send_signal(signal.SIGKILL)
            time.sleep(0.02)

    def test_rows_equal_one_machines_through_a_kill_and_a_rerun(self):
        for number in range(60):
            self.write(
                f"logs/{number % 4}/app-{number}", copy_of(("sample", "tiny", "failures")[number % 3], f"app-{number}")
            )
        self.write("logs/second-attempt", copy_of("tiny", "app-0", 2))
        self.write("logs/bad", (LOGS / "tiny.zstd").read_bytes()[:20])
        self.write("logs/README", "no log")
        with zipfile.ZipFile(self.tmp / "logs/two.zip", "w") as archive:
            for name in ("zipped-1", "zipped-2"):
                archive.writestr(name, copy_of("tiny", name))
        script = subprocess.check_output([sys.executable, "-m", "sparkprof.spark", "--script"], text=True).strip()
        driver = self.start(spark.submit(spark.TWO_EXECUTORS, script))
        self.kill_an_executor_that_is_exporting(driver)
        self.assertIn("ExecutorLostFailure", self.finish(driver))

        self.write("logs/new", copy_of("tiny", "new"))
        self.write("logs/third-attempt", copy_of("sample", "app-0", 3))
        self.write("logs/1/app-1", copy_of("failures", "app-1"))
        self.write("out/tasks/sparkprof-crashed-0.parquet", next(self.tmp.glob("out/tasks/sparkprof-*-*")).read_bytes())
        driver = self.start([sys.executable, "-m", "sparkprof.spark", "--master", "local[2]"])
        self.assertIn("3 profiled, 2 skipped, 1 failed, 62 done before", self.finish(driver))
