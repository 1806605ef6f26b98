"""Flags, batches of logs, and the output folder."""

import os
import time

from harness import LOGS, Case, read_csv, text_of, zstd
from synthetic import application


class Batches(Case):
    def statuses(self, folder):
        return {row["Event Log"].rsplit("/", 1)[-1]: row["Status"] for row in folder.status}

    def test_one_bad_log_fails_alone(self):
        self.write("logs/good", text_of("tiny"))
        self.write("logs/damaged", zstd(text_of("jdbc"))[:10] + b"\xff" * 99)
        self.write("logs/unstarted", application()[:2])
        self.write("logs/README", "not a log")
        folder = self.profile("logs", "absent", status=1)
        self.assertEqual(
            self.statuses(folder),
            {"absent": "FAILURE", "damaged": "FAILURE", "good": "SUCCESS", "unstarted": "UNKNOWN"},
        )
        self.assertEqual(len(folder.apps), 1)

    def test_attempts(self):
        for name, attempt in {"a": 1, "b": 10, "c": 2, "d": 10}.items():
            self.write(f"logs/{name}", application(**{"App Attempt ID": str(attempt)}))
        self.assertEqual(
            self.statuses(self.profile("logs")), {"a": "SKIPPED", "b": "SUCCESS", "c": "SKIPPED", "d": "SKIPPED"}
        )
        self.assertEqual(self.profile("logs", "--attempt", 2).cells("application_information", "attemptId"), [("2",)])
        self.assertIn("attempt 10", self.sparkprof("logs").stdout)
        self.assertIn("no log holds attempt 3", self.sparkprof("logs", "--attempt", 3, status=1).stderr)

    def test_filters(self):
        now = int(time.time())
        for days, name in enumerate(["etl-a", "etl-b", "sub/ml-c"]):
            path = self.write(f"logs/{name}", application(app_id=name, Timestamp=(now - days * 86400 - 60) * 1000))
            os.utime(path, (now - days, now - days))
        kept = {
            "-m etl": {"etl-a", "etl-b"},
            "-f 1-oldest-filesystem": {"ml-c"},
            "-m etl -f 1-oldest-filesystem": {"etl-b"},
            "-f 2-newest-filesystem": {"etl-a", "etl-b"},
            "-s 30h": {"etl-a", "etl-b"},
            "-s 1m": {"etl-a", "etl-b", "ml-c"},
            "--no-recursion": {"etl-a", "etl-b"},
        }
        for flags, names in kept.items():
            self.assertEqual(set(self.statuses(self.profile("logs", *flags.split()))), names, flags)
        self.assertIn("no log passes", self.profile("logs", "-m", "zzz", status=1).errors)

    def test_an_id_cannot_choose_a_path(self):
        self.assertEqual(self.profile(application(app_id="../../x/y")).path.name, "_._.._x_y")
        both = self.profile(
            self.write("a", application(app_id="a/b")), self.write("b", application(app_id="a:b")), status=1
        )
        self.assertEqual(self.statuses(both), {"a": "SUCCESS", "b": "FAILURE"})


class Outputs(Case):
    def test_a_rerun_removes_its_own_stale_files_only(self):
        log, folder = self.write("log", application()), self.tmp / "rapids_4_spark_profile/app-1"
        self.sparkprof("profile", "--csv", "--generate-timeline", log)
        self.write(folder / "notes.csv", "mine")
        self.sparkprof("profile", log)
        kept = [
            "app_level_recommendation_signals.csv",
            "cluster_information.json",
            "notes.csv",
            "profile.log",
            "spark_rapids_build_info.json",
        ]
        self.assertEqual(sorted(path.name for path in folder.iterdir()), kept)
        self.assertEqual([path.stat().st_mode & 0o777 for path in (folder, folder / "profile.log")], [0o770, 0o660])

    def test_a_failed_write_keeps_the_old_file(self):
        old = self.write("out/timeline.svg", "old")
        self.program = ["prlimit", "--fsize=1000", "SPARKPROF"]
        self.assertIn("File too large", self.sparkprof("timeline", LOGS / "sample.zstd", "-o", old, status=1).stderr)
        self.assertEqual([(path.name, path.read_text()) for path in old.parent.iterdir()], [("timeline.svg", "old")])
        self.assertIn("a file has that name", self.sparkprof("profile", LOGS / "tiny.zstd", "-o", old, status=1).stderr)

    def test_text_tables(self):
        text = self.profile(application(properties={"a": "\u8868\n", "b": "x", "c": "y"}), "-n", 2).text("profile.log")
        rule = "+------------+-------------+\n"
        table = f"{rule}|propertyName|propertyValue|\n{rule}"
        table += f"|a           |\u8868\\n         |\n|b           |x            |\n{rule}"
        self.assertIn(f"\nSpark Properties:\n{table}only showing top 2 rows\n", text)
        self.assertIn("\nFailed Jobs:\nNo Failed Jobs Found!\n", text)

    def test_driver_log(self):
        said = "  !Expression <Hex> hex(id) cannot run on GPU because no GPU version exists\r\n"
        skipped = (
            "!Exec <ProjectExec> cannot run on GPU because not all expressions can be replaced\n<X> cannot run on GPU\n"
        )
        folder = self.profile(
            "--driverlog", self.write("driver.log", said + skipped + "x" * 200_000 + "\n" + said.strip())
        )
        rows = read_csv(folder.root / "driver/unsupported_operators_in_driver_log.csv")
        self.assertEqual(rows, [{"operatorName": "Hex", "count": "2", "reason": "no GPU version exists"}])

    def test_the_wrappers_command_line(self):
        logs = f"{LOGS / 'tiny.zstd'},{LOGS / 'jdbc.zstd'}"
        flags = [
            "-v",
            "--eventlogs",
            logs,
            "--tools_jar",
            "x.jar",
            "--jvm_heap_size=4",
            "--print_plans",
            "-p",
            "emr-t4",
        ]
        done = self.sparkprof("profiling", *flags, env={"RAPIDS_USER_TOOLS_OUTPUT_DIRECTORY": "out"})
        self.assertEqual(done.stderr.count("ignoring"), 1)
        (run,) = (self.tmp / "out").iterdir()
        self.assertRegex(run.name, r"^prof_\d{14}_[0-9a-f]{8}$")
        for name in ("application_information.csv", "planDescriptions.log"):
            self.assertEqual(len(list(run.glob(f"rapids_4_spark_profile/*/{name}"))), 2)

    def test_the_terminal_cannot_be_steered(self):
        screen = self.sparkprof(LOGS / "failures.zstd").stdout
        self.assertIn('=1+1 <b>"odd"</b> & ?[31m', screen)
        self.assertNotIn("\x1b", screen + self.sparkprof("no\x1b[2Jsuch.log", status=1).stderr)

    def test_bad_usage(self):
        log = LOGS / "tiny.zstd"
        cases = {
            ("profile",): "name an event log",
            ("profile", log, "--colour"): "unknown option --colour",
            ("profile", log, "-t", 3): "at least 4",
            ("profile", log, "-o"): "needs a value",
            ("profile", log, "--platform", "mars"): "unknown platform 'mars'",
            ("profile", log, "-f", "newest"): "10-newest-filesystem",
            ("profile", log, "-s", "0d"): "a period",
            ("timeline", log, "-o", "x.png"): ".svg",
            ("porfile", log): "neither a command nor a file",
            (): "usage:",
        }
        for arguments, words in cases.items():
            self.assertIn(words, self.sparkprof(*arguments, status=2).stderr)
        self.assertIn("Examples:", self.sparkprof("timeline", "--help").stdout)
        self.assertRegex(self.sparkprof("--version").stdout, r"^sparkprof \d+\.\d+\.\d+")
