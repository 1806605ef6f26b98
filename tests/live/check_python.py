"""The Python package, as installed from the wheel."""

import html
import re
import subprocess
import sys
import warnings
from pathlib import Path

import fsspec
import sparkprof
from harness import LOGS, Case, text_of


class Package(Case):
    def test_tables_findings_query_and_report(self):
        app = sparkprof.load(LOGS / "sample.zstd")
        tasks, stages = app.tables["tasks"], app.tables["stage_level_aggregated_task_metrics"]
        self.assertEqual((len(tasks), tasks.duration_ms.sum()), (stages.numTasks.sum(), stages.duration_sum.sum()))
        self.assertEqual(
            (str(tasks.sql_id.dtype), app.findings[0].kind, app.findings[0].stage_ids), ("Int64", "skew", [14])
        )
        self.assertEqual({name for name, table in app.tables.items() if "app_id" not in table.columns}, set())
        self.assertEqual(len(app.tables["failed_jobs"]), 0)
        frame = app.query("select 9007199254740993 as n, '=1' as n union all select null, null")
        self.assertEqual((list(frame.columns), frame.iloc[0].tolist()), (["n", "n"], [9007199254740993, "=1"]))
        self.assertEqual(html.unescape(re.search('srcdoc="([^"]*)"', app._repr_html_())[1]), app.report().html)
        self.assertNotEqual(app.report(redact=True).html, app.report().html)
        self.assertIn("recommendations", app.tune())
        self.assertEqual(len(sparkprof.load(LOGS / "nvtx.zstd", nvtx=LOGS / "nvtx-ranges").tables["nvtx_ranges"]), 48)

    def test_errors_and_warnings(self):
        with self.assertRaisesRegex(sparkprof.SparkprofError, "No such file"):
            sparkprof.load(self.tmp / "absent")
        with self.assertRaisesRegex(sparkprof.SparkprofError, "takes one application"):
            sparkprof.load(LOGS)
        with self.assertRaisesRegex(sparkprof.SparkprofError, "no such column: absent"):
            sparkprof.query("select absent from tasks", LOGS / "tiny.zstd")
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            frame = sparkprof.query(
                "select count(*) from application_information", LOGS / "tiny.zstd", self.tmp / "absent"
            )
        self.assertEqual(frame.iloc[0, 0], 1)
        self.assertTrue(any("absent" in str(warning.message) for warning in caught))

    def test_any_file_system_of_fsspec(self):
        text, files = text_of("sample"), fsspec.filesystem("memory")
        middle = text.index(b"\n", len(text) // 2) + 1
        for name, data in {"events_1_a": text[:middle], "events_2_a": text[middle:], "appstatus_a": b""}.items():
            files.pipe(f"/cluster/logs/a & b/{name}", data)
        files.pipe("/cluster/logs/tiny", text_of("tiny"))
        self.assertEqual(
            sparkprof.load("memory://cluster/logs/a & b").diagnosis, sparkprof.load(LOGS / "sample.zstd").diagnosis
        )
        uris = sparkprof.query("select * from application_log_path_mapping", "memory://cluster/logs").iloc[:, -1]
        self.assertEqual(sorted(uris), ["memory://cluster/logs/a & b", "memory://cluster/logs/tiny"])
        with self.assertRaisesRegex(sparkprof.SparkprofError, "no such"):
            sparkprof.load("memory://cluster/absent")

    def test_the_command_goes_through_fsspec(self):
        def command(url):
            return subprocess.run([Path(sys.executable).parent / "sparkprof", url], capture_output=True, text=True)

        self.assertEqual(command(f"local://{LOGS}/sample.zstd").stdout, self.sparkprof(LOGS / "sample.zstd").stdout)
        refused = command("nonesuch://a/b")
        self.assertEqual(refused.returncode, 1)
        self.assertIn("nonesuch", refused.stderr.split("fsspec:")[1])

    def test_the_example_in_the_docs(self):
        (self.tmp / "tests").symlink_to(LOGS.parent)
        (example,) = re.findall(r"```python\n(.*?)```", (LOGS.parent.parent / "docs/python.md").read_text(), re.S)
        said = subprocess.check_output([sys.executable, "-W", "ignore", "-c", example], cwd=self.tmp, text=True)
        self.assertTrue(said.startswith("skew ") and (self.tmp / "report.html").exists())
