"""The recorder as a guest in a real process, which calls it through NVIDIA's headers."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from harness import LOGS, Case
from synthetic import T0, application, one_stage_job, task


def built(name):
    return Path(os.environ["SPARKPROF"]).parent / name


class Recorder(Case):
    def record(self, *scene, flags=()):
        self.host = self.sparkprof("nvtx", "record", "-o", "r/new", *flags, built("tests/guests/nvtx-host"), *scene)
        return self.summary()

    def summary(self):
        return json.loads(self.sparkprof("nvtx", "summary", "r", "--json").stdout)

    def counts(self, summary, key="by_name"):
        return {(row["domain"], row["name"]): row["count"] for row in summary[key]}

    def test_every_form_of_call_from_two_libraries(self):
        summary = self.record("forms")
        expected = {("", "outer"): 1, ("", "inner"): 1, ("", "handed over"): 1, ("shared", "work"): 3}
        self.assertEqual((self.counts(summary), summary["warnings"]), (expected, []))
        marks = {"wide \u00e9\u8868\U0001f600": 1, "<b>&\033[31m \ufffd jdbc:x://u:*********(redacted)@h": 1, "": 2}
        self.assertEqual({name: count for (_, name), count in self.counts(summary, "marks_by_name").items()}, marks)
        outer, inner = (next(row for row in summary["by_name"] if row["name"] == name) for name in ("outer", "inner"))
        self.assertLessEqual(outer["self_ms"], outer["total_ms"] - inner["total_ms"] + 1e-6)
        self.assertNotIn("\033", self.sparkprof("nvtx", "summary", "r").stdout)
        self.assertIn('"helper ', self.sparkprof("nvtx", "trace", "r", "-o", "-").stdout)

    def test_threads_lose_nothing(self):
        summary = self.record("threads", 30000)
        self.assertEqual((summary["ranges"], len(summary["processes"]), summary["warnings"]), (240008, 1, []))

    def test_fork_exit_and_sigkill(self):
        summary = self.record("forks", 1000)
        self.assertEqual(self.counts(summary), {("shared", "work"): 3000, ("", "parent"): 1, ("", "doomed"): 1})
        self.assertEqual(len({process["pid"] for process in summary["processes"]}), 3)
        (warning,) = summary["warnings"]
        self.assertIn("no end for 1 range", warning)

    def test_it_keeps_no_descriptor_and_leaves_errno(self):
        self.assertEqual(self.record("descriptors", 50000)["ranges"], 50000)

    def test_at_a_cap_every_call_is_recorded_or_counted(self):
        for scene, flags, most_bytes in (("file_size_limit", (), 100000), ("pairs", ("--max-mb", 1), 1 << 20)):
            summary = self.record(scene, 100000, flags=flags)
            (file,) = self.tmp.glob("r/new/*")
            endless = any("no end" in warning for warning in summary["warnings"])
            self.assertEqual(2 * summary["ranges"] - endless + summary["dropped"], 200000)
            self.assertIn("size cap", summary["warnings"][0])
            self.assertLessEqual(file.stat().st_size, most_bytes)
            file.unlink()

    def test_generated_names_are_capped(self):
        summary = self.record("names", 60000)
        self.assertEqual(summary["ranges"], 60000)
        self.assertIn(f"{self.counts(summary)['shared', '(too many names)']:,} names", summary["warnings"][0])

    def test_calls_from_a_signal_handler(self):
        summary = self.record("signals", 200000)
        self.assertEqual((summary["ranges"], summary["marks"] + summary["dropped"]), (200000, int(self.host.stdout)))

    def test_an_unwritable_folder_does_not_stop_the_host(self):
        env = {"NVTX_INJECTION64_PATH": built("libsparkprof_nvtx.so"), "SPARKPROF_NVTX_DIR": self.write("file", "")}
        done = subprocess.run([built("tests/guests/nvtx-host"), "threads"], env=env, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr.count("ranges are not recorded")), (0, 1))

    def test_python_with_and_without_its_lock(self):
        """ctypes.PyDLL keeps the interpreter's lock during a call, and CDLL lets go of it."""
        script = """if True:
            import ctypes, sys, types
            class TaskContext:
                _taskContext = None
            sys.modules["pyspark.taskcontext"] = types.SimpleNamespace(TaskContext=TaskContext)
            for TaskContext._taskContext in (None, *(types.SimpleNamespace(_taskAttemptId=x) for x in ("odd", 1))):
                for library in (ctypes.PyDLL, ctypes.CDLL):
                    library(sys.argv[1]).second_library_range()
        """
        library, now = built("tests/guests/libsecond_library.so"), round(time.time() * 1000) - T0
        self.sparkprof("nvtx", "record", "-o", "r", sys.executable, "-c", script, library)
        log = self.write("log", application(one_stage_job([task(1, now - 1000, now + 600_000)])))
        done = self.sparkprof("query", "select attribution from nvtx_ranges", log, "--nvtx", "r", "--json")
        expected = ["only_task"] * 4 + ["task_context", "only_task"]
        self.assertEqual([row["attribution"] for row in json.loads(done.stdout)["rows"]], expected)

    def test_it_needs_only_libc(self):
        headers = subprocess.check_output(["objdump", "-p", built("libsparkprof_nvtx.so")], text=True)
        needed = {line.split()[1].split(".")[0] for line in headers.splitlines() if "NEEDED" in line}
        self.assertEqual({name for name in needed - {"libdl", "libpthread"} if not name.startswith("ld-")}, {"libc"})

    def test_sparkprof_shows_its_own_phases(self):
        self.assertIn("with NVTX ranges", self.sparkprof("--version").stdout)
        self.sparkprof("nvtx", "record", "-o", "r", "--", built("sparkprof"), LOGS / "sample.zstd")
        counts = self.counts(self.summary())
        self.assertEqual([counts["sparkprof", name] for name in ("command", "load log", "diagnose")], [1, 1, 1])
        self.assertEqual(counts["sparkprof", "parse chunk"], counts["sparkprof", "merge chunk"])

    def test_record_passes_on_the_exit_status(self):
        self.sparkprof("nvtx", "record", "-o", "r", "sh", "-c", "exit 7", status=7)
        self.assertIn("holds no NVTX recording", self.sparkprof("nvtx", "summary", "r", status=1).stderr)
        self.assertIn("cannot run ./nothing", self.sparkprof("nvtx", "record", "./nothing", status=1).stderr)

    def test_conf(self):
        words = self.sparkprof("nvtx", "conf", "-o", "/mnt/r").stdout.split()
        conf = dict(word.split("=", 1) for word in words[1::2])
        self.assertEqual(set(words[::2]), {"--conf"})
        self.assertTrue(Path(conf["spark.executorEnv.NVTX_INJECTION64_PATH"]).samefile(built("libsparkprof_nvtx.so")))
        self.assertEqual(conf["spark.executor.extraJavaOptions"], "-Dai.rapids.cudf.nvtx.enabled=true")
