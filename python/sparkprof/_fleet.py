"""The steps of a fleet run. They know nothing of Spark, which only spreads identify() and export() about."""

import heapq
import math
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from typing import Any

from sparkprof._datasets import STATUS, STATUS_COLUMNS, Datasets, to_table
from sparkprof._program import run, run_json, schema

Log = dict[str, Any]  # as `sparkprof list --json` gives it
BATCH_LOGS, BATCH_BYTES, ROWS_AT_A_TIME = 200, 256 << 20, 100_000
FIXED_COST_BYTES = 100_000  # a log costs about as much before its first byte


def for_logs(command: str, logs: Sequence[Log], *options: str) -> list[Log]:
    """Runs a command on exactly these logs, though their paths may hold others too."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as only:
        only.write("\n".join(log["uri"] for log in logs))
        only.flush()
        paths = sorted({log["path"] for log in logs})
        rows: list[Log] = run_json(command, "--num-threads=1", "--only", only.name, *options, "--", *paths)["logs"]
        return rows


def identify(logs: Sequence[Log]) -> list[Log]:
    """The logs with their applications, less the files that are no logs."""
    app_ids = {row["uri"]: row["app_id"] for row in for_logs("list", logs)}
    return [log | {"app_id": app_ids[log["uri"]]} for log in logs if log["uri"] in app_ids]


def balance(groups: Iterable[list[Log]], cores: int) -> list[list[Log]]:
    """Largest first, each into the lightest batch. A group stays together."""
    weighed = [(sum(log["bytes"] + FIXED_COST_BYTES for log in group), group) for group in groups]
    total = sum(weight for weight, _ in weighed)
    count = min(len(weighed), max(2 * cores, math.ceil(total / BATCH_BYTES), math.ceil(2 * len(weighed) / BATCH_LOGS)))
    batches: list[list[Log]] = [[] for _ in range(count)]
    lightest = [(0, index) for index in range(count)]
    for weight, group in sorted(weighed, key=lambda pair: -pair[0]):
        load, index = heapq.heappop(lightest)
        batches[index] += group
        if len(batches[index]) < BATCH_LOGS or not lightest:
            heapq.heappush(lightest, (load + weight, index))
    return batches


def by_application(logs: Iterable[Log]) -> list[list[Log]]:
    """Attempts and copies must meet in one batch, where the program chooses among them."""
    groups = defaultdict(list)
    for log in logs:
        groups[log["app_id"] or log["uri"]].append(log)
    return list(groups.values())


def is_done(log: Log, status: Log | None) -> bool:
    if status is None or status["status"] not in ("SUCCESS", "SKIPPED"):
        return False
    return all(log[key] == status[key] for key in ("bytes", "modified_epoch_ms"))


def forget(output: Datasets, statuses: Iterable[tuple[str, Log]]) -> None:
    """Takes logs out of earlier batches. The status goes last, so a run that dies here leaves them to be done."""
    batches = defaultdict(list)
    for batch, status in statuses:
        batches[batch].append(status)
    for batch, rows in batches.items():
        app_ids = [row["app_id"] for row in rows if row["status"] == "SUCCESS"]
        for table in schema() if app_ids else ():
            output.remove_rows(table, batch, "app_id", app_ids)
        output.remove_rows(STATUS, batch, "uri", [row["uri"] for row in rows])


def export(logs: Sequence[Log], tables: Sequence[str], location: str, batch: str) -> None:
    output = Datasets(location)
    with tempfile.TemporaryDirectory() as folder:
        statuses = for_logs("export", logs, "--tables", ",".join(tables), "-o", f"{folder}/batch.db")
        with closing(sqlite3.connect(f"{folder}/batch.db")) as database:
            for table in tables:
                copy_table(database, table, output, batch)
    listed = {log["uri"]: log for log in logs}
    rows = [
        listed.get(row["uri"], {}) | {key: value for key, value in row.items() if value is not None} for row in statuses
    ]
    status = to_table(STATUS_COLUMNS, [[row.get(column) for column in STATUS_COLUMNS] for row in rows])
    output.write(STATUS, batch, status.schema, [status])


def copy_table(database: sqlite3.Connection, table: str, output: Datasets, batch: str) -> None:
    if database.execute(f"SELECT 1 FROM {table}").fetchone():
        columns, cursor = schema()[table], database.execute(f"SELECT * FROM {table}")
        pieces = (to_table(columns, rows) for rows in iter(lambda: cursor.fetchmany(ROWS_AT_A_TIME), []))
        output.write(table, batch, to_table(columns, []).schema, pieces)


def summary(output: Datasets, *options: str) -> str:
    """The program's own summary, from the `waste` table."""
    columns: Mapping[str, str] = schema()["waste"]
    with tempfile.TemporaryDirectory() as folder:
        with closing(sqlite3.connect(f"{folder}/fleet.db")) as database, database:
            database.execute(f"CREATE TABLE waste ({', '.join(columns)})")
            insert = f"INSERT INTO waste VALUES ({', '.join(f':{name}' for name in columns)})"
            database.executemany(insert, (row for _, row in output.rows("waste")))
        return run("diagnose", *options, f"{folder}/fleet.db")[0]
