"""Against the History Server of the `pyspark` package."""

import json

from harness import LOGS, Case, text_of
from web_server import CLEAN_ENV

from live import servers, spark


class HistoryServer(Case):
    def test_pages_and_the_root(self):
        local = {name: self.profile(LOGS / f"{name}.zstd") for name in ("sample", "tiny")}
        sample, tiny = (folder.path.name for folder in local.values())
        self.write(f"events/{sample}.zstd", (LOGS / "sample.zstd").read_bytes())
        self.write(f"events/eventlog_v2_{tiny}/events_1_{tiny}", text_of("tiny"))
        self.write(f"events/eventlog_v2_{tiny}/appstatus_{tiny}", "")
        (port,) = servers.free_ports(1)
        root = f"http://127.0.0.1:{port}"
        options = f"-Dspark.history.ui.port={port} -Dspark.history.fs.logDirectory={self.tmp}/events"
        servers.start(
            self,
            [spark.HOME / "bin/spark-class", "org.apache.spark.deploy.history.HistoryServer"],
            lambda: len(json.load(servers.DIRECT.open(f"{root}/api/v1/applications"))) == 2,
            spark.ENV | {"SPARK_HISTORY_OPTS": options},
        )
        for page in (
            f"history/{sample}/jobs/",
            f"history/{sample}/SQL/execution/?id=1",
            f"api/v1/applications/{sample}/logs",
        ):
            self.assert_same(self.profile(f"{root}/{page}", env=CLEAN_ENV), local["sample"])
        both = self.profile(root, f"{root}/history/app-0/jobs/", f"{root}/history/{tiny}", env=CLEAN_ENV, status=1)
        self.assertEqual([row["Status"] for row in both.status], ["SUCCESS", "SUCCESS", "FAILURE"])
        self.assertIn("does not know this application", both.status[2]["Description"])
        for folder in local.values():
            self.assert_same(both.files(both.root / folder.path.name), folder)
