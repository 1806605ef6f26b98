"""The tables' values, against sums taken here from the events and against cases worked out by hand."""

import json
import statistics
from collections import defaultdict

from harness import LOGS, Case, events_of, is_kind
from synthetic import (
    GPU,
    application,
    driver_updates,
    executor,
    executor_removed,
    job,
    node,
    one_stage_job,
    query,
    stage,
    task,
)

MASK = "*********(redacted)"


class Recorded(Case):
    def test_stage_totals_and_medians(self):
        tasks, updates = defaultdict(list), defaultdict(list)
        for event in events_of("sample"):
            if is_kind(event, "TaskEnd"):
                tasks[event["Stage ID"]].append(event)
                for update in event["Task Info"]["Accumulables"]:
                    updates[event["Stage ID"], update["ID"]].append(int(update["Update"]))
        folder = self.profile(LOGS / "sample.zstd")
        rows = folder.table("stage_level_aggregated_task_metrics")
        self.assertEqual(len(rows), len(tasks))
        for row in rows:
            metrics = [event["Task Metrics"] for event in tasks[int(row["stageId"])]]
            infos = [event["Task Info"] for event in tasks[int(row["stageId"])]]
            reads = [m["Shuffle Read Metrics"] for m in metrics]
            expected = {
                "numTasks": len(infos),
                "duration_min": min(i["Finish Time"] - i["Launch Time"] for i in infos),
                "executorCPUTime_sum": sum(m["Executor CPU Time"] for m in metrics) // 10**6,
                "peakExecutionMemory_max": max(m["Peak Execution Memory"] for m in metrics),
                "sr_totalBytesRead_sum": sum(r["Local Bytes Read"] + r["Remote Bytes Read"] for r in reads),
            }
            self.assertEqual({name: int(row[name]) for name in expected}, expected)
        got = folder.cells("stage_level_all_metrics", "stageId", "accumulatorId", "min", "median", "max", "total")
        expected = {(*key, min(v), int(statistics.median(v)), max(v), sum(v)) for key, v in updates.items()}
        self.assertEqual({tuple(map(int, row)) for row in got}, expected)

    def test_shuffle_skew(self):
        ends = [event for event in events_of("shuffle-skew") if is_kind(event, "TaskEnd") and event["Stage ID"] == 1]
        reads = {e["Task Info"]["Task ID"]: e["Task Metrics"]["Shuffle Read Metrics"]["Local Bytes Read"] for e in ends}
        hot = max(reads, key=reads.get)
        got = self.profile(LOGS / "shuffle-skew.zstd").cells(
            "shuffle_skew_check", "taskId", "taskShuffleReadMB", "avgShuffleReadMB", "reason"
        )
        self.assertEqual(
            got, [(str(hot), f"{reads[hot] / 2**20:.2f}", f"{statistics.mean(reads.values()) / 2**20:.2f}", "Success")]
        )

    def test_failures(self):
        folder = self.profile(LOGS / "failures.zstd")
        self.assertEqual(
            folder.cells("failed_tasks", "stageId", "attempt", "taskStatus"),
            [("0", "0", "FAILED"), ("1", "0", "FAILED"), ("1", "1", "FAILED")],
        )
        self.assertIn("flaky disk\\n", folder.table("failed_tasks")[0]["failureReason"])
        self.assertEqual(folder.cells("failed_jobs", "jobID", "sqlID"), [("1", "0")])
        self.assertTrue(folder.table("sql_level_aggregated_task_metrics")[0]["description"].startswith("'=1+1 <b>"))
        raw = self.profile(LOGS / "failures.zstd", "--raw-cells")
        self.assertTrue(raw.table("sql_level_aggregated_task_metrics")[0]["description"].startswith("=1+1 <b>"))

    def test_connect(self):
        folder = self.profile(LOGS / "connect.zstd", "--connect-statements")
        self.assertEqual(folder.cells("connect_sessions", "userId", "operationCount"), [("etl", "2")])
        failed, done = sorted(folder.table("connect_operations"), key=lambda row: row["status"])
        self.assertEqual((done["status"], done["sqlIds"], done["jobIds"]), ("SUCCEEDED", "0", "0"))
        self.assertEqual(int(done["durationMs"]), int(done["closeTime"]) - int(done["startTime"]))
        self.assertEqual(failed["status"], "FAILED")
        self.assertIn("no_such_table", failed["errorMessage"])
        self.assertIn("no_such_table", folder.text(f"connect_statements/{failed['statementFile']}"))


class BuildInfo(Case):
    JARS = ["/opt/rapids-4-spark_2.12-21.10.0.jar", "/opt/cudf-21.10.1-cuda11.jar"]
    EMPTY = [
        dict.fromkeys(
            ["sparkRapidsBuildInfo", "sparkRapidsJniBuildInfo", "cudfBuildInfo", "sparkRapidsPrivateBuildInfo"], {}
        )
    ]

    def check(self, events):
        folder = self.profile(events)
        self.assertNotIn("21.10", (folder.root / "runtime.properties").read_text())
        return json.loads(folder.text("spark_rapids_build_info.json")), self.sparkprof(self.write("log", events)).stdout

    def test_event_with_every_key_in_order(self):
        parts = self.EMPTY[0] | {
            "sparkRapidsBuildInfo": {"version": "25.02.0", "new_key": "x", "branch": "HEAD"},
            "cudfBuildInfo": {"version": "25.02.1"},
        }
        event = {"Event": "com.nvidia.spark.rapids.SparkRapidsBuildInfoEvent"} | parts
        written, screen = self.check(application(event, properties=GPU, jars=self.JARS))
        self.assertEqual(json.dumps(written), json.dumps([parts]))
        self.assertIn("plugin 25.02.0, cuDF 25.02.1, from the build-info event", screen)

    def test_jars_only(self):
        written, screen = self.check(application(properties=GPU, jars=self.JARS))
        self.assertEqual(written, self.EMPTY)
        self.assertIn("plugin 21.10.0, cuDF 21.10.1, from the jar names in the class path", screen)
        _, screen = self.check(application(properties=GPU | {"spark.executor.extraClassPath": ":".join(self.JARS)}))
        self.assertIn("plugin 21.10.0, cuDF 21.10.1, from the jar names in the properties", screen)

    def test_cpu_log(self):
        written, screen = self.check(application(jars=self.JARS))
        self.assertEqual(written, self.EMPTY)
        self.assertNotIn("RAPIDS", screen)


class Synthetic(Case):
    def test_gpu_units_peaks_and_decimals(self):
        def updates(wait, peak, mean):
            return [(1, "gpuSemaphoreWait", wait), (2, "gpuMaxDeviceMemoryBytes", peak), (3, "gpuMean", mean)]

        tasks = [
            task(0, 0, 9, updates=updates("00:00:01.2509", "1KB (1024 bytes)", "1")),
            task(1, 0, 9, updates=updates("01:00:00.000", "9", "2.5")),
        ]
        folder = self.profile(application(one_stage_job(tasks), properties=GPU))
        self.assertEqual(
            folder.cells("gpu_app_level_aggregated_task_metrics", "metricName", "unit", "sum", "max", "avg"),
            [
                ("gpuMaxDeviceMemoryBytes", "bytes", "", "1024", ""),
                ("gpuSemaphoreWait", "ms", "3601250", "3600000", "1800625"),
            ],
        )

    def test_a_shared_stage_counts_where_it_ran(self):
        reuse = job(1, 20, 30, [0, 1], stage(1, 20, 30, [task(2, 20, 30, stage=1)]), sql_id=0)
        work = one_stage_job([task(0, 0, 10), task(1, 0, 10)], sql_id=0) + reuse
        folder = self.profile(application(query(0, 0, 30, node("Project"), work)))
        self.assertEqual(
            folder.cells("job_level_aggregated_task_metrics", "jobId", "numTasks"), [("0", "2"), ("1", "1")]
        )
        self.assertEqual(folder.cells("sql_level_aggregated_task_metrics", "numTasks"), [("3",)])

    def test_a_resubmitted_task_adds_only_a_failure(self):
        done = task(0, 0, 10, updates=[(1, "rows", "5")])
        repeat = done[1] | {"Task End Reason": {"Reason": "Resubmitted"}}
        folder = self.profile(application(one_stage_job([done]), repeat))
        self.assertEqual(folder.cells("stage_level_aggregated_task_metrics", "numTasks"), [("1",)])
        self.assertEqual(folder.cells("stage_level_all_metrics", "total"), [("5",)])
        self.assertEqual(
            folder.cells("failed_tasks", "failureReason"), [("Resubmitted (resubmitted due to lost executor)",)]
        )

    def test_plan_metrics_pool_stages_and_take_driver_updates(self):
        plan = node(
            "Exchange", metrics=[(1, "data size total (min, med, max)", "size"), (2, "time to build (ms)", "timing")]
        )
        first = one_stage_job([task(i, 0, 5, updates=[(1, "x", str(v))]) for i, v in enumerate([1, 2, 100])], sql_id=0)
        second = one_stage_job([task(3, 5, 9, stage=1, updates=[(1, "x", "7")])], 1, sql_id=0)
        folder = self.profile(application(query(0, 0, 9, plan, [*first, *second, driver_updates(0, (2, -1))])))
        self.assertEqual(
            folder.cells("sql_plan_metrics_for_application", "name", "min", "median", "max", "total", "stageIds"),
            [("data size", "1", "4", "100", "110", "0,1"), ("time to build", "0", "0", "0", "0", "0,1")],
        )

    def test_core_seconds_and_estimated_end(self):
        work = [
            executor(1, 4, time=500),
            executor_removed(1, 1500, "gone"),
            executor(2, 8, time=9000),
            *one_stage_job([task(0, 0, 2001)]),
        ]
        folder = self.profile(application(work, end=False))
        self.assertEqual(
            folder.cells("application_information", "duration", "durationStr", "totalCoreSeconds"),
            [("2001", "2 s", "9")],
        )

    def test_secrets_reach_no_file(self):
        properties = {
            "spark.hadoop.fs.s3a.secret.key": "s3cr3t",
            "spark.hadoop.fs.azure.account.key.x.net": "s3cr3t",
            "spark.my.API_key": "s3cr3t",
            "spark.redaction.regex": "(?i)pin\\d",
            "spark.door.PIN7": "s3cr3t",
            "spark.driver.extraJavaOptions": "-Da=1 -Dmy.token='s3cr3t s3cr3t' -Db=2",
            "spark.url": "jdbc:pg://me:s3cr3t@db/x?a=1&password=s3cr3t&b=2",
        }
        scan = node(
            "Scan",
            desc="Scan abfss://c@a.net/p?sig=s3cr3t",
            metadata={"ReadSchema": "struct<>", "Location": "https://u:s3cr3t@h/"},
        )
        failed = task(0, 0, 5, reason={"Reason": "ExceptionFailure", "Full Stack Trace": "Password=s3cr3t;"})
        events = application(
            query(0, 0, 9, scan, one_stage_job([failed], sql_id=0), "password=s3cr3t", "password=s3cr3t"),
            properties=properties,
        )
        folder = self.profile(events, "--generate-dot", "--generate-timeline", "--raw-cells")
        self.assertEqual([path.name for path in folder.path.iterdir() if b"s3cr3t" in path.read_bytes()], [])
        shown = dict(folder.cells("spark_properties", "propertyName", "propertyValue"))
        self.assertEqual(shown["spark.driver.extraJavaOptions"], f"-Da=1 -Dmy.token={MASK} -Db=2")
        self.assertEqual(shown["spark.url"], f"jdbc:pg://me:{MASK}@db/x?a=1&password={MASK}&b=2")
