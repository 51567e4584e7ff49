"""Times the jobs of one day in a table of 24 months, beside the same day in a table of its own."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from tools.bench import harness
from tools.bench.harness import CALLLOG, measure, row, timed
from tools.stack.servers import running_stack, unique

DAY = "2018-03-05"


def jobs(scratch: Path, calls: Path, count: int, store: str) -> list[list[str]]:
    whole, alone = (["--store", store, "--table", unique("bench")] for _ in range(2))
    day, day_file = ["--from", DAY, "--to", DAY], scratch / "day.csv"
    rows = [row("replay", count, measure([CALLLOG, "replay", calls, *whole, "--timezone=UTC"]))]
    rows.append(row("replay --check", count, timed([CALLLOG, "replay", calls, "--check", *whole])))
    for command in ("export", "verify"):
        rows.append(row(f"{command}, all", count, timed([CALLLOG, command, *whole])))

    day_file.write_bytes(subprocess.check_output([CALLLOG, "export", *whole, *day]))
    _, *lines = day_file.read_text().splitlines()
    measure([CALLLOG, "replay", day_file, *alone, "--timezone=UTC"])
    for name, *options in (["export"], ["report", "--out", str(scratch / "report.db")], ["verify"]):
        for place, table in (("of all", whole), ("alone", alone)):
            usage = timed([CALLLOG, name, *options, *table, *day], rounds=9)
            rows.append(row(f"{name}, the day {place}", len(lines), usage))

    # In HBase, each purge also waits a second for writers after each change of the rules.
    purge = [CALLLOG, "purge", "--yes", *whole]
    rows.append(row("purge, the day (one run)", len(lines), measure([*purge, *day])))
    numbers = [line.partition(",")[0] for line in lines[:3]]
    usage = harness.median([measure([*purge, "--number", number]) for number in numbers])
    return [*rows, row("purge --number", count, usage)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=2_000_000)
    harness.add_stores_option(parser)
    args = parser.parse_args()
    with running_stack() as stack, tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        calls = harness.generate(scratch / "calls", args.calls, 1, "--from=2017", "--to=2018")
        for name, store in harness.stores(args.stores, stack, scratch).items():
            rows = jobs(scratch, calls, args.calls, store)
            harness.print_table(f"{name}, medians", harness.ROW_HEADER, rows)


if __name__ == "__main__":
    main()
