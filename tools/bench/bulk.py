"""Bulk loads of growing size from a file, and reading the first table back beside Java's client."""

import argparse
import tempfile
from pathlib import Path

from tools.bench import harness
from tools.bench.harness import CALLLOG, measure, row
from tools.stack.servers import RIVAL, Stack, running_stack, unique


def read_back(stack: Stack, table: str, calls: Path, count: int) -> list[list[str]]:
    by_rpc, by_gateway = (["--store", each, "--table", table] for each in (stack.rpc, stack.store))
    measure([CALLLOG, "replay", "--check", calls, *by_rpc])  # fails unless all is stored
    commands: dict[str, list[object]] = {
        "rival count": [RIVAL, "count", table],
        "export, RPC": [CALLLOG, "export", *by_rpc],
        "export, gateway": [CALLLOG, "export", *by_gateway],
        "verify, RPC": [CALLLOG, "verify", *by_rpc],
    }
    rounds = [{name: measure(each, stack.env) for name, each in commands.items()} for _ in range(3)]
    rows = [row(name, count, harness.median([each[name] for each in rounds])) for name in commands]
    return (
        rows
        + harness.look_up_rows("RPC", calls, by_rpc)
        + harness.look_up_rows("gateway", calls, by_gateway)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, nargs="*", default=[2_000_000, 20_000_000])
    counts, rows = parser.parse_args().calls, []
    with running_stack() as stack, tempfile.TemporaryDirectory() as folder:
        for count in counts:
            table, calls = unique("bulk"), harness.generate(Path(folder, "calls"), count)
            where = ["--store", stack.rpc, "--table", table]
            measure([CALLLOG, "init", *where, "--timezone=UTC", "--time-view=off"])
            harness.wait_until_hbase_rests(stack)
            usage = measure([CALLLOG, "replay", calls, "--bulk", folder, *where])
            rows.append(row("replay --bulk (one run)", count, usage))
            if count == counts[0]:
                harness.wait_until_hbase_rests(stack)
                rows += read_back(stack, table, calls, count)
            stack.run_admin_command("drop", table)
            calls.unlink()
    harness.print_table("Whole processes, medians of 3", harness.ROW_HEADER, rows)


if __name__ == "__main__":
    main()
