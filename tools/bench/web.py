"""Asks `calllog serve` for the years of many numbers, with wrk."""

import argparse
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from tools.bench import harness
from tools.bench.harness import CALLLOG, measure
from tools.stack.servers import fetch, free_port, listening, peak_mebibytes, wait_for

RESULT_HEADER = ["Request", "Result"]
SCRIPT = """
local numbers = {%s}
function request()
  return wrk.format("GET", "/api/number?period=2018&number=" .. numbers[math.random(#numbers)])
end
function done(summary, latency)
  local e = summary.errors
  print(string.format("RESULT %%d %%.1f %%.1f %%d", summary.requests / summary.duration * 1e6,
    latency:percentile(50) / 1000, latency:percentile(99) / 1000,
    e.connect + e.read + e.write + e.status + e.timeout))
end
"""


@contextmanager
def serving(*options: str) -> Iterator[tuple[str, int]]:
    """The address and the process id of `calllog serve`."""
    address = f"127.0.0.1:{(port := free_port())}"
    command = [CALLLOG, "serve", f"--listen={address}", *options]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(lambda: listening(port), "the server")
            yield address, server.pid
        finally:
            server.terminate()


def load(folder: Path, address: str, numbers: list[str], clients: int) -> list[str]:
    (folder / "ask.lua").write_text(SCRIPT % ",".join(f'"{number}"' for number in numbers))
    command = ["wrk", "-t1", f"-c{clients}", "-d15s", f"-s{folder}/ask.lua", f"http://{address}"]
    return subprocess.check_output(command, text=True).partition("RESULT")[2].split()


def seconds_for(address: str, path: str) -> float:
    start = time.perf_counter()
    status, text = fetch(address, path)
    if status != 200:
        raise RuntimeError(f"{path}: {text}")
    return time.perf_counter() - start


def results(times: dict[str, float], pid: int) -> list[list[str]]:
    rows = [[name, f"{seconds:.3f} s"] for name, seconds in times.items()]
    return [*rows, ["Peak memory of serve", f"{peak_mebibytes(pid):.0f} MiB"]]


def call_centre(folder: Path, callers: int) -> list[list[str]]:
    """One number that all others have called, and a report in which they have names."""
    with (folder / "centre").open("w") as calls:
        for i in range(callers):
            print(
                f"4930{i * 7919 % 10**8:08},110,2018-03-{1 + i % 28:02} 10:00:00,{i % 600}",
                file=calls,
            )
    where = ["--store", str(folder / "centre-store")]
    measure([CALLLOG, "replay", folder / "centre", *where, "--cells=lean", "--time-view=off"])
    with sqlite3.connect(folder / "names.db") as report:
        report.execute(
            "CREATE TABLE tb_contacts (id INTEGER PRIMARY KEY, telephone TEXT UNIQUE, name TEXT)"
        )
        names = ((f"49{i:010}", f"Branch {i // 1000} desk {i % 1000}") for i in range(5_000_000))
        report.executemany("INSERT INTO tb_contacts (telephone, name) VALUES (?, ?)", names)
    with serving(*where, f"--report={folder}/names.db") as (address, pid):
        times = {"The first search after the start": seconds_for(address, "/api/search?q=3399")}
        for text in ("4999999", "desk+999+4999", "nobody"):
            times[f"Search for {text}"] = seconds_for(address, f"/api/search?q={text}")
        times["The call centre's totals"] = seconds_for(address, "/api/number?number=110")
        with ThreadPoolExecutor(16) as pool:
            crowd = [pool.submit(seconds_for, address, "/api/number?number=110") for _ in range(16)]
            wait(crowd, return_when=FIRST_COMPLETED)
            times["A usual number beside 16 of those"] = seconds_for(
                address, "/api/number?number=493000007919"
            )
        times["The last of the 16"] = max(each.result() for each in crowd)
        return results(times, pid)


def fill(where: list[str], calls: Path, number: str) -> list[list[str]]:
    """Stores the calls at full speed, and meanwhile looks a number up in both ways."""
    measure([CALLLOG, "init", *where])
    query = [CALLLOG, "query", number, "--from=2018", "--to=2018", *where]
    samples = defaultdict(list)
    with serving(*where) as (address, pid):
        with subprocess.Popen([CALLLOG, "replay", str(calls), *where]) as writer:
            while writer.poll() is None:
                samples["query"].append(measure(query).seconds)
                samples["serve"].append(seconds_for(address, f"/api/number?number={number}"))
        if writer.returncode != 0:
            raise RuntimeError("replay failed")
        times = {f"{way}, median": statistics.median(each) for way, each in samples.items()}
        return results(times | {f"{way}, slowest": max(each) for way, each in samples.items()}, pid)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=10_000_000)
    count, rows = parser.parse_args().calls, []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        calls = harness.generate(folder / "calls", count, 1, "--realistic")
        with calls.open() as lines:
            callers = Counter(line.partition(",")[0] for line in islice(lines, 50_000))
        anyone, busiest = list(callers), [callers.most_common(1)[0][0]]
        where, report = ["--store", str(folder / "store")], str(folder / "report.db")
        harness.print_table("Beside a writer", RESULT_HEADER, fill(where, calls, anyone[-1]))
        measure([CALLLOG, "report", *where, "--out", report])
        with serving(*where, "--report", report, f"--access-log={folder}/access") as (address, pid):
            # The first round finds cold caches.
            for clients in (8, 8, 64, 1):
                numbers = anyone if clients > 1 else busiest
                figures = load(folder, address, numbers, clients)
                who = "the busiest" if numbers is busiest else f"{len(numbers):,} callers"
                rows.append([who, str(clients), *figures, f"{peak_mebibytes(pid):.0f}"])
        title = "2,000,000 callers of one number, and 5,000,000 names"
        harness.print_table(title, RESULT_HEADER, call_centre(folder, 2_000_000))
    header = ["Numbers", "Clients", "Answers/s", "Median ms", "p99 ms", "Errors", "Peak MiB so far"]
    harness.print_table(f"A number's year among {count:,} calls, 15 s each", header, rows)


if __name__ == "__main__":
    main()
