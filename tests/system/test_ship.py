import csv
import gzip
import json
import lzma
import shutil
import subprocess
from collections import Counter

import pytest

from tests import model
from tests.system.test_follow import accounts
from tools.stack.servers import unique, wait_for


class Log:
    """A log file, its topic, and all that was written to it."""

    def __init__(self, stack, calllog):
        self.stack, self.calllog, self.topic = stack, calllog, unique("ship")
        self.path = calllog.folder / "calls.csv"
        self.command = ["ship", "calls.csv", "--brokers", stack.brokers, "--topic", self.topic]
        self.lines = []

    def append(self, text, name="calls.csv"):
        with self.path.with_name(name).open("a", newline="") as file:
            file.write(text)

    def add(self, count=50, name="calls.csv"):
        lines = model.calls(count, seed=len(self.lines))
        self.lines += lines
        self.append("".join(line + "\n" for line in lines), name)

    def move(self, old, new):
        self.path.with_name(old).rename(self.path.with_name(new))

    def follow(self):
        return self.calllog.start(*self.command, "--follow")

    def shipped(self):
        return self.stack.records(self.topic) if self.stack.partitions(self.topic) else []

    def until_each_shipped_once(self):
        wait_for(lambda: len(self.shipped()) >= len(self.lines), "all lines in Kafka")
        assert Counter(self.shipped()) == Counter(self.lines)

    def until_saved(self):
        def saved():
            state = json.loads((self.calllog.folder / "calllog-ship.json").read_text())
            files = state["topics"][self.topic][str(self.path)]["files"]
            return sum(file.get("lines", 0) for file in files) >= len(self.lines)

        self.until_each_shipped_once()
        wait_for(saved, "the saved position")


@pytest.fixture
def log(stack, calllog):
    return Log(stack, calllog)


@pytest.mark.sanitized
@pytest.mark.kafka_client
def test_following_through_late_creation_renames_and_truncation(log):
    shipper = log.follow()
    shipper.until_logged("waiting for calls.csv")
    log.add()
    log.until_saved()

    log.move("calls.csv", "calls.csv.1")
    log.add()
    log.until_saved()
    log.add(name="calls.csv.1")  # its writer has not been told yet
    log.until_saved()

    line = model.calls(1, seed=-1)[0]
    log.append(line[:-2])
    log.add(name="calls.csv.1")
    log.until_saved()
    log.append(line[-2:] + "\n")
    log.lines.append(line)
    log.until_saved()

    shipper.freeze()
    log.add()
    shutil.copy(log.path, log.path.with_name("saved"))
    log.path.write_text("")
    log.add(300)  # longer than before, so that its size gives nothing away
    shipper.thaw()
    log.until_saved()
    shipper.stop()
    assert "copied and truncated" in shipper.log


def test_after_a_kill_it_finds_files_that_were_rotated_meanwhile(log):
    log.append("not ours\n", "calls.csv.9")
    log.append("not ours\n", "calls-other.csv")
    log.add()
    shipper = log.follow()
    log.until_saved()
    shipper.kill()
    log.add()
    log.move("calls.csv", "any name")
    log.add()
    log.move("calls.csv", "calls.2018-03-01.csv")
    log.add()
    log.append("not ours\n", "calls-other.csv")
    for _ in range(2):
        log.calllog(*log.command)
        log.until_each_shipped_once()


@pytest.mark.parametrize("fate", ["truncated", "deleted", "packed"])
def test_it_says_where_lines_may_be_gone(log, fate):
    log.add()
    log.calllog(*log.command)
    log.append("unread\n")
    if fate == "packed":
        log.path.with_name("calls.csv.1.xz").write_bytes(lzma.compress(log.path.read_bytes()))
    if fate != "truncated":
        log.path.unlink()
    log.path.write_text("")
    log.add(70)
    said = log.calllog(*log.command, status=3).stderr
    assert "any lines after line 50 are gone" in said
    assert ("calls.csv.1.xz was rotated and packed" in said) == (fate == "packed")
    log.until_each_shipped_once()


@pytest.mark.exclusive
@pytest.mark.kafka_client
def test_a_broker_outage_loses_nothing_and_costs_no_memory(log, stack):
    log.add()
    shipper = log.follow()
    log.until_saved()
    stack.script("signal", "kafka", "KILL")
    try:
        log.add(100)
        log.move("calls.csv", "calls.csv.1")
        log.append(("\n" * 999 + " \n") * 200_000)  # 200 MB to get through, without records
        log.add(100)
        shipper.until_logged("retrying")
    finally:
        stack.script("up")
    wait_for(lambda: set(log.shipped()) == set(log.lines), "all lines in Kafka")
    assert log.shipped().count(log.lines[0]) == 1
    assert shipper.peak_mebibytes() < 100
    shipper.stop()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_file_as_people_save_it(log, end):
    log.lines = model.calls(3)
    header = "\ufeffCaller,Callee,Time,Duration"
    log.append(end.join([header, log.lines[0], "", header[1:], *log.lines[1:]]))
    log.calllog(*log.command)
    log.until_each_shipped_once()
    log.append(end)
    log.calllog(*log.command)
    assert set(log.shipped()) == set(log.lines)


def test_half_a_line_waits_for_a_writer_that_has_the_file_open(log):
    log.add()
    line = "101,102,2018-03-07 08:10:00,1234"
    with log.path.open("a") as writer:
        print(line[:-2], end="", file=writer, flush=True)
        assert "calls.csv:51: held back" in log.calllog(*log.command, status=3).stderr
        print(line[-2:], file=writer)
    log.lines.append(line)
    log.calllog(*log.command)
    log.until_each_shipped_once()


def test_half_a_line_stays_held_back_while_other_files_are_sent(log):
    log.add()
    log.calllog(*log.command)
    with log.path.open("a") as writer:
        print("101,102,2018-03-07 08:10:00,12", end="", file=writer, flush=True)
        log.move("calls.csv", "calls.csv.2")
        log.add(1, "calls.csv.1")
        log.lines += model.calls(1, seed=-1)
        log.append(log.lines[-1])  # without a line end, it takes a round of its own
        log.calllog(*log.command, status=3)
    log.until_each_shipped_once()


def test_half_a_line_in_a_copy_does_not_pass_for_a_call(log):
    log.add()
    log.calllog(*log.command)
    log.append("101,102,2018-03-07 08:10:00,12")
    shutil.copy(log.path, log.path.with_name("calls.csv.1"))
    log.path.write_text("34\n")
    assert "may be cut off" in log.calllog(*log.command).stderr
    said = log.calllog("replay", "--dry-run", *log.command[2:], status=3).stderr
    assert "50 records would be written" in said
    assert "rejected 2 records" in said


def test_a_line_that_a_crash_left_unended_is_a_dead_letter(log):
    log.add()
    shipper = log.follow()
    log.until_saved()
    log.append("101,102,2018-03-07 08:10:00,12")
    log.move("calls.csv", "calls.csv.1")
    log.add()
    shipper.until(lambda: len(log.shipped()) == 101, "the unended line")
    shipper.stop()
    assert "100 records written" in log.calllog("replay", *log.command[2:], status=3).stderr
    (letter,) = log.calllog.letters()
    assert letter["origin"].endswith(f"from {log.path}:51")


@pytest.mark.kafka_client
def test_a_state_from_another_cluster_is_refused(log):
    log.add()
    log.calllog(*log.command)
    state = log.calllog.folder / "calllog-ship.json"
    cluster = log.stack.admin.list_topics().cluster_id
    state.write_text(state.read_text().replace(cluster, "another"))
    assert "another Kafka cluster" in log.calllog(*log.command, status=1).stderr


def test_more_files_than_the_soft_limit_of_open_ones(log):
    names = [f"{hour}.csv" for hour in range(31 * 24)]
    for name in names:
        log.add(2, name)
    command = ["prlimit", "--nofile=256:", log.calllog.binary, "ship", *names, *log.command[2:]]
    for _ in range(2):
        subprocess.run(command, cwd=log.calllog.folder, check=True, capture_output=True)
        log.until_each_shipped_once()


@pytest.mark.kafka_client
def test_each_file_brings_its_header_to_the_consumer(embedded_job, calllog):
    (calllog.folder / "in").mkdir()
    calllog.write(
        "in/a.csv",
        ["Calls of March", "", "src,dst,start,secs,cause", "101,102,2018-03-07 08:10:00,5,16", "?"],
    )
    second = "dst;trunk;src;secs;start\n102;t1;101;6;2018-03-07 08:20:00\n"
    (calllog.folder / "in/b.csv.gz").write_bytes(gzip.compress(second.encode()))
    assert "sent 3 lines" in calllog("ship", "in", *embedded_job.kafka).stderr
    embedded_job.drain("--columns=caller=src,callee=dst,time=start,duration=secs", status=3)

    exported = csv.DictReader(calllog("export", *embedded_job.where).stdout.splitlines())
    assert sorted(tuple(record.values()) for record in exported) == [
        ("101", "102", "2018-03-07 08:10:00", "0005", '{"cause":"16"}'),
        ("101", "102", "2018-03-07 08:20:00", "0006", '{"trunk":"t1"}'),
    ]
    (letter,) = embedded_job.stack.records(embedded_job.name + ".dead-letters")
    assert json.loads(letter)["origin"].endswith("from in/a.csv:5")


def test_following_a_pattern_through_a_restart(log):
    log.command[1] = "cdr_*.csv"
    shipper = log.follow()
    shipper.until_logged("waiting for cdr_*.csv")
    log.append("not ours\n", "other.csv")
    log.add(name="cdr_1.csv")
    log.until_each_shipped_once()
    log.add(name="cdr_2.csv.part")
    log.move("cdr_2.csv.part", "cdr_2.csv")
    log.until_each_shipped_once()
    shipper.stop()
    log.add(name="cdr_3.csv")
    log.calllog(*log.command)
    log.until_each_shipped_once()


@pytest.mark.kafka_client
def test_check_accounts_for_each_partition(embedded_job, calllog):
    job = embedded_job
    stored, missing = model.calls(30), model.calls(4, seed=2)
    calllog.store(stored, *job.where)
    job.send_raw(stored + missing)
    done = calllog("replay", "--check", *job.kafka, *job.where, status=3)
    *partitions, total = accounts(done.stderr).items()
    assert total == ("total", [30, 4, 0, 0, 0])
    assert {name for name, _ in partitions} <= {f"{job.name}[{i}]" for i in range(6)}
    assert len(done.stdout.splitlines()) == 1 + len(missing)


@pytest.mark.kafka_client
def test_a_small_queue_in_the_producer_loses_and_repeats_nothing(log):
    log.add(500)
    log.lines.append("desk,102,2018-03-07 08:10:00,5")  # which travels with Kafka headers
    log.append(log.lines[-1] + "\n")
    log.add(500)
    log.calllog(*log.command, "-Xqueue.buffering.max.messages=100")
    log.until_each_shipped_once()


@pytest.mark.kafka_client
def test_a_line_too_long_for_kafka_blocks_nothing(log):
    log.append("x" * 5_000_000 + "\n")
    log.add()
    log.calllog(*log.command)
    records = log.shipped()
    assert sum(record.count("x") for record in records) == 5_000_000
    assert set(log.lines) < set(records)
    said = log.calllog("replay", "--dry-run", *log.command[2:], status=3).stderr
    assert "longer than 512 KiB" in said


def test_without_follow_it_ends_although_the_file_grows(log):
    log.add()
    log.calllog.start("generate", "--interval=1ms", "--out", log.path)
    log.calllog(*log.command)
    assert set(log.lines) <= set(log.shipped())


def test_refusals(log):
    assert "name one topic" in log.calllog("consume", "--store=s", "--topic=a,b", status=2).stderr
    assert "No such file" in log.calllog(*log.command, status=1).stderr
    log.path.write_text("101,102,2018-03-07 08:10:00,5\n", encoding="utf-16")
    assert "calllog replay" in log.calllog(*log.command, status=1).stderr
    log.path.write_text("")
    log.follow().until_logged("reading")
    assert "its own --state" in log.calllog(*log.command, status=1).stderr
    state = log.calllog.write("other", ["{}"])
    assert "not a state file" in log.calllog(*log.command, "--state", state, status=1).stderr
