"""`query`, `export` and the trace."""

import gzip
import json
import re
import sqlite3
from collections import defaultdict
from contextlib import closing

from harness import LOGS, Case, events_of, is_kind
from synthetic import application, one_stage_job, task

SAMPLE = LOGS / "sample.zstd"


class Query(Case):
    def rows(self, sql, *logs, **more):
        return json.loads(self.sparkprof("query", sql, *logs, "--json", **more).stdout)["rows"]

    def test_tasks_agree_with_the_events(self):
        infos = [event["Task Info"] for event in events_of("sample") if is_kind(event, "TaskEnd")]
        expected = {"n": len(infos), "ms": sum(info["Finish Time"] - info["Launch Time"] for info in infos)}
        self.assertEqual(self.rows("select count(*) n, sum(duration_ms) ms from TASKS", SAMPLE), [expected])
        self.assertEqual(self.rows("select count(*) n from (select 1 from tasks)", SAMPLE)[0]["n"], len(infos))

    def test_types_nulls_and_quantiles(self):
        log = self.write("log", application(one_stage_job([task(i, 0, ms) for i, ms in enumerate([40, 10, 20, 100])])))
        sql = "select median(duration_ms) m, percentile(duration_ms, 90) p, median(sql_id) none, max(host) h from tasks"
        (row,) = self.rows(sql, log)
        self.assertEqual(row | {"p": round(row["p"], 6)}, {"m": 30.0, "p": 82.0, "none": None, "h": "host-0"})
        self.assertEqual(self.sparkprof("query", "select 1 'a,b', '=x' c", log, "--csv").stdout, '"a,b",c\n1,\'=x\n')
        self.assertIn("|x?y|", self.sparkprof("query", "select 'x' || char(27) || 'y' a", log).stdout)
        self.assertIn("p from 0 to 100", self.sparkprof("query", "select percentile(1, 101)", log, status=1).stderr)

    def test_a_bad_log_does_not_stop_the_query(self):
        self.assertEqual(
            self.rows("select count(*) n from application_information", SAMPLE, "absent", status=1), [{"n": 1}]
        )

    def test_an_error_points_at_its_place(self):
        quoted, pointer = self.sparkprof(
            "query", "select task_id,\n  durration from tasks", "absent", status=2
        ).stderr.splitlines()[1:]
        self.assertEqual(quoted.index("durration"), pointer.index("^"))
        for sql in ("drop table tasks", "select 1; select 2", "attach 'x.db' as x", ""):
            self.sparkprof("query", sql, SAMPLE, status=2)

    def test_the_queries_in_the_docs(self):
        queries = re.findall(r"```sql\n(.*?)```", (LOGS.parents[1] / "docs/sql.md").read_text(), re.S)
        self.assertEqual(len(queries), 10)
        logs = [LOGS / f"{name}.zstd" for name in ("sample", "failures", "tiny")]
        for sql in queries:
            self.assertTrue(self.rows(sql, *logs), sql)

    def test_the_schema_is_sql(self):
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(self.sparkprof("query", "--schema").stdout)
            self.assertEqual(database.execute("select app_id, attempt, executor_cpu_time_ns from tasks").fetchall(), [])


class Export(Case):
    def ask(self, sql, name="runs.db"):
        with closing(sqlite3.connect(self.tmp / name)) as database, database:
            return database.execute(sql).fetchall()

    def test_adds_and_replaces(self):
        def log(attempt, tasks):
            return self.write(
                "log", application(one_stage_job([task(i, 0, 5) for i in range(tasks)]), **{"App Attempt ID": attempt})
            )

        for attempt, tasks in (("1", 5), ("2", 3), ("1", 2)):
            self.sparkprof("export", log(attempt, tasks), "-o", "runs.db")
        self.assertEqual(
            self.ask("select attempt, count(*), typeof(sql_id) from tasks group by 1"), [(1, 2, "null"), (2, 3, "null")]
        )
        self.assertEqual(self.ask("pragma user_version"), [(1,)])

    def test_a_newer_or_foreign_file_is_left_alone(self):
        self.sparkprof("export", LOGS / "tiny.zstd", "-o", "runs.db")
        self.ask("pragma user_version = 2")
        self.ask("create table mine (a)", "other.db")
        self.write("notes.db", "some notes " * 100)
        for name, words in {
            "runs.db": "has format 2",
            "other.db": "did not make",
            "notes.db": "not a database",
        }.items():
            before = (self.tmp / name).read_bytes()
            self.assertIn(words, self.sparkprof("export", SAMPLE, "-o", name, status=1).stderr)
            self.assertEqual((self.tmp / name).read_bytes(), before)

    def test_a_failed_application_leaves_no_rows(self):
        self.sparkprof("export", LOGS / "tiny.zstd", "-o", "runs.db")
        self.ask("create trigger refuse before insert on import_counts begin select raise(abort, 'full'); end")
        self.sparkprof("export", SAMPLE, LOGS / "tiny.zstd", "-o", "runs.db", status=1)
        self.assertEqual(self.ask("select count(*) from tasks"), [(4,)])


class Trace(Case):
    def test_slices_nest_and_counters_stay_within_the_cores(self):
        overlapping = [task(0, 0, 11, metrics={"Executor Deserialize Time": 50}), task(1, 10, 20)]
        for log, tasks, cores in (
            (SAMPLE, 109, 4),
            (self.write("log", application(one_stage_job(overlapping), cores=(1,))), 2, 1),
        ):
            self.sparkprof("timeline", log, "-o", "trace.json.gz")
            events = json.loads(gzip.decompress((self.tmp / "trace.json.gz").read_bytes()))["traceEvents"]
            open_ends = defaultdict(list)
            for event in (event for event in events if event["ph"] == "X"):
                ends = open_ends[event["tid"]]
                while ends and ends[-1] <= event["ts"]:
                    ends.pop()
                self.assertEqual(len(ends), event["cat"] == "phase")
                self.assertLessEqual(event["ts"] + event["dur"], min(ends, default=1e99))
                ends.append(event["ts"] + event["dur"])
            self.assertEqual(sum(event.get("cat") == "task" for event in events), tasks)
            busy = [event["args"]["cores"] for event in events if event["ph"] == "C"]
            self.assertEqual((max(busy), busy[-1]), (cores, 0))
