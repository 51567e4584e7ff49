"""What the benchmarks share: running a whole process and reporting on it."""

import argparse
import hashlib
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

from tools.stack.servers import ROOT, Stack, cpu_seconds

CALLLOG = str(ROOT / "build/calllog")
BUCKETS = [f"{bucket:02}" for bucket in range(6)]
STORES = ["embedded", "gateway", "RPC"]
ROW_HEADER = ["Command", "Calls", "Seconds", "Calls/s", "Peak MiB"]


@dataclass
class Usage:
    seconds: float
    cpu: float
    mebibytes: float


def measure(command: Sequence[object], env: Mapping[str, str] | None = None) -> Usage:
    """GNU time does the counting: a child of this process would inherit its peak memory."""
    with tempfile.NamedTemporaryFile("r") as report:
        timed = ["/usr/bin/time", "-o", report.name, "-f", "%U %S %M", *map(str, command)]
        start = time.perf_counter()
        done = subprocess.run(timed, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            raise RuntimeError(f"{command}: {done.stderr[-2000:]!r}")
        user, system, kibibytes = map(float, report.read().split())
    return Usage(seconds, user + system, kibibytes / 1024)


def median(usages: Sequence[Usage]) -> Usage:
    return Usage(
        *(
            statistics.median(values)
            for values in zip(*(vars(u).values() for u in usages), strict=True)
        )
    )


def timed(command: Sequence[object], rounds: int = 3) -> Usage:
    return median([measure(command) for _ in range(rounds)])


def add_stores_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stores", nargs="+", choices=STORES, default=STORES)


def stores(names: Collection[str], stack: Stack, scratch: Path) -> dict[str, str]:
    """The value of --store for each name."""
    values = str(scratch / "store"), stack.store, stack.rpc
    return {name: value for name, value in zip(STORES, values, strict=True) if name in names}


def row(name: str, count: int, usage: Usage) -> list[str]:
    return [
        name,
        f"{count:,}",
        f"{usage.seconds:.3f}",
        f"{count / usage.seconds:,.0f}",
        f"{usage.mebibytes:.0f}",
    ]


def look_up_rows(store: str, calls: Path, where: Sequence[str]) -> list[list[str]]:
    """A year of one number, and of many in one command. The count is that of the numbers."""
    with calls.open() as lines:
        numbers = [line.partition(",")[0] for line in islice(lines, 5000)]
    query = [CALLLOG, "query", "--from=2018", "--to=2018", *where]
    usages = {1: median([measure([*query, number]) for number in numbers[:41]])}
    usages |= {count: measure([*query, *numbers[:count]]) for count in (500, 5000)}
    return [row(f"query, {store}", count, usage) for count, usage in usages.items()]


def generate(path: Path, count: int, seed: int = 1, *options: str) -> Path:
    """Calls of one number for every twenty, unless the options say otherwise."""
    sizes = f"--count={count}", f"--subscribers={max(count // 20, 20)}"
    measure([CALLLOG, "generate", *sizes, "--seed", seed, "--out", path, *options])
    return path


def digests_of_rows(rows: Iterable[str]) -> dict[str, str]:
    """One for each bucket, of rows in key order."""
    return {
        bucket: hashlib.sha256("".join(row + "\n" for row in group).encode()).hexdigest()
        for bucket, group in groupby(rows, lambda row: row[:2])
    }


def digests_of_table(where: Sequence[str], buckets: Collection[str]) -> dict[str, str]:
    def digest(bucket: str) -> str:
        command = [CALLLOG, "scan", *where, "--prefix", bucket]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as scan:
            return subprocess.check_output("sha256sum", stdin=scan.stdout, text=True).split()[0]

    with ThreadPoolExecutor() as pool:
        return dict(zip(buckets, pool.map(digest, buckets), strict=True))


def wait_until_hbase_rests(stack: Stack) -> None:
    """Flushes and compactions go on after a writer has ended."""
    before = -1.0
    while (now := cpu_seconds(stack.pid("hbase"))) - before > 0.1:
        before = now
        time.sleep(1)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n{title}, on {os.cpu_count()} cores\n")
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(cells) + " |", flush=True)
