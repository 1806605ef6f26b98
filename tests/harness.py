"""What the log-in, output-out tests share."""

import csv
import functools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

LOGS = Path(__file__).resolve().parent / "logs"
EVERY_TABLE = ["--csv", "--enable-diagnostic-views", "--print-plan-graph", "--print-plans", "--output-sql-ids-aligned"]
# These name the log's path, or a time taken.
ABOUT_THE_RUN = {"application_log_path_mapping.csv", "cluster_information.json", "profile.log"}
SANITIZER_EXIT = {name: "exitcode=99" for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS")}

csv.field_size_limit(1 << 30)


@functools.cache
def text_of(name):
    """The bytes of a recorded log."""
    return subprocess.run(["zstd", "-dc", LOGS / f"{name}.zstd"], capture_output=True, check=True).stdout


def events_of(name):
    return [json.loads(line) for line in text_of(name).splitlines()]


def lines(events, **spelling):
    return "".join(json.dumps(event, **{"separators": (",", ":")} | spelling) + "\n" for event in events).encode()


def zstd(data):
    return subprocess.run(["zstd", "-1c"], input=data, capture_output=True, check=True).stdout


def is_kind(event, kind):
    return event["Event"].endswith(kind)


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


class Folder:
    """What `profile` wrote."""

    def __init__(self, root, done):
        self.root, self.errors = root / "rapids_4_spark_profile", done.stderr
        self.apps = sorted(path for path in self.root.iterdir() if path.is_dir() and path.name != "driver")

    @property
    def path(self):
        (only,) = self.apps
        return only

    @property
    def status(self):
        return read_csv(self.root / "profiling_status.csv")

    def table(self, name):
        path = self.path / f"{name}.csv"
        return read_csv(path) if path.exists() else []

    def cells(self, name, *columns):
        return [tuple(row[column] for column in columns) for row in self.table(name)]

    def text(self, name):
        return (self.path / name).read_text(encoding="utf-8")

    def files(self, app=None):
        paths = (app or self.path).iterdir()
        return {path.name: path.read_bytes() for path in paths if path.name not in ABOUT_THE_RUN}


class Case(unittest.TestCase):
    program = ["SPARKPROF"]

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.tmp = Path(folder.name)

    def write(self, name, data):
        """A file of bytes, text, or events."""
        path = self.tmp / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data if isinstance(data, bytes) else data.encode() if isinstance(data, str) else lines(data))
        return path

    def sparkprof(self, *arguments, status=0, stdin=b"", env=None, **more):
        command = [*self.program[:-1], os.environ[self.program[-1]], *map(str, arguments)]
        env = os.environ | SANITIZER_EXIT | (env or {})
        done = subprocess.run(command, input=stdin, capture_output=True, env=env, cwd=self.tmp, timeout=300, **more)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        self.assertIn(done.returncode, status if isinstance(status, tuple) else (status,), done.stderr)
        return done

    def json(self, command, log, *arguments, **more):
        """A command's --json document, for a path or a list of events."""
        log = self.write("log", log) if isinstance(log, list) else log
        document = json.loads(self.sparkprof(command, log, "--json", *arguments, **more).stdout)
        self.assertEqual(document["schema"], 1)
        return document

    def profile(self, *arguments, **more):
        """Profile paths, or a list of events or bytes as the first argument, with every table on."""
        out = Path(tempfile.mkdtemp(dir=self.tmp, prefix=".out"))
        if isinstance(arguments[0], list | bytes):
            arguments = (self.write(out / "log", arguments[0]), *arguments[1:])
        return Folder(out, self.sparkprof("profile", *EVERY_TABLE, "-o", out, *arguments, **more))

    def assert_same(self, got, expected):
        got, expected = (x if isinstance(x, dict) else x.files() for x in (got, expected))
        self.assertIn("stage_level_all_metrics.csv", expected)
        self.assertEqual([name for name in got.keys() | expected.keys() if got.get(name) != expected.get(name)], [])
