"""A fleet's output: a folder for each table, holding a Parquet file for each batch of logs.

A batch's status file is written last, and only what has one counts. Files appear whole, under names that a task's
retry shares, so no failure can lose or double a row.
"""

import os
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.fs
import pyarrow.parquet as pq

STATUS = "profiling_status"
STATUS_COLUMNS = dict.fromkeys(("uri", "status", "app_id", "app_name", "description"), "TEXT") | dict.fromkeys(
    ("attempt", "bytes", "modified_epoch_ms"), "INTEGER"
)
EMPTY = "columns"  # a batch with no rows, so that every data set can be read
TYPES = {"INTEGER": pa.int64(), "REAL": pa.float64(), "TEXT": pa.string()}


def to_table(columns: Mapping[str, str], rows: Sequence[Sequence[Any]]) -> pa.Table:
    values = zip(*rows, strict=True) if rows else [()] * len(columns)
    return pa.table(
        {name: pa.array(cells, TYPES[kind]) for (name, kind), cells in zip(columns.items(), values, strict=True)}
    )


class Datasets:
    root: str

    def __init__(self, location: str) -> None:
        uri = location.replace("s3a://", "s3://", 1) if "://" in location else os.path.abspath(location)
        self.system, self.root = (
            pyarrow.fs.FileSystem.from_uri(uri) if "://" in uri else (pyarrow.fs.LocalFileSystem(), uri)
        )

    def path(self, table: str, batch: str) -> str:
        return f"{self.root}/{table}/sparkprof-{batch}.parquet"

    def files(self, table: str) -> list[str]:
        selector = pyarrow.fs.FileSelector(f"{self.root}/{table}", allow_not_found=True)
        return sorted(info.base_name for info in self.system.get_file_info(selector))

    def batches(self, table: str) -> list[str]:
        names = (name for name in self.files(table) if name.startswith("sparkprof-"))
        return [name.removeprefix("sparkprof-").removesuffix(".parquet") for name in names]

    def has(self, table: str, batch: str) -> bool:
        return bool(self.system.get_file_info(self.path(table, batch)).is_file)

    def read(self, table: str, batch: str) -> pa.Table:
        with self.system.open_input_file(self.path(table, batch)) as file:
            return pq.ParquetFile(file).read()

    def write(self, table: str, batch: str, schema: pa.Schema, pieces: Iterable[pa.Table]) -> None:
        temporary = f"{self.root}/{table}/.sparkprof-{uuid.uuid4().hex}"  # readers pass over a leading dot
        with pq.ParquetWriter(temporary, schema, filesystem=self.system, compression="zstd") as writer:
            for piece in pieces:
                writer.write_table(piece)
        self.system.move(temporary, self.path(table, batch))

    def prepare(self, tables: Mapping[str, Mapping[str, str]]) -> None:
        for table, columns in tables.items():
            self.system.create_dir(f"{self.root}/{table}")
            self.write(table, EMPTY, to_table(columns, []).schema, [])

    def sweep(self, tables: Iterable[str]) -> None:
        """Remove what tasks that never finished left behind."""
        kept = {os.path.basename(self.path(STATUS, batch)) for batch in self.batches(STATUS)}
        for table in tables:
            for name in self.files(table):
                if name.startswith((".sparkprof-", "sparkprof-")) and name not in kept:
                    self.system.delete_file(f"{self.root}/{table}/{name}")

    def rows(self, table: str) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each row with its batch."""
        for batch in self.batches(table):
            yield from ((batch, row) for row in self.read(table, batch).to_pylist())

    def remove_rows(self, table: str, batch: str, column: str, values: Iterable[str]) -> None:
        if self.has(table, batch):
            rows = self.read(table, batch)
            kept = rows.filter(pc.invert(pc.is_in(rows[column], pa.array(values, pa.string()))))
            self.write(table, batch, kept.schema, [kept])
