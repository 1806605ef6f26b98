"""What the report file holds. page_checks.py opens it in a browser."""

import base64
import gzip
import re

from harness import LOGS, Case
from synthetic import GPU, application, executor_removed, node, one_stage_job, query, task


def all_text(path):
    page = path.read_text()
    return page + gzip.decompress(base64.b64decode(re.search(r'id="run">([^<]*)', page)[1])).decode()


class Report(Case):
    def test_redact(self):
        failed = task(
            0, 0, 9000, reason={"Reason": "ExceptionFailure", "Full Stack Trace": "java.io.IOException: /PRIVATE"}
        )
        plan = node(
            "Scan parquet PRIVATE.t", desc="Filter name = PRIVATE", metadata={"ReadSchema": "", "Location": "/PRIVATE"}
        )
        build = {
            "Event": "com.nvidia.spark.rapids.SparkRapidsBuildInfoEvent",
            "sparkRapidsBuildInfo": {"user": "PRIVATE"},
        }
        properties = GPU | {"spark.driver.extraJavaOptions": "-Dx=PRIVATE", "spark.a.password": "s3cr3t"}
        work = query(0, 0, 9000, plan, one_stage_job([failed], sql_id=0), "PRIVATE", "PRIVATE")
        log = self.write(
            "log",
            application(
                work,
                build,
                executor_removed(0, 5, "PRIVATE"),
                properties=properties,
                User="PRIVATE",
                **{"App Name": "PRIVATE"},
            ),
        )
        self.sparkprof("report", log, "-o", "whole.html")
        self.sparkprof("report", log, "-o", "redacted.html", "--redact", "--platform", "emr")
        whole, redacted = all_text(self.tmp / "whole.html"), all_text(self.tmp / "redacted.html")
        self.assertNotIn("s3cr3t", whole)
        for word in ("PRIVATE", "host-0", "job.py"):
            self.assertEqual((word in whole, word in redacted), (True, False), word)
        self.assertIn("java.io.IOException", redacted)

    def test_a_folder_of_reports(self):
        folder = self.profile(
            LOGS / "sample.zstd",
            self.write("odd", application(**{"App Name": "<script>"})),
            "absent",
            "--generate-report",
            status=1,
        )
        index = (folder.root / "index.html").read_text()
        self.assertIn("&lt;script&gt;", index)
        self.assertIn("could not be read", index)
        sizes = [(folder.root / target).stat().st_size for target in re.findall(r'<a href="([^"]*)"', index)]
        self.assertTrue(len(sizes) == 2 and max(sizes) < 500_000)
