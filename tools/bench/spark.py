"""Runs the built-in report on both engines, compares the tables, and lists Spark's stages."""

import argparse
import json
import os
import sqlite3
import sys
import tempfile
from pathlib import Path

import duckdb

from tools.bench import harness
from tools.bench.harness import CALLLOG, measure
from tools.stack.spark_cluster import running_spark


def make_calls(folder: Path, count: int) -> Path:
    """One number makes a third of them."""
    calls = folder / "calls"
    with (
        harness.generate(folder / "even", count, 1, "--realistic").open() as even,
        calls.open("w") as skewed,
    ):
        for i, line in enumerate(even):
            skewed.write(line if i % 3 else "110" + line[line.index(",") :])
    return calls


def digest(rows: sqlite3.Cursor | duckdb.DuckDBPyConnection) -> tuple[int, int]:
    """The order of the rows does not matter."""
    count = total = 0
    while some := rows.fetchmany(100_000):
        count, total = count + len(some), total + sum(map(hash, some))
    return count, total


def compare(report: Path, warehouse: Path) -> int:
    rows = 0
    for table in warehouse.iterdir():
        ours = digest(sqlite3.connect(report).execute(f"SELECT * FROM {table.name}"))
        if ours != digest(duckdb.execute("FROM read_parquet(?)", [f"{table}/*.parquet"])):
            sys.exit(f"the engines differ in {table.name}")
        rows += ours[0]
    return rows


def stages(events: Path) -> list[list[str]]:
    """Those that read a million rows or more."""
    tasks: dict[int, list[tuple[int, int]]] = {}
    for line in events.read_text().splitlines():
        if (event := json.loads(line))["Event"] == "SparkListenerTaskEnd" and (
            metrics := event.get("Task Metrics")
        ):
            rows = metrics["Input Metrics"]["Records Read"]
            rows += metrics["Shuffle Read Metrics"]["Total Records Read"]
            tasks.setdefault(event["Stage ID"], []).append((rows, metrics["Executor Run Time"]))
    found = []
    for stage, each in sorted(tasks.items()):
        counts, millis = zip(*each, strict=True)
        if sum(counts) >= 1_000_000:
            figures = stage, len(each), sum(counts), max(counts), sum(millis) // 1000
            found.append([f"{figure:,}" for figure in figures])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=10_000_000)
    parser.add_argument("--cores", type=int, nargs="*", default=[2, 1])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, running_spark() as spark:
        folder = Path(name)
        where = ["--store", str(folder / "store")]
        measure(
            [
                CALLLOG,
                "replay",
                make_calls(folder, args.calls),
                *where,
                "--cells=lean",
                "--time-view=off",
            ]
        )
        measure([CALLLOG, "export", *where, "--out", folder / "days"])
        report = [CALLLOG, "report", *where, "--as-of=2018-12-31", "--out"]
        rows = [harness.row("SQLite", args.calls, measure([*report, folder / "sqlite.db"]))]
        env = os.environ | spark.env | {"PATH": f"{spark.home}/bin:{os.environ['PATH']}"}
        for cores in args.cores:
            (events := folder / f"events{cores}").mkdir()
            logging = {
                "enabled": "true",
                "dir": events,
                "compress": "false",
                "rolling.enabled": "false",
            }
            arguments = [
                f"--master={spark.url}",
                f"--total-executor-cores={cores}",
                "--conf=spark.sql.shuffle.partitions=16",
            ]
            arguments += [f"--conf=spark.eventLog.{key}={value}" for key, value in logging.items()]
            options = [
                "--engine=spark",
                f"--warehouse={folder}/tables",
                f"--day-folders={folder}/days",
            ]
            options += [f"--spark-arg={each}" for each in arguments]
            usage = measure([*report, folder / "spark.db", *options], env)
            rows.append(harness.row(f"Spark, {cores} of its cores", args.calls, usage))
            print(rows[-1], file=sys.stderr)
        harness.print_table(
            "Whole processes, one run; Spark's memory is the driver's", harness.ROW_HEADER, rows
        )
        header = ["Stage", "Tasks", "Rows read", "By its largest task", "Seconds of all tasks"]
        harness.print_table(
            "Spark's large stages", header, stages(next(folder.glob(f"events{args.cores[0]}/app*")))
        )
        print(f"\nAll {compare(folder / 'sqlite.db', folder / 'tables'):,} rows are equal.")


if __name__ == "__main__":
    main()
