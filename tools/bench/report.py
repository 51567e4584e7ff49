"""Races `calllog report` against the sqlite3 shell and DuckDB, which start from exported CSV."""

import argparse
import math
import re
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import duckdb

from tools.bench import harness
from tools.bench.harness import CALLLOG, measure
from tools.stack.servers import ROOT

RIVALS, BUILT_IN = ROOT / "tools/bench/rivals", ROOT / "report/built_in"
AS_OF = "2018-12-31"
SETTINGS = {
    "as_of": f"'{AS_OF}'",
    "last7_from": "'2018-12-24'",
    "target_seconds": "5",
    "session_gap_seconds": "1800",
    "effective_seconds": "5",
    "top_callers": "100",
    "closest_peers": "10",
}
THURSDAY = "day, '-3 days', 'weekday 4'"
ISO_WEEK = f"printf('%s-W%02d', strftime('%Y', {THURSDAY}), (strftime('%j', {THURSDAY}) + 6) / 7)"
CHECKS = [
    "count(*), sum(call_sum), sum(call_duration_sum) FROM tb_call",
    "count(*), sum(call_count * intimacy_rank), sum(call_duration_count) FROM tb_intimacy",
    "count(max_day), sum(previous_effective_seconds), sum(max_day_seconds) FROM portrait",
    "sum(last7_seconds), sum(last7_days), sum(total_seconds) FROM portrait",
    "count(*), sum(effective_seconds), sum(average_effective_seconds) FROM portrait_week",
    "count(*), sum(effective_seconds), sum(average_effective_seconds) FROM portrait_month",
    "sum(caller_rank * seconds) FROM top_callers",
    "count(*), sum(steps * subscribers), sum(subscribers) FROM session_steps",
]


def shell_script() -> str:
    """The shell gets the built-in report's own tuned SQL, with plain SQL for our functions."""
    steps = "dimensions", "totals", "periods", "portrait", "intimacy", "callers"
    sql = "".join((BUILT_IN / f"{step}.sql").read_text() for step in steps)
    sql = sql.replace("iso_week(day)", ISO_WEEK)
    sql = re.sub(r":([a-z_7]+)", lambda match: SETTINGS[match[1]], sql)
    return (RIVALS / "sqlite_load.sql").read_text() + sql


def checksums(database: Any) -> list[float]:
    return [value for check in CHECKS for value in database.execute("SELECT " + check).fetchone()]


def race(count: int, options: list[str]) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        where = ["--store", str(folder / "store")]
        measure([CALLLOG, "replay", harness.generate(folder / "made", count, 1, *options), *where])
        with (folder / "calls.csv").open("w") as exported:
            subprocess.run([CALLLOG, "export", *where], stdout=exported, check=True)
        (folder / "shell.sql").write_text(shell_script())
        duck = (RIVALS / "duckdb_report.sql").read_text()
        duck = duck.replace(":as_of", SETTINGS["as_of"])
        commands: dict[str, list[object]] = {
            "calllog report": [CALLLOG, "report", *where, "--as-of", AS_OF, "--out=ours"],
            "sqlite3 shell": ["sqlite3", "-bail", "shell", ".read shell.sql"],
            "DuckDB": [
                sys.executable,
                "-c",
                f"import duckdb; duckdb.connect('duck').execute({duck!r})",
            ],
        }
        rows = [
            harness.row(" ".join([name, *options]), count, measure(["env", "-C", folder, *command]))
            for name, command in commands.items()
        ]
        ours = checksums(sqlite3.connect(folder / "ours"))
        for rival in (sqlite3.connect(folder / "shell"), duckdb.connect(folder / "duck")):
            if not all(map(math.isclose, ours, checksums(rival), strict=True)):
                sys.exit(f"the tables differ: {ours} and {checksums(rival)}")
        return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, nargs="*", default=[2_000_000, 10_000_000])
    counts = parser.parse_args().calls
    rows = [row for count in counts for row in race(count, ["--realistic"])]
    harness.print_table("Whole processes, one run", harness.ROW_HEADER, rows)


if __name__ == "__main__":
    main()
