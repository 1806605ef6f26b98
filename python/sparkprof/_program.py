"""Running the native program."""

import json
import os
import re
import sqlite3
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parent
PROGRAM = PACKAGE / "bin" / "sparkprof"


class SparkprofError(Exception):
    """A log, a query or an output failed. The message is the program's own."""


class SparkprofWarning(UserWarning):
    """Something in a log was skipped or estimated, or one of several logs failed."""


def recorder_path() -> Path:
    """The library to name in NVTX_INJECTION64_PATH."""
    return PACKAGE / "lib" / "libsparkprof_nvtx.so"


def needs_bridge(arguments: Sequence[str]) -> bool:
    """Whether an argument is, or may list, a URL that the program cannot read itself."""
    native = {"file", "http", "https"} | (set() if os.environ.get("SPARKPROF_S3") == "fsspec" else {"s3", "s3a", "s3n"})
    text = " ".join(arguments).lower()
    return ".txt" in text or not native.issuperset(re.findall(r"([a-z][a-z0-9+.-]*)://", text))


@contextmanager
def environment_for(arguments: Sequence[str]) -> Iterator[dict[str, str]]:
    if not needs_bridge(arguments):
        yield dict(os.environ)
        return
    from sparkprof._bridge import serve

    with serve() as socket:
        yield os.environ | {"SPARKPROF_BRIDGE": socket}


def run(*arguments: str) -> tuple[str, list[str]]:
    """Its output and its messages. A log that fails among others is only a message."""
    with environment_for(arguments) as environment:
        done = subprocess.run([PROGRAM, *arguments], env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    messages = [line.removeprefix("sparkprof: ") for line in done.stderr.decode(errors="replace").splitlines()]
    if done.returncode and not (done.returncode == 1 and done.stdout.endswith(b"\n}\n")):
        raise SparkprofError("\n".join(messages) or f"sparkprof ended with status {done.returncode}")
    return done.stdout.decode(), messages


def run_json(command: str, *arguments: str) -> dict[str, Any]:
    document: dict[str, Any] = json.loads(run(command, "--json", *arguments)[0])
    return document


@cache
def schema() -> dict[str, dict[str, str]]:
    """Each table's columns, with their SQL types."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(run("query", "--schema")[0])
        names = [name for (name,) in database.execute("SELECT name FROM sqlite_master")]
        return {name: dict(database.execute("SELECT name, type FROM pragma_table_info(?)", [name])) for name in names}
