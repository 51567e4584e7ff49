"""Races calllog and its rivals through one backlog, and checks what each wrote."""

import argparse
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from tests import model
from tools.bench import harness
from tools.bench.harness import CALLLOG, Usage, measure
from tools.stack.servers import RIVAL, Stack, cpu_seconds, running_stack, unique


@dataclass
class Backlog:
    topic: str
    calls: int
    digests: dict[str, dict[str, str]]  # by cells, then by bucket
    numbers: list[str]
    input_options: str = ""
    table_options: str = ""


@dataclass
class Writer:
    name: str
    backlog: Backlog
    rival: str = ""
    chore: str = ""  # makes its table; without one, calllog does
    cells: str = "classic"
    time_view: bool = True
    gzip: bool = False
    embedded: bool = False
    rpc: bool = False
    bulk: bool = False
    examined: bool = False  # see what_is_left
    program: str = CALLLOG
    usages: list[Usage] = field(default_factory=list)
    gateway_cpu: list[float] = field(default_factory=list)
    hbase_cpu: list[float] = field(default_factory=list)
    afterwards: list[str] = field(default_factory=list)

    def rate(self) -> float:
        return self.backlog.calls / harness.median(self.usages).seconds


def make_lines(scratch: Path, calls: int, seed: int) -> list[str]:
    return harness.generate(scratch / unique("calls"), calls, seed).read_text().splitlines()


def make_backlog(stack: Stack, lines: list[str]) -> Backlog:
    topic = stack.create_topic(unique("backlog"))
    stack.produce(topic, lines)
    numbers = [line.partition(",")[0] for line in lines[:500]]
    rows = model.table(lines)
    digests = {
        "classic": harness.digests_of_rows(rows),
        "lean": harness.digests_of_rows(map(model.lean, rows)),
    }
    return Backlog(topic, len(lines), digests, numbers)


def backlog_beyond_the_model(
    stack: Stack, scratch: Path, lines: list[str], input_options: str, table_options: str
) -> Backlog:
    """Every writer must give the table that a replay into the embedded store gives."""
    topic, file = stack.create_topic(unique("backlog")), scratch / "lines"
    stack.produce(topic, lines)
    file.write_text("\n".join(lines) + "\n")
    where = ["--store", str(scratch / unique("reference")), *table_options.split()]
    measure([CALLLOG, "replay", file, *where, "--timezone=UTC", *input_options.split()])
    digests = {"classic": harness.digests_of_table(where, harness.BUCKETS)}
    keys = subprocess.check_output([CALLLOG, "scan", *where, "--limit=20000"], text=True)
    numbers = [key.split("_")[1] for key in keys.splitlines()[::40]]
    return Backlog(topic, len(lines), digests, numbers, input_options, table_options)


def as_asterisk(line: str, rng: random.Random) -> str:
    caller, callee, time, seconds = line.split(",")
    start, ringing, talk = datetime.fromisoformat(time), rng.randrange(30), int(seconds)
    answer = start + timedelta(seconds=ringing)
    return (
        f'"","{caller}","{callee}","from-trunk","""Desk {caller[-3:]}"" <{caller}>",'
        f'"PJSIP/trunk-{rng.getrandbits(24):08x}","PJSIP/{callee}-{rng.getrandbits(24):08x}",'
        f'"Dial","PJSIP/{callee},30","{time}","{answer}","{answer + timedelta(seconds=talk)}",'
        f'{ringing + talk},{talk},"{rng.choice(["ANSWERED"] * 3 + ["NO ANSWER", "BUSY"])}",'
        f'"DOCUMENTATION","{start:%s}.{rng.randrange(10**5)}",""'
    )


def as_dialled_in_germany(line: str, rng: random.Random) -> str:
    """Numbers of mobile networks and of towns, each in three spellings."""
    areas = "171", "160", "176", "1520", "30", "89", "221", "6151", "4131", "711"
    *parties, time, seconds = line.split(",")
    parties = [
        f"{rng.choice(['+49', '0049', '0'])}{areas[int(party[-1])]}{2 + int(party[-2]) % 7}"
        + party[-8:-2]
        for party in parties
    ]
    return ",".join([*parties, time, seconds])


def look_up_millis(where: list[str], numbers: list[str]) -> float:
    times = [measure([CALLLOG, "query", number, *where]).seconds for number in numbers]
    return 1000 * statistics.median(times)


def what_is_left(stack: Stack, writer: Writer, table: str, where: list[str]) -> list[str]:
    """Shows whether a table's settings slow look-ups, or only put work off."""
    look_up_millis(where, writer.backlog.numbers[:100])  # warms the servers' code
    look_up = look_up_millis(where, writer.backlog.numbers[100:150])
    before = cpu_seconds(stack.pid("hbase"))
    disk = int(stack.run_admin_command("compact", table)) / writer.backlog.calls
    harness.wait_until_hbase_rests(stack)
    compaction = cpu_seconds(stack.pid("hbase")) - before
    figures = look_up, writer.hbase_cpu[-1], compaction, disk
    return [writer.name, *(f"{figure:.0f}" for figure in figures)]


def run(stack: Stack, scratch: Path, writer: Writer, last_round: bool) -> None:
    table = unique("bench")
    store = stack.rpc if writer.rpc else stack.store
    store = str(scratch / "store") if writer.embedded else store
    where = ["--store", store, "--table", table, "--cells", writer.cells]
    if writer.chore:
        stack.run_admin_command(writer.chore, table)
    else:
        layout = ["--timezone=UTC", *writer.backlog.table_options.split()]
        layout += [] if writer.time_view else ["--time-view=off"]
        measure([writer.program, "init", *where, *layout])
    if writer.gzip:
        stack.run_admin_command("gzip", table)
    command: list[object] = [RIVAL, writer.rival, writer.backlog.topic, table]
    if not writer.rival:
        how = ["consume", "--group", table, "--exit-at-end"]
        how = ["replay", f"--bulk={scratch}"] if writer.bulk else how
        command = [writer.program, *how, *where, "--timezone=UTC", "--brokers", stack.brokers]
        command += [*writer.backlog.input_options.split(), "--topic", writer.backlog.topic]

    harness.wait_until_hbase_rests(stack)
    gateway, hbase = cpu_seconds(stack.pid("thrift2")), cpu_seconds(stack.pid("hbase"))
    writer.usages.append(measure(command, stack.env | {"TZ": "UTC"}))
    harness.wait_until_hbase_rests(stack)
    writer.gateway_cpu.append(cpu_seconds(stack.pid("thrift2")) - gateway)
    writer.hbase_cpu.append(cpu_seconds(stack.pid("hbase")) - hbase)
    print(writer.name, writer.usages[-1], f"HBase {writer.hbase_cpu[-1]:.0f} s", file=sys.stderr)

    expected = writer.backlog.digests[writer.cells]
    quickest = where if writer.embedded else ["--store", stack.rpc, *where[2:]]
    if harness.digests_of_table(quickest, expected) != expected:
        sys.exit(f"{writer.name} wrote a wrong table")
    if writer.embedded:
        disk = sum(file.stat().st_size for file in Path(store).rglob("*")) / writer.backlog.calls
        writer.afterwards = [writer.name, "", "", "", f"{disk:.0f}"]
        shutil.rmtree(store)
        return
    if last_round and writer.examined:
        writer.afterwards = what_is_left(stack, writer, table, where)
    stack.run_admin_command("drop", table)


def report(race: str, writers: list[Writer], rounds: int) -> None:
    ours, rows = writers[0], []
    for writer in writers:
        usage = harness.median(writer.usages)
        rates = [writer.backlog.calls / each.seconds for each in writer.usages]
        cpus = usage.cpu, statistics.median(writer.gateway_cpu), statistics.median(writer.hbase_cpu)
        rows.append(
            [
                writer.name,
                f"{writer.rate():,.0f} ({min(rates):,.0f} to {max(rates):,.0f})",
                f"{ours.rate() / writer.rate():.2f}",
                *(f"{1e6 * cpu / writer.backlog.calls:.1f}" for cpu in cpus),
                f"{usage.mebibytes:.0f}",
            ]
        )
    harness.print_table(
        f"{race}: {ours.backlog.calls:,} calls, medians of {rounds}; CPU in s a million calls",
        [
            "Writer",
            "Calls/s",
            "The first is x",
            "Client CPU",
            "Gateway CPU",
            "HBase CPU",
            "Peak MiB",
        ],
        rows,
    )
    harness.print_table(
        "After the last round",
        ["Table of", "Look-up, ms", "HBase CPU to write, s", "To compact fully, s", "Bytes a call"],
        [writer.afterwards for writer in writers if writer.afterwards],
    )


def four_fields(stack: Stack, lines: list[str], beside: str | None) -> list[Writer]:
    """The rivals write no time view."""
    full, tenth = make_backlog(stack, lines), make_backlog(stack, lines[::10])
    return [
        Writer("calllog, RPC, no time view", full, time_view=False, rpc=True, examined=True),
        Writer("calllog, RPC", full, rpc=True),
        Writer("calllog, no time view", full, time_view=False),
        *([Writer(beside, full, program=beside)] if beside else []),
        Writer("calllog", full),
        Writer("rival tuned", full, "tuned", "create"),
        Writer("calllog, RPC, the plain table", full, chore="create", rpc=True, examined=True),
        Writer("rival tuned, calllog's table", full, "tuned", time_view=False),
        Writer("calllog, bulk, no time view", full, time_view=False, rpc=True, bulk=True),
        Writer("calllog, bulk", full, rpc=True, bulk=True),
        Writer("rival flink", full, "flink", "create"),
        Writer("rival classic (a tenth of the calls)", tenth, "classic", "create-with-observer"),
        Writer("calllog, lean, no time view", full, cells="lean", time_view=False),
        Writer("calllog, RPC, lean, no time view", full, cells="lean", time_view=False, rpc=True),
        Writer("calllog, RPC, lean", full, cells="lean", rpc=True),
        Writer("rival lean", full, "lean", "create", cells="lean"),
        Writer("calllog, embedded, no time view", full, embedded=True, time_view=False),
        Writer("calllog, embedded", full, embedded=True),
    ]


def further_fields(stack: Stack, scratch: Path, lines: list[str]) -> list[Writer]:
    rng = random.Random(1)
    lines = [as_asterisk(line, rng) for line in lines]
    backlog = backlog_beyond_the_model(stack, scratch, lines, "--format=asterisk", "")
    return [
        Writer("calllog, RPC, no time view", backlog, time_view=False, rpc=True),
        Writer("calllog, RPC", backlog, rpc=True, examined=True),
        Writer("calllog, RPC, GZ", backlog, gzip=True, rpc=True, examined=True),
        Writer("calllog, no time view", backlog, time_view=False),
        Writer("rival tuned", backlog, "asterisk", "create"),
    ]


def country(stack: Stack, scratch: Path, lines: list[str]) -> list[Writer]:
    """Without a country the numbers are stored as they come, which is E.164 here."""
    rng = random.Random(1)
    dialled = [as_dialled_in_germany(line, rng) for line in lines]
    in_e164 = [re.sub(r"(^|,)(0049|0)(?=\d{8})", r"\1+49", line) for line in dialled]
    return [
        Writer("calllog", backlog_beyond_the_model(stack, scratch, in_e164, "", "")),
        Writer(
            "calllog --country DE",
            backlog_beyond_the_model(stack, scratch, dialled, "", "--country=DE"),
        ),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=500_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="", help="a pattern for the writers' names")
    parser.add_argument("--races", nargs="*", default=["four fields", "Asterisk", "country"])
    parser.add_argument("--beside", help="another build of calllog, to race with four fields too")
    args = parser.parse_args()
    if re.search(args.only, "rival flink"):
        subprocess.run([RIVAL, "build-flink"], check=True)
    with running_stack() as stack, tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        warm_up = make_backlog(stack, make_lines(scratch, 200_000, seed=2))
        # Each way of writing runs other code in HBase, which its JVM must compile first.
        ways = [Writer("warm-up", warm_up, "tuned", "create"), Writer("warm-up", warm_up)]
        for writer in [*ways, Writer("warm-up", warm_up, rpc=True)] * 2:
            run(stack, scratch, writer, last_round=False)
        lines = make_lines(scratch, args.calls, seed=1)
        races = {
            "four fields": partial(four_fields, stack, lines, args.beside),
            "Asterisk": partial(further_fields, stack, scratch, lines),
            "country": partial(country, stack, scratch, lines),
        }
        for race in args.races:
            writers = [each for each in races[race]() if re.search(args.only, each.name)]
            for number in range(args.rounds):
                for writer in writers if number % 2 == 0 else reversed(writers):
                    run(stack, scratch, writer, last_round=number == args.rounds - 1)
            if writers:
                report(race, writers, args.rounds)


if __name__ == "__main__":
    main()
