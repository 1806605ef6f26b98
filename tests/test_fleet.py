"""Many applications at once: the summary, and the listing that a fleet run is built on."""

import json

from harness import LOGS, Case
from synthetic import application, one_stage_job, task


def with_gap(app_id, gap_ms, cores):
    """Two full stages of ten seconds, with the driver alone between them."""
    stages = [
        [task(n * 99 + i, start, start + 10_000, stage=n) for i in range(cores)]
        for n, start in enumerate((0, 10_000 + gap_ms))
    ]
    return application(*(one_stage_job(tasks, n) for n, tasks in enumerate(stages)), app_id=app_id, cores=(cores,))


class Fleet(Case):
    def setUp(self):
        super().setUp()
        for app_id, gap_ms, cores in (("small", 60_000, 2), ("large", 30_000, 16), ("healthy", 0, 4)):
            self.write(f"logs/{app_id}", with_gap(app_id, gap_ms, cores))

    def test_waste_is_saved_time_times_cores(self):
        fleet = self.json("diagnose", "logs")
        saved = {name: self.json("diagnose", f"logs/{name}")["findings"][0]["saving_ms"] for name in ("small", "large")}
        expected = [
            ("large", saved["large"] * 16, "driver_gap"),
            ("small", saved["small"] * 2, "driver_gap"),
            ("healthy", 0, None),
        ]
        self.assertEqual(
            [(app["app_id"], app["wasted_core_ms"], app["main_cause"]) for app in fleet["applications"]], expected
        )
        (cause,) = fleet["causes"]
        self.assertEqual((cause["applications"], cause["wasted_core_ms"]), (2, fleet["wasted_core_ms"]))
        self.assertEqual(fleet["core_ms"], 80_010 * 2 + 50_010 * 16 + 20_010 * 4)

    def test_a_database_gives_the_same_summary_and_a_bad_log_fails_alone(self):
        self.sparkprof("export", "logs", "--tables", "waste", "-o", "runs.db")
        self.write("logs/cut", (LOGS / "tiny.zstd").read_bytes()[:20])
        done = self.sparkprof("logs", status=1)
        self.assertIn("3 applications", done.stdout)
        self.assertIn("logs/cut", done.stderr)
        self.assertEqual(self.sparkprof("runs.db").stdout, done.stdout)

    def test_list_and_only(self):
        self.write("logs/README", "no log")
        self.assertEqual(len(self.json("list", "logs", "--quick")["logs"]), 4)
        logs = self.json("list", "logs")["logs"]
        self.assertEqual([log["app_id"] for log in logs], ["healthy", "large", "small"])
        only = self.write("only", f"{logs[1]['uri']}\n{logs[1]['uri'].replace('large', 'README')}\n")
        done = self.sparkprof("export", "logs", "--only", only, "--json", "-o", "runs.db")
        self.assertEqual(
            [(row["app_id"], row["status"]) for row in json.loads(done.stdout)["logs"]], [("large", "SUCCESS")]
        )
