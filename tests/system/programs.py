"""Running calllog as a user does, and watching it from outside."""

import csv
import io
import json
import os
import re
import signal
import sqlite3
import subprocess
import threading
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import confluent_kafka
from confluent_kafka import KafkaException, TopicPartition

from tests import model
from tools.stack.servers import (
    CACHE,
    ROOT,
    TIED_TO_US,
    fetch,
    free_port,
    peak_mebibytes,
    unique,
    wait_for,
)

BUILDS = {"release": ROOT / "build", "asan": ROOT / "build/asan", "tsan": ROOT / "build/tsan"}

# A group notices a dead member in four seconds, and would expel one that went six without polling.
QUICK_GROUP = [
    "-Xsession.timeout.ms=4000",
    "-Xheartbeat.interval.ms=200",
    "-Xmax.poll.interval.ms=6000",
]


def companion_rows(stack, table):
    """Its time rows, as the Java client sees them."""
    rows = [
        row
        for row in stack.run_admin_command("dump", table + ".companion").splitlines()
        if row < "~"
    ]
    # The bare cell may stay beside those of fuller records, and means nothing there.
    return [row.removesuffix("\tt:-=") if "#" in row else row for row in rows]


def run_contract_suite(store, admin_store, table, certificate="", skip="", env=None):
    settings = (env or {}) | {
        "CONTRACT_STORE": store,
        "CONTRACT_ADMIN_STORE": admin_store,
        "CONTRACT_TABLE": table,
        "CONTRACT_CA_FILE": certificate,
    }
    command = [
        BUILDS["release"] / "hbase_client_test",
        f"--gtest_filter=TableContract.*/Real-{skip}",
    ]
    done = subprocess.run(command, env=settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:]
    assert "[       OK ] TableContract" in done.stdout


def assert_same(found, expected):
    """For lists that are too long for pytest to show how they differ."""
    if found != expected:
        extra, missing = sorted({*found} - {*expected}), sorted({*expected} - {*found})
        raise AssertionError(f"{len(found)} for {len(expected)}: {extra[:3]=}, {missing[:3]=}")


class Calllog:
    """The program, in a folder of its own."""

    def __init__(self, folder, variant="release"):
        """`variant` is a key of BUILDS, or "librdkafka-2.8" for the release build on that."""
        self.folder = folder
        self.binary = BUILDS.get(variant, BUILDS["release"]) / "calllog"
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("CALLLOG_")}
        self.env |= {"TZ": "UTC", "PATH": f"{self.binary.parent}:{os.environ['PATH']}"}
        if variant not in BUILDS:
            self.env["LD_PRELOAD"] = str((CACHE / variant / "librdkafka.so").resolve(strict=True))
        self.started = []

    def __call__(self, *args, status=0, stdin=None, env=None):
        done = subprocess.run(
            [self.binary, *map(str, args)],
            cwd=self.folder,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == status, done.stderr
        return done

    def scan(self, *where):
        return self("scan", *where).stdout.splitlines()

    def exported(self, *options):
        """Sorted pairs of a call and its further fields, like those of model.distinct."""
        _, *rows = csv.reader(io.StringIO(self("export", *options).stdout))
        return sorted((",".join(row[:4]), "".join(row[4:])) for row in rows)

    def by_time(self, *where):
        """What the time rows hold, since the export of a period reads no others."""
        return self.exported("--from=1900", *where)

    def has_time_view(self, *where):
        return "by their time rows" in self("verify", "--to=1900", *where).stderr

    def faults(self, *options):
        """What a `verify` that finds any counts."""
        found = json.loads(self("verify", "--output=json", *options, status=3).stdout)
        return {name: count for name, count in found["faults"].items() if count}

    def assert_holds(self, lines, *where, zone="UTC"):
        """All three views have these records and no others."""
        assert_same(self.scan(*where), model.table(lines, zone))
        assert_same(self.by_time(*where), model.distinct(lines))

    def write(self, name, lines):
        (self.folder / name).write_text("".join(line + "\n" for line in lines))
        return name

    def store(self, lines, *options):
        if lines:
            self("replay", "-", "--any-party", *options, stdin="\n".join(lines))
        else:
            self("init", *options)

    def report(self):
        return sqlite3.connect(self.folder / "report.db")

    def select(self, query):
        return self.report().execute(query).fetchall()

    def serve(self, *options):
        server = self.start("serve", *options, kind=WebServer)
        server.until_logged("serving")
        return server

    def letters(self, name="calllog-rejected.jsonl"):
        return [json.loads(line) for line in (self.folder / name).read_text().splitlines()]

    def start(self, *args, kind=None, **settings):
        self.started.append((kind or Running)(self, args, **settings))
        return self.started[-1]

    def kill_on_a_full_disk(self, *args, file_bytes):
        """Runs a command until one of its files reaches that size."""
        running = self.start(*args, wrapper=["prlimit", f"--fsize={file_bytes}"])
        running.until_logged("File too large")
        running.kill()

    def kill_all(self):
        for running in self.started:
            running.kill()
            print(running.log[-3000:])
        for running in self.started:
            assert not re.search(r"Sanitizer|runtime error", running.log), running.log


class Running:
    def __init__(self, calllog, args, wrapper=()):
        self.log = ""
        self.process = subprocess.Popen(
            [*TIED_TO_US, *wrapper, calllog.binary, *map(str, args)],
            cwd=calllog.folder,
            env=calllog.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.reader = threading.Thread(target=self._read_log)
        self.reader.start()

    def _read_log(self):
        for line in self.process.stderr:
            self.log += line

    def until(self, condition, what, **limit):
        def met():
            assert self.process.poll() is None, self.log
            return condition()

        return wait_for(met, what, **limit)

    def until_logged(self, text, times=1, **limit):
        self.until(lambda: self.log.count(text) >= times, f"'{text}' in the log", **limit)

    def wait(self, status=0):
        self.process.wait(120)
        self.reader.join()
        assert self.process.returncode == status, self.log

    def stop(self, status=0, by=signal.SIGTERM):
        self.process.send_signal(by)
        self.wait(status)

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.reader.join()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)
        stat = Path(f"/proc/{self.process.pid}/stat")
        wait_for(lambda: ") T " in stat.read_text(), "the process to stand still")

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def peak_mebibytes(self):
        return peak_mebibytes(self.process.pid)


class Listening(Running):
    def __init__(self, calllog, args):
        self.address = f"127.0.0.1:{free_port()}"
        super().__init__(calllog, [*args, self.option, self.address])

    def get(self, path, headers=None):
        return fetch(self.address, path, headers)


class WebServer(Listening):
    option = "--listen"

    def ask(self, path, status=200):
        answered, text = self.get("/api/" + path)
        assert answered == status, text
        return json.loads(text)


class Consumer(Listening):
    option = "--metrics-listen"

    def metric(self, name):
        """The sum of the series that begin so."""
        lines = self.get("/metrics")[1].splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith("calllog_" + name))

    def until_ready(self):
        self.until(lambda: self.get("/readyz")[0] == 200, "readiness")
        return self

    def until_unready(self, cause):
        def unready():
            status, text = self.get("/readyz")
            return status == 503 and cause in text

        self.until(unready, f"'{cause}' in /readyz")

    def until_read(self, count):
        self.until(lambda: self.metric("records_total") >= count, f"{count} records read")

    def until_stored(self, count):
        self.until(lambda: self.metric("calls_total") >= count, f"{count} calls stored")


class Job:
    """A topic, a group and a table that share a fresh name, and all that was sent to the topic."""

    def __init__(self, stack, calllog, store=None, partitions=6):
        self.stack = stack
        self.calllog = calllog
        self.name = stack.create_topic(unique("job"), partitions)
        self.store = store or stack.store
        self.where = ["--store", self.store, "--table", self.name]
        self.kafka = ["--brokers", stack.brokers, "--topic", self.name]
        self.calls = []
        self.records = 0

    def send(self, count, make=model.calls, **settings):
        lines = make(count, seed=self.records)
        self.calls += lines
        self.send_raw(lines, **settings)
        return lines

    def send_raw(self, records, **settings):
        self.records += len(records)
        self.stack.produce(self.name, records, **settings)

    def arguments(self, *more, store=None):
        table = ["--store", store or self.store, "--table", self.name, "--timezone=UTC"]
        return ["consume", *table, *self.kafka, "--group", self.name, *QUICK_GROUP, *more]

    def start(self, *more, store=None):
        return self.calllog.start(*self.arguments(*more, store=store), kind=Consumer)

    def drain(self, *more, store=None, status=0):
        return self.calllog(*self.arguments("--exit-at-end", *more, store=store), status=status)

    @cached_property
    def _onlooker(self):
        """It never joins the group. An admin client would crash on the answer NOT_COORDINATOR."""
        settings = {"bootstrap.servers": self.stack.brokers, "group.id": self.name, "log_level": 0}
        return confluent_kafka.Consumer(settings | {"enable.auto.commit": False})

    def offsets(self):
        def answer():
            # A broker that has just started is still loading its groups.
            with suppress(KafkaException):
                numbers = range(self.stack.partitions(self.name))
                asked = [TopicPartition(self.name, number) for number in numbers]
                return asked and self._onlooker.committed(asked, timeout=10)

        found = wait_for(answer, "the group's coordinator")
        return {each.partition: each.offset for each in found if each.offset >= 0}

    def committed(self):
        return sum(self.offsets().values())

    def members(self):
        group = self.stack.admin.describe_consumer_groups([self.name])[self.name].result()
        return group.members if group.state.name == "STABLE" else []

    def until_shared_by(self, count):
        """Until so many members have all the partitions between them."""

        def settled():
            shares = [len(member.assignment.topic_partitions) for member in self.members()]
            whole = sum(shares) == self.stack.partitions(self.name)
            return whole and len(shares) == count and all(shares)

        wait_for(settled, f"a group of {count}")

    def until_committed(self):
        wait_for(lambda: self.committed() == self.records, "all offsets to be committed")

    def assert_table_is_right(self):
        self.calllog.assert_holds(self.calls, *self.where)

    def finish(self, *consumers):
        """Once all is committed, the table must be right with no further help."""
        self.until_committed()
        self.assert_table_is_right()
        for consumer in consumers:
            consumer.stop()
