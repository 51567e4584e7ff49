"""Times every command on inputs and set-ups that nothing was tuned to, to find the worst."""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from tools.bench import distant, harness
from tools.bench.harness import CALLLOG, measure
from tools.stack.servers import Stack, free_port, running_stack, unique

KEYS = "caller", "callee", "time", "duration"
COMMANDS = "consume", "query", "scan", "export", "verify", "report", "purge"


@dataclass
class Shape:
    name: str
    lines: list[str]
    store: str
    partitions: int = 6
    compression: str = "none"
    consumers: int = 1
    read_too: bool = True


def shapes(stack: Stack, scratch: Path, count: int, store: str) -> Iterator[Shape]:
    def lines(*options: str) -> list[str]:
        return (
            harness.generate(scratch / unique("calls"), count, 1, *options).read_text().splitlines()
        )

    usual = lines()
    base = Shape("random", usual, store)
    yield base
    yield Shape("1,000 calls", usual[:1000], store)
    yield Shape("20 numbers", lines("--subscribers=20"), store)
    yield Shape("5,000,000 numbers", lines("--subscribers=5000000"), store)
    yield Shape("realistic, in time order", lines("--realistic"), store)
    yield Shape("one hot number", ["10086" + line[11:] for line in usual], store)
    if store == stack.store:
        stack.start_gateway("thrift1", "thrift1", port := free_port())
        yield replace(base, name="Thrift1", store=f"hbase://127.0.0.1:{port}")
        far = distant.relay(stack.port("thrift2"), 0.020)
        yield replace(base, name="gateway 20 ms away", store=f"hbase://127.0.0.1:{far}")
    base.read_too = False
    if "://" in store:
        yield replace(base, name="3 consumers", consumers=3)
    as_json = [json.dumps(dict(zip(KEYS, line.split(","), strict=True))) for line in usual]
    yield replace(base, name="JSON", lines=as_json)
    yield replace(base, name="zstd", compression="zstd")
    yield replace(base, name="1 partition", partitions=1)
    yield replace(base, name="48 partitions", partitions=48)


def run(stack: Stack, scratch: Path, shape: Shape) -> list[str]:
    name, in_hbase = stack.create_topic(unique("shape"), shape.partitions), "://" in shape.store
    stack.produce(name, shape.lines, compression_type=shape.compression)
    where = ["--store", shape.store, "--table", name, "--timezone=UTC"]
    measure([CALLLOG, "init", *where, "--store", stack.store if in_hbase else shape.store])
    consume = [
        CALLLOG,
        "consume",
        *where,
        "--brokers",
        stack.brokers,
        "--topic",
        name,
        "--group",
        name,
    ]
    harness.wait_until_hbase_rests(stack)
    start = time.perf_counter()
    with ThreadPoolExecutor() as pool:
        usages = list(pool.map(measure, [[*consume, "--exit-at-end"]] * shape.consumers))
    seconds = [time.perf_counter() - start]
    if shape.read_too:
        query = ["query", shape.lines[0].partition(",")[0]]
        report = ["report", "--out", str(scratch / "report.db")]
        for command in (
            query,
            ["scan"],
            ["export"],
            ["verify"],
            report,
            ["purge", "--before=2018-02", "--yes"],
        ):
            usages.append(measure([CALLLOG, *command, *where]))
            seconds.append(usages[-1].seconds)
    if in_hbase:
        stack.run_admin_command("drop", name)
    times = [f"{each:.2f}" for each in seconds] + [""] * (len(COMMANDS) - len(seconds))
    row = [shape.name, *times, f"{max(usage.mebibytes for usage in usages):.0f}"]
    print(row, file=sys.stderr)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=300_000)
    harness.add_stores_option(parser)
    args = parser.parse_args()
    header = ["Input", *COMMANDS, "Peak MiB"]
    with running_stack() as stack, tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name, store in harness.stores(args.stores, stack, scratch).items():
            inputs = partial(shapes, stack, scratch, args.calls, store)
            run(stack, scratch, next(inputs()))  # warms the servers
            rows = [run(stack, scratch, shape) for shape in inputs()]
            harness.print_table(f"{name}, {args.calls:,} calls; seconds, one run", header, rows)


if __name__ == "__main__":
    main()
