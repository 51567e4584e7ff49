"""Times the generator, races the shipper against kcat, and follows a large folder."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from confluent_kafka import Consumer, TopicPartition

from tools.bench import harness
from tools.bench.harness import CALLLOG, Usage, measure
from tools.stack.servers import Stack, cpu_seconds, peak_mebibytes, running_stack, unique, wait_for

IDLE_SECONDS = 45

# Those of the shipper, for kcat.
SETTINGS = [
    "enable.idempotence=true",
    "acks=all",
    "compression.type=lz4",
    "socket.nagle.disable=true",
]


def send(stack: Stack, calls: Path, count: int, program: str) -> Usage:
    topic = stack.create_topic(unique("ship"))
    command = [program, "ship", calls, "--brokers", stack.brokers, "--topic", topic]
    command += ["--state", calls.with_name(topic)]
    if program == "kcat":
        command = ["kcat", "-P", "-b", stack.brokers, "-t", topic, "-l", calls]
        command += [f"-X{setting}" for setting in SETTINGS]
    usage = measure(command)
    reader = Consumer({"bootstrap.servers": stack.brokers, "group.id": topic})
    partitions = (TopicPartition(topic, i) for i in range(stack.partitions(topic)))
    if sum(reader.get_watermark_offsets(each)[1] for each in partitions) != count:
        sys.exit(f"{command[0]} sent a wrong number of lines")
    return usage


def race(folder: Path, count: int, programs: list[str]) -> list[list[str]]:
    rows = []
    for mode in ([], ["--realistic"]):
        command = [CALLLOG, "generate", "--count", count, "--subscribers=100000", *mode]
        rows.append(harness.row(" ".join(["generate", *mode]), count, harness.timed(command)))
    calls = harness.generate(folder / unique("calls"), count)
    with running_stack() as stack:
        rounds = [[send(stack, calls, count, program) for program in programs] for _ in range(4)]
    for i, program in enumerate(programs):
        rows.append(harness.row(program, count, harness.median([r[i] for r in rounds[1:]])))
    return rows


def follow_a_folder(folder: Path, count: int) -> list[list[str]]:
    """Stores `count` files of one call each, and then times those that arrive beside them."""
    inbox, state = folder / "inbox", folder / "state"
    store = f"--store={folder / 'store'}"
    inbox.mkdir()

    def deliver(number: int) -> None:
        (inbox / f"cdr_{number:07}.csv").write_text(f"{number + 100},99,2018-03-07 08:10:00,5\n")

    def seconds_until_shown(number: int) -> float:
        query = [CALLLOG, "query", str(number + 100), store, "--output=json"]
        start = time.perf_counter()
        deliver(number)
        wait_for(lambda: b"2018" in subprocess.check_output(query), "the new file's call")
        return time.perf_counter() - start

    for number in range(count):
        deliver(number)
    replay = [CALLLOG, "replay", str(inbox), store, f"--state={state}", "--timezone=UTC"]
    first_run = measure(replay)
    with subprocess.Popen([*replay, "--follow"], stderr=subprocess.DEVNULL) as follower:
        try:
            after_restart = seconds_until_shown(count)
            delays = [seconds_until_shown(count + 1 + i) for i in range(20)]
            before = cpu_seconds(follower.pid)
            time.sleep(IDLE_SECONDS)
            idle = (cpu_seconds(follower.pid) - before) / IDLE_SECONDS
            return [
                ["First run", f"{first_run.seconds:.1f} s"],
                ["From a restart until a new file shows", f"{after_restart:.2f} s"],
                ["Until a new file shows, median of 20", f"{statistics.median(delays):.2f} s"],
                ["The slowest of those", f"{max(delays):.2f} s"],
                ["Open files", str(len(os.listdir(f"/proc/{follower.pid}/fd")))],
                ["State", f"{state.stat().st_size / 1024:.0f} KiB"],
                ["Idle CPU", f"{idle:.1%} of a core"],
                ["Peak memory", f"{peak_mebibytes(follower.pid):.0f} MiB"],
            ]
        finally:
            follower.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, nargs="*", default=[1_000_000, 10_000_000])
    parser.add_argument("--files", type=int, nargs="*", default=[100_000])
    parser.add_argument("--also", nargs="*", default=[], help="other builds of calllog to race")
    options = parser.parse_args()
    for count in options.calls:
        with tempfile.TemporaryDirectory() as folder:
            rows = race(Path(folder), count, ["kcat", CALLLOG, *options.also])
        harness.print_table("Whole processes, medians of 3", harness.ROW_HEADER, rows)
    for count in options.files:
        with tempfile.TemporaryDirectory() as folder:
            rows = follow_a_folder(Path(folder), count)
            harness.print_table(f"A folder of {count:,} files", ["Measure", "Result"], rows)


if __name__ == "__main__":
    main()
