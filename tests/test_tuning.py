"""The tuner, and above all where it departs from the Profiling tool's."""

import json
import shlex

from harness import LOGS, Case
from synthetic import GPU, application, driver_updates, node, one_stage_job, query, task

MIB = 1 << 20
NODE = "workerInfo: {cpuCores: 16, memoryGB: 128, gpu: {name: T4, count: 1}}\n"
OOM = {"Reason": "ExceptionFailure", "Full Stack Trace": "com.nvidia.spark.rapids.jni.GpuSplitAndRetryOOM"}


def gpu_log(properties=(), metrics=None, reason=None, more=(), **settings):
    """`properties` leave out the leading `spark.`."""
    tasks = [task(0, 0, 1000, updates=[(1, "scan time", "1")], metrics=metrics, reason=reason)]
    properties = GPU | {"spark.master": "yarn"} | {f"spark.{key}": value for key, value in dict(properties).items()}
    return application(
        query(0, 0, 1000, node("GpuScan"), one_stage_job(tasks, sql_id=0)),
        list(more),
        properties=properties,
        **{"cores": (8, 8)} | settings,
    )


def reading(mib):
    return {"Input Metrics": {"Bytes Read": int(mib * MIB)}}


class Tuner(Case):
    def tune(self, log, platform="onprem", target=None, overrides=None, *more):
        flags = ["--platform", platform, *more]
        flags += ["--target-cluster-info", self.write("target.yaml", target)] if target else []
        flags += ["--tuning-configs", self.write("overrides.yaml", overrides)] if overrides else []
        self.result = self.json("tune", log, *flags)
        self.comments = "\n".join(self.result["comments"])
        return {item["key"].removeprefix("spark."): item["value"] for item in self.result["recommendations"]}

    def test_memory_of_a_cloud_node(self):
        got = self.tune(gpu_log(), "dataproc")
        keys = ("executor.cores", "executor.memory", "executor.memoryOverhead", "rapids.memory.pinnedPool.size")
        self.assertEqual([got[key] for key in keys], ["16", "32g", "19660m", "6g"])

    def test_sees_rapids_settings_and_prints_only_changes(self):
        same = {
            "rapids.sql.concurrentGpuTasks": "3",
            "executor.memory": "32768",
            "locality.wait": "0s",
            "rapids.sql.enabled": "TRUE",
        }
        self.assertFalse(same.keys() & self.tune(gpu_log(same), "dataproc").keys())
        preserve = "sparkProperties: {preserve: [spark.rapids.sql.concurrentGpuTasks]}"
        self.assertEqual(
            self.tune(gpu_log({"rapids.sql.concurrentGpuTasks": "1"}), "dataproc", preserve)[
                "rapids.sql.concurrentGpuTasks"
            ],
            "1",
        )
        self.assertEqual(
            [item["current"] for item in self.result["recommendations"] if "concurrent" in item["key"]], ["1"]
        )

    def test_the_driver_log_reaches_the_tuner(self):
        log = self.write(
            "driver.log", "<X> cannot run on GPU because spark.rapids.sql.incompatibleDateFormats.enabled is off\n"
        )
        self.assertEqual(
            self.tune(gpu_log(), "onprem", None, None, "-d", log)["rapids.sql.incompatibleDateFormats.enabled"], "true"
        )
        alone = (self.profile("-a", "-d", log).root / "driver/driver.log").read_text()
        self.assertIn(
            "--conf spark.rapids.sql.incompatibleDateFormats.enabled=true",
            alone.split("### A. Recommended Configuration ###")[1],
        )

    def test_no_placeholders_and_the_users_values_stand(self):
        self.assertFalse({"executor.memory", "sql.adaptive.autoBroadcastJoinThreshold"} & self.tune(gpu_log()).keys())
        self.assertIn("--target-cluster-info", self.comments)
        self.assertEqual(
            self.tune(gpu_log(), "dataproc", "sparkProperties: {enforced: {spark.executor.memory: 60g}}")[
                "executor.memory"
            ],
            "60g",
        )
        self.assertIn("Memory was left as it is", self.comments)
        got = self.tune(
            gpu_log(), "onprem", NODE + "sparkProperties: {enforced: {spark.executor.memoryOverhead: 4096}}"
        )
        self.assertEqual((got["executor.memoryOverhead"], got["rapids.memory.pinnedPool.size"]), ("4g", "410m"))

    def test_takes_every_value_that_spark_does(self):
        got = self.tune(
            gpu_log({"sql.shuffle.partitions": "auto", "sql.adaptive.autoBroadcastJoinThreshold": "-1"}),
            "dataproc",
            "workerInfo: {instanceType: g2-standard-16, gpu: {count: 1}}",
        )
        self.assertEqual(got["executor.cores"], "16")
        self.assertNotIn("sql.shuffle.partitions", got)

    def test_executor_counts_are_valid_together(self):
        big = "workerInfo: {cpuCores: 64, memoryGB: 512, gpu: {name: a100, count: 2}}"
        self.assertEqual(self.tune(gpu_log(cores=(12,)), "onprem", big)["executor.instances"], "1")
        limits = {
            f"dynamicAllocation.{key}": value
            for key, value in {
                "enabled": "true",
                "minExecutors": "0",
                "initialExecutors": "20",
                "maxExecutors": "10",
            }.items()
        }
        got = self.tune(gpu_log(limits), "dataproc")
        self.assertEqual([got.get(key) for key in [*limits, "executor.instances"]], [None, None, "5", "5", "5"])
        cluster = self.result["cluster"]
        self.assertEqual(
            (
                cluster["numExecutors"],
                cluster["dynamicAllocationMaxExecutors"],
                cluster["dynamicAllocationMinExecutors"],
            ),
            (5, "5", "0"),
        )
        self.assertNotIn(
            "dynamicAllocation.maxExecutors",
            self.tune(gpu_log(limits | {"dynamicAllocation.enabled": "false"}), "dataproc"),
        )

    def test_the_platforms_gpu_suffix(self):
        self.assertEqual(
            [
                self.tune(gpu_log(), name)["rapids.sql.concurrentGpuTasks"]
                for name in ("onprem", "onprem-a100", "emr-t4")
            ],
            ["3", "4", "2"],
        )

    def test_plugin_version_from_the_event_or_the_jars(self):
        event = {
            "Event": "com.nvidia.spark.rapids.SparkRapidsBuildInfoEvent",
            "sparkRapidsBuildInfo": {"version": "25.10.0"},
        }
        for log in (gpu_log(more=[event]), gpu_log(jars=["/rapids-4-spark_2.12-25.06.0.jar"])):
            self.assertNotIn("rapids.sql.concurrentGpuTasks", self.tune(log))
            self.assertNotIn("which version", self.comments)
        self.assertIn("rapids.sql.concurrentGpuTasks", self.tune(gpu_log(jars=["/rapids-4-spark_2.12-25.04.0.jar"])))

    def test_file_cache_dataproc_features_and_jvm_options(self):
        def scan(number):
            plan = node(
                "Scan parquet",
                metrics=[(number, "size of files read", "size")],
                metadata={"ReadSchema": "", "Format": "Parquet", "Location": "t"},
            )
            return query(number, 0, 1, plan, [driver_updates(number, (number, 50 << 30))])

        self.assertEqual(
            self.tune(gpu_log(more=scan(5) + scan(6) + scan(7) + scan(8) + scan(9)))["rapids.filecache.enabled"], "true"
        )
        self.tune(gpu_log({"dataproc.enhanced.optimizer.enabled": "true"}), "dataproc")
        self.assertIn("optimizer.enabled is on", self.comments)
        got = self.tune(
            gpu_log({"driver.extraJavaOptions": "-Da='b c'", "executor.extraJavaOptions": "-Dpassword=s3cr3t"}), "emr"
        )
        self.assertEqual(got["driver.extraJavaOptions"], "-Da='b c' -XX:-UseTransparentHugePages")
        self.assertNotIn("s3cr3t", json.dumps(self.result))
        pasted = shlex.split(self.sparkprof("tune", "log", "--platform", "emr", "--format", "submit").stdout)
        self.assertEqual(pasted, [word for key, value in got.items() for word in ("--conf", f"spark.{key}={value}")])

    def test_input_splits(self):
        got = [
            self.tune(gpu_log(metrics=reading(mib))).get("sql.files.maxPartitionBytes")
            for mib in (0.007, 64, 200, 1024)
        ]
        self.assertEqual(got, [None, "256m", None, "32m"])

    def test_limit_mode_and_overrides(self):
        limit = (
            NODE
            + "sparkProperties: {enforced: {spark.rapids.memory.host.offHeapLimit.enabled: true, "
            + "spark.memory.offHeap.size: 1g}}"
        )
        got = self.tune(
            gpu_log(),
            "onprem",
            limit,
            "default: [{name: NON_EXECUTOR_MEM, default: 8g}, {name: BATCH_SIZE_BYTES, default: 512m}]",
        )
        keys = ("rapids.memory.host.offHeapLimit.size", "rapids.memory.pinnedPool.size", "rapids.sql.batchSizeBytes")
        self.assertEqual([got[key] for key in keys], [f"{(128 - 8 - 32) * 1024}m", "8g", "512m"])

    def test_shuffle_manager_from_the_exact_version(self):
        for version, tag in {"3.5.10": "3510", "4.0.1": "401", "3.3.0-amzn-1": "330"}.items():
            self.assertEqual(
                self.tune(gpu_log(version=version))["shuffle.manager"],
                f"com.nvidia.spark.rapids.spark{tag}.RapidsShuffleManager",
            )

    def test_gc_against_run_time_and_adaptive_default(self):
        self.tune(gpu_log(metrics={"JVM GC Time": 100, "Executor CPU Time": 1}))
        self.assertNotRegex(self.comments, "garbage|Adaptive execution is off")
        self.tune(gpu_log(metrics={"JVM GC Time": 400}, version="3.0.1"))
        self.assertRegex(self.comments, "(?s)Adaptive execution is off.*garbage")

    def test_nothing_is_raised_after_gpu_oom(self):
        got = self.tune(gpu_log({"rapids.sql.concurrentGpuTasks": "2"}, reading(200), OOM))
        self.assertFalse({"rapids.sql.concurrentGpuTasks", "rapids.sql.batchSizeBytes"} & got.keys())
        self.assertEqual(got["sql.files.maxPartitionBytes"], "64m")

    def test_a_cpu_log_gets_what_its_findings_call_for(self):
        self.assertIn("sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", self.tune(LOGS / "sample.zstd"))
        self.assertRegex(
            self.sparkprof("tune", LOGS / "sample.zstd", "--format", "defaults").stdout,
            r"\n# Not set\. skew.*\nspark\.sql\S+ 1m\n",
        )
        self.assertEqual(self.tune(LOGS / "tiny.zstd"), {})

    def test_in_the_profile_folder(self):
        self.sparkprof("profiling", "-e", self.write("log", gpu_log()), "-p", "emr", "-o", "out")
        (summary,), (log,), (cluster,) = (
            self.tmp.glob(f"out/**/{name}")
            for name in ("tuning_summary.log", "profile.log", "cluster_information.json")
        )
        for text in (summary.read_text(), log.read_text().split("### D. Recommended Configuration ###")[1]):
            self.assertIn("\n--conf spark.executor.memory=32g\n", text)
        self.assertEqual(json.loads(cluster.read_text())["recommendedClusterInfo"]["workerNodeType"], "g6.4xlarge")

    def test_a_bad_file_is_named_before_any_log_is_read(self):
        cases = {
            ("--target-cluster-info", "workerInfo:\n  cpuCore: 4\n"): "line 2: unknown key 'cpuCore'",
            ("--target-cluster-info", "workerInfo:\n  cpuCores: lots\n"): "line 2: cpuCores must be a whole number",
            (
                "--target-cluster-info",
                "\nworkerInfo: {instanceType: m5.large}",
            ): "line 2: instanceType: unknown instance type",
            ("--target-cluster-info", "workerInfo:\n\tcpuCores: 4\n"): "not tabs",
            (
                "--target-cluster-info",
                "sparkProperties:\n  preserve: [a]\n  exclude: [a]",
            ): "line 3: a is in more than one",
            ("--target-cluster-info", "a: &a [*a]"): "nested too deep",
            ("--target-cluster-info", "# nothing"): "is empty",
            ("--tuning-configs", "default:\n- {name: HEAP, default: 1g}"): "line 2: unknown constant 'HEAP'",
            ("--tuning-configs", "default:\n- {name: HEAP_PER_CORE, default: big}"): "must be a size",
        }
        for (flag, text), words in cases.items():
            self.assertIn(
                words, self.sparkprof("profile", "absent", "-a", flag, self.write("bad.yaml", text), status=2).stderr
            )
        self.assertEqual(
            self.tune(gpu_log(), "onprem", NODE.replace("\n", "\r\n").encode("utf-16"))["executor.cores"], "16"
        )
