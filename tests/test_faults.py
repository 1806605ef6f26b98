"""Each allocation, read and write fails in turn. The result is the right one, or a clear error with no leak and no
half-written file.

`make test` tries FAULT_SAMPLE points of each sweep, spread evenly; `make test-faults` tries them all.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

from every_command import NVTX, database_rows
from harness import ABOUT_THE_RUN, LOGS, SANITIZER_EXIT, Case, text_of
from synthetic_nvtx import nsight
from test_input import zipped

SAMPLE = int(os.environ.get("FAULT_SAMPLE", "6"))
ABOUT_THE_BATCH = ABOUT_THE_RUN | {"profiling_status.csv", "runtime.properties", "index.html"}
CAUSES = {
    "malloc": "(?i)memory|malloc|cannot be loaded",
    "read": "Input/output error|I/O error|malformed",
    "write": "No space left|disk is full|I/O error",
}


class Faults(Case):
    leaks = {}

    def attempt(self, arguments, **fault):
        """The exit status, the messages, and all that was written."""
        out = self.tmp / "out"
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        program = Path(os.environ["SPARKPROF"]).with_name("sparkprof-faulty")
        env = os.environ | SANITIZER_EXIT | self.leaks | fault
        done = subprocess.run([program, *arguments], cwd=out, env=env, capture_output=True, timeout=120)
        written = {path.name: database_rows(path) for path in out.glob("*.db")}  # opening it undoes a journal
        for path in out.rglob("*"):
            if path.is_file() and ".db" not in path.name and path.name not in ABOUT_THE_BATCH:
                written[path.name] = path.read_bytes()
        return done.returncode, done.stderr.decode(errors="replace"), done.stdout, written

    def sweep(self, *arguments, kinds=("malloc", "read", "write")):
        for kind in kinds:
            status, counted, right_output, right_files = self.attempt(arguments, FAULT=kind, FAULT_AT="0")
            calls, failures = int(re.search(r"calls: (\d+)", counted)[1]), 0
            self.assertEqual(status, 0, counted)
            for turn, at in enumerate(range(1, calls + 1, max(1, calls // SAMPLE) if SAMPLE else 1)):
                lasting = {"FAULT_LASTS": "1"} if turn % 2 else {}
                status, errors, output, files = self.attempt(arguments, FAULT=kind, FAULT_AT=str(at), **lasting)
                where = f"{kind} {at} of {calls} {lasting}: {errors[-2500:]}"
                failures += status != 0
                self.assertIn(status, (0, 1, 2), where)
                if status == 0:
                    warned = "warning" in errors and "warning" not in counted
                    self.assertTrue(warned or (output, files) == (right_output, right_files), where)
                    continue
                self.assertRegex(errors, CAUSES[kind], where)
                for name, content in files.items():
                    empty = isinstance(content, dict) and not any(content.values())
                    self.assertTrue(empty or content == right_files.get(name), f"{name}, {where}")
            self.assertGreater(failures, 0, kind)

    def test_diagnose(self):
        self.sweep(LOGS / "failures.zstd", "--json")

    def test_profile(self):
        self.sweep("profile", "-cag", "--generate-timeline", "--generate-report", LOGS / "tiny.lz4")

    def test_threads(self):
        self.sweep("timeline", self.write("log", text_of("sample")), "--num-threads=3", "-o", "trace.json.gz")

    def test_zip(self):
        """libzip 1.7 leaks when one of its own allocations fails."""
        self.leaks = {"LSAN_OPTIONS": f"suppressions={self.write('leaks', 'leak:libzip.so')}:print_suppressions=0"}
        self.sweep(
            "whatif", self.write("log.zip", zipped({"app": (LOGS / "tiny.snappy").read_bytes()})), kinds=("malloc",)
        )

    def test_tune(self):
        cluster = self.write("cluster.yaml", "sparkProperties:\n  enforced:\n    spark.executor.cores: 4\n")
        self.sweep("tune", LOGS / "tiny.lzf", "--target-cluster-info", cluster, "--json")

    def test_compare(self):
        times = self.write("times.csv", "application_id,query,time/milliseconds\na,q1,10\nb,q1,11\n")
        self.sweep("compare", times, "--vs", times, "--html", "compare.html")

    def test_export(self):
        self.sweep("export", LOGS / "tiny.zstd", "-o", "runs.db")

    def test_query(self):
        self.sweep("query", "select median(duration_ms), min(host) from tasks", LOGS / "tiny.zstd", "--json")

    def test_nvtx(self):
        export = nsight(self.tmp / "capture.sqlite", [(5, 1, "a", 1, 9)], [(5, 1, 9, "k", 2, 3, 4)])
        self.sweep("nvtx", "trace", NVTX / "0.nvtx.zst", export, "-o", "trace.json")
