"""Replay, query, export, verify and purge, on both stores."""

import gzip
import json
import signal
import time

import pytest
from confluent_kafka import Producer

from tests import model
from tests.system.programs import Job
from tools.stack.servers import wait_for


def faults(done):
    return {name: count for name, count in json.loads(done.stdout)["faults"].items() if count}


def test_a_bad_file_keeps_no_other_from_being_stored(calllog):
    lines = model.calls(20)
    (calllog.folder / "cut.gz").write_bytes(gzip.compress(lines[0].encode())[:20])
    odd = calllog.write("odd", ["to,from,start,secs", lines[0]])
    mixed = calllog.write("mixed", [*lines[1:], *["1,2"] * 20, "1,2,2018-03-07 08:10:00,-5"])
    said = calllog("replay", "cut.gz", odd, mixed, status=1).stderr
    for part in "cut.gz: the gzip", "odd:1: this header", "mixed:40: the duration", "2 files":
        assert part in said
    assert calllog.scan() == model.table(lines[1:])
    assert len(calllog.letters()) == 21


def test_replay_query_export_purge(calllog, where):
    lines = model.calls(3000, subscribers=20)
    (calllog.folder / "old.gz").write_bytes(gzip.compress("\n".join(lines[:1000]).encode()))
    calllog(
        "replay",
        "old.gz",
        calllog.write("new", lines[900:2000]),
        "-",
        *where,
        stdin="\n".join(lines[2000:]),
    )
    assert calllog.scan(*where) == model.table(lines)
    assert not (calllog.folder / "calllog-rejected.jsonl").exists()
    assert (
        calllog.scan(*where, "--prefix=03_", "--limit=2")
        == [r for r in model.table(lines) if r > "03"][:2]
    )

    number = lines[0].partition(",")[0]
    expected = sorted(
        f"{number},{when},{'out' if a == number else 'in'},{b if a == number else a},{int(seconds)}"
        for a, b, when, seconds in (line.split(",") for line in lines)
        if number in (a, b) and "2018-03-15" <= when < "2018-07"
    )
    query = ["query", f"{number[:3]} {number[3:]}", "--from=2018-03-15", "--to=2018-06", *where]
    assert calllog(*query, "--output=csv").stdout.splitlines() == [
        "number,time,direction,peer,duration",
        *expected,
    ]
    as_json = json.loads(calllog(*query, "--output=json").stdout)
    assert [",".join(map(str, call.values())) for call in as_json] == expected
    assert f"\n{len(expected)} calls" in calllog(*query).stdout
    assert sorted(calllog("export", *where).stdout.splitlines()[1:]) == sorted(lines)

    assert "add --yes" in calllog("purge", "--number", number, *where).stderr
    assert calllog.scan(*where) == model.table(lines)
    assert "Kafka" in calllog("purge", "--number", number, "--yes", *where).stderr
    calllog("purge", "--before=2018-04", "--yes", *where)
    calllog("verify", "--repair", *where)
    kept = [line for line in lines if number not in line and line.split(",")[2] >= "2018-04"]
    assert calllog.scan(*where) == model.table(kept)


def test_export_then_replay_gives_the_same_table(calllog, where):
    parties = [
        "front_desk",
        "50%",
        "=1+1",
        "'=2",
        '"a,""b"""',
        "a;b|c;d;e",
        "+4930123",
        "007",
        "",
        "甲",
        "{x}",
        '" a"',
    ]
    lines = [f"{a},{b},2020-02-10 09:00:00,99999" for a in parties for b in parties if a != "{x}"]
    calllog("replay", calllog.write("calls", lines), "--any-party", *where)
    exported = calllog("export", *where).stdout
    assert "\n=" not in exported
    calllog("replay", "-", "--any-party", "--store=copy", stdin=exported)
    assert calllog.scan("--store=copy") == calllog.scan(*where)
    assert len(calllog.scan("--store=copy")) == 2 * len(lines)


def test_rejections_are_named_kept_and_replayed(calllog):
    good = model.calls(2)
    swapped = [f"102,101,x,{day:02}/03/2018 08:05,65" for day in range(1, 21)]
    calllog.write("a.csv", good)
    calllog.write(
        "b.csv", ["Callee,Caller,Note,Time,Duration", *swapped, "102,Ann,x,07/03/2018 08:05,1"]
    )
    said = calllog("replay", "a.csv", "b.csv", "--dry-run", status=3).stderr
    assert "2 records would be written" in said
    assert sorted(path.name for path in calllog.folder.iterdir()) == ["a.csv", "b.csv"]

    log = calllog("replay", "a.csv", "b.csv", status=3).stderr
    assert "b.csv:2: the time '01/03/2018 08:05'" in log
    assert "b.csv:21:" not in log
    assert "nothing in b.csv is a call" in log
    assert len(calllog.letters()) == 21

    again = ["replay", "calllog-rejected.jsonl", "--dead-letters", "--time-format=%d/%m/%Y %H:%M"]
    calllog(*again, "--dead-letter-file=./calllog-rejected.jsonl", status=2)
    calllog(*again, status=3)
    assert len(calllog.letters()) == 21
    assert [letter["origin"] for letter in calllog.letters("calllog-rejected-2.jsonl")] == [
        "b.csv:22"
    ]
    mended = [f"101,102,2018-03-{day:02} 08:05:00,0065" for day in range(1, 21)]
    noted = [line + ',"{""Note"":""x""}"' for line in mended]
    exported = calllog("export").stdout.splitlines()[1:]
    assert sorted(exported) == sorted([line + "," for line in good] + noted)


@pytest.mark.sanitized
@pytest.mark.parametrize("by", [signal.SIGINT, signal.SIGKILL])
def test_a_replay_can_be_read_beside_interrupted_and_run_again(calllog, by):
    lines = model.calls(5000)
    calllog("init")
    replay = calllog.start("replay", calllog.write("calls", lines), "--rate=100")
    replay.until(calllog.scan, "rows")
    assert "another calllog is writing" in calllog("replay", "calls", status=1).stderr
    calllog("verify", "--grace=2s")
    replay.stop(by=by, status=1 if by == signal.SIGINT else -by)
    if by == signal.SIGINT:
        calllog("verify")
    calllog("replay", "calls")
    assert calllog.scan() == model.table(lines)


def test_a_slow_pipe_is_stored_as_it_comes(calllog):
    calllog("init")
    replay = calllog.start("replay", "-")
    print(model.calls(1)[0], file=replay.process.stdin, flush=True)
    replay.until(lambda: len(calllog.scan()) == 2, "the call")
    replay.stop(status=1)


@pytest.mark.kafka_client
def test_a_topics_range_ends_by_itself_and_moves_no_offsets(stack, calllog):
    job = Job(stack, calllog, store="store", partitions=2)
    lines = model.calls(100)
    start = int(time.time()) // 60 * 60 - 7200
    minutes = [i * 37 % 100 for i in range(100)]  # timestamps out of order
    producer = Producer({"bootstrap.servers": stack.brokers})
    for i, line in enumerate(lines):
        producer.produce(
            job.name, line, partition=i // 50, timestamp=1000 * (start + 60 * minutes[i])
        )
    producer.flush()

    def replayed(store, *options):
        calllog("replay", *job.kafka, "--store", store, *options)
        return calllog.scan("--store", store)

    def minute(number):
        return time.strftime("%F %H:%M", time.gmtime(start + 60 * number))

    assert replayed("all") == model.table(lines)
    assert replayed("offsets", "--partition=1", "--from-offset=5", "--to-offset=9") == model.table(
        lines[55:60]
    )
    assert replayed("none", "--partition=1", "--from-offset=50") == []
    assert replayed("future", "--since=2999") == []
    within = [line for line, at in zip(lines, minutes, strict=True) if 20 <= at <= 29]
    assert replayed("times", "--since", minute(20), "--until", minute(29)) == model.table(within)
    groups = stack.admin.list_consumer_groups().result().valid
    assert not any("replay" in group.group_id for group in groups)


def test_verify_beside_a_consumer_waits_for_its_mirrors(calllog, job, proxy):
    consumer = job.start(store=proxy.store).until_ready()
    proxy.meddle("hold", "callee")
    job.send(1)
    wait_for(lambda: proxy.meddled, "the mirror")
    hasty = calllog("verify", *job.where, "--grace=0", "--output=json", status=3)
    assert faults(hasty) == {"missing_mirror": 1}
    patient = calllog.start("verify", *job.where, "--repair", "--grace=3s")
    patient.until_logged("looking again")
    proxy.release()
    patient.wait(status=0)
    job.finish(consumer)


def test_an_interrupted_repair_or_purge_loses_nothing_and_can_be_finished(
    stack, calllog, job, proxy
):
    lines = model.calls(300)
    calllog("replay", calllog.write("calls", lines), *job.where, "--timezone=UTC")
    rows = [row for row in model.table(lines) if "\tf1:" in row][:50]
    stack.run_admin_command(
        "load",
        job.name,
        "\n".join([r.partition("\t")[0] for r in rows] + ["09" + r[2:] for r in rows]),
    )
    proxy.meddle("hold")
    repair = calllog.start("verify", "--repair", *job.where, "--store", proxy.store)
    repair.until(lambda: proxy.meddled, "the repair's first put")
    repair.kill()
    assert sorted(calllog("export", *job.where).stdout.splitlines()[1:]) == sorted(lines)
    calllog("verify", "--repair", *job.where, status=3)
    assert calllog.scan(*job.where) == model.table(lines)

    # A purge that was cut short leaves single rows of either side.
    halves = [model.rows_of(line)[i % 2].partition("\t")[0] for i, line in enumerate(lines)]
    stack.run_admin_command("load", job.name, "\n".join(halves))
    calllog("purge", "--before=2019", "--yes", *job.where)
    assert calllog.scan(*job.where) == []
