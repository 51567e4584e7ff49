"""No order of purge, consume, replay and verify --repair brings an erased call back."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests import model
from tests.system.programs import companion_rows
from tools.stack.servers import wait_for

NUMBER = "15837312345"


def calls_of_the_number(count, seed=1):
    """It makes half of them, and receives the others."""
    rests = (line.partition(",")[2].split(",", 1) for line in model.calls(count, seed))
    return [
        f"{NUMBER},{peer},{rest}" if i % 2 else f"{peer},{NUMBER},{rest}"
        for i, (peer, rest) in enumerate(rests)
    ]


def assert_only_stored(calllog, lines, where):
    """Readers pass over erased rows, but `verify` counts them."""
    calllog.assert_holds(lines, *where)
    calllog("verify", *where)


def rules(calllog, where):
    """The id and the state of each."""
    lines = calllog("purge", "--list", *where).stdout.splitlines()[1:]
    return [(line.split()[0], line.split()[-1]) for line in lines]


def test_neither_a_replay_nor_a_rewind_brings_a_number_back(calllog, either_job):
    job = either_job
    job.send(600, model.records)
    erased = [model.with_fields(call, trunk="7") for call in calls_of_the_number(100)]
    job.send_raw(erased)
    job.drain()
    calllog("purge", "--number", NUMBER, "--yes", *job.where)

    for again in (
        calllog("replay", *job.kafka, *job.where),
        calllog("replay", calllog.write("calls", erased), *job.where),
        job.drain(f"--group={job.name}-rewound"),
    ):
        assert "100 records left out as erased" in again.stderr
    assert_only_stored(calllog, job.calls, job.where)


def test_a_purge_beside_the_numbers_calls_and_a_redelivery_leaves_no_row(stack, calllog, job):
    consumer = job.start().until_ready()
    lines = job.send(3000)
    job.until_committed()

    def purge_beside(load, *target):
        with ThreadPoolExecutor() as pool:
            read = consumer.metric("records_total")
            job.send_raw(load())
            consumer.until_read(read + 1)
            purge = pool.submit(calllog, "purge", *target, "--yes", *job.where)
            while not purge.done():
                job.send_raw(load())
            purge.result()
        job.send_raw(load())

    purge_beside(lambda: calls_of_the_number(20, seed=job.records), "--number", NUMBER)
    purge_beside(lambda: lines, "--before=2018-07")
    job.until_committed()
    assert consumer.metric("erased_total") > 0
    kept = model.within(lines, "2018-07", "2019")
    assert_only_stored(calllog, kept, job.where)
    assert companion_rows(stack, job.name) == model.time_view(kept)


@pytest.mark.parametrize("writer", ["goes on", "is killed"])
def test_a_write_that_is_slower_than_the_whole_purge(calllog, job, proxy, writer):
    consumer = job.start(store=proxy.store).until_ready()
    proxy.meddle("hold", "callee")
    job.send_raw(calls_of_the_number(1))
    consumer.until(lambda: proxy.meddled, "the mirror")
    calllog("purge", "--before=2019", "--yes", *job.where)
    if writer == "goes on":
        proxy.release()
        job.until_committed()
    else:
        consumer.kill()
        proxy.release()
        wait_for(lambda: calllog.scan(*job.where), "the mirror")
        assert calllog.exported(*job.where) == []
        assert calllog.faults("--repair", *job.where) == {"erased": 1}
    assert_only_stored(calllog, [], job.where)


@pytest.mark.parametrize("target", [f"--number={NUMBER}", "--to=2018-06"])
def test_a_repair_beside_a_slow_purge_restores_nothing(calllog, job, proxy, target):
    kept = model.within(model.calls(200), "2018-07", "2019")
    doomed = model.within(calls_of_the_number(600), "2018", "2018-07")
    calllog.store(kept + doomed, *job.where, "--timezone=UTC")
    proxy.meddle("hold", "delete", after=1)
    purge = calllog.start("purge", target, "--yes", *job.where, "--store", proxy.store)
    purge.until(lambda: proxy.meddled, "its second delete")
    wait_for(lambda: len(calllog.scan(*job.where)) < 2 * len(kept + doomed), "its first")

    assert calllog.faults("--repair", "--grace=0", *job.where).keys() == {"erased"}
    assert_only_stored(calllog, kept, job.where)
    proxy.release()
    purge.wait()
    assert_only_stored(calllog, kept, job.where)


@pytest.mark.slow
def test_a_repair_finishes_a_purge_that_failed_on_a_full_disk(calllog):
    kept, doomed = model.calls(100), calls_of_the_number(10_000)
    calllog.store(kept + doomed)
    calllog.kill_on_a_full_disk("purge", "--number", NUMBER, "--yes", file_bytes=300_000)
    assert 2 * len(kept) < len(calllog.scan()) < 2 * len(kept + doomed)
    assert calllog.exported() == model.distinct(kept)
    assert calllog.faults("--repair").keys() == {"erased"}
    assert_only_stored(calllog, kept, [])


@pytest.mark.parametrize("others", [0, 50])
def test_no_file_of_the_embedded_store_holds_an_erased_number(calllog, others):
    def files_with_the_number():
        files = (path for path in calllog.folder.rglob("*") if path.is_file())
        return [path.name for path in files if NUMBER.encode() in path.read_bytes()]

    # Each run makes files of its own, and the manifest names their first and last keys.
    calllog.store([model.with_fields(calls_of_the_number(1)[0], name=NUMBER)])
    calllog.store(calls_of_the_number(20, seed=2) + model.calls(others))
    assert any(name.startswith("MANIFEST") for name in files_with_the_number())
    calllog("purge", "--number", NUMBER, "--yes")
    assert files_with_the_number() == []
    calllog.store(calls_of_the_number(20, seed=2))
    assert files_with_the_number() == []


def test_a_purge_names_the_writer_of_an_embedded_store(calllog):
    calllog("init")
    replay = calllog.start("replay", "-")
    print(calls_of_the_number(1)[0], file=replay.process.stdin, flush=True)
    replay.until(calllog.scan, "the call")
    refusal = calllog("purge", "--number", NUMBER, "--yes", status=1).stderr
    assert f"stop process {replay.process.pid} (calllog replay)" in refusal


@pytest.mark.slow
def test_a_period_is_deleted_and_can_be_loaded_again(calllog, where):
    lines = model.records(600) + calls_of_the_number(60)
    misdated = f"{NUMBER},102,9018-03-07 08:05:00,0005"
    calllog.store([*lines, misdated], *where)
    calllog("purge", "--number", NUMBER, "--from=9018", "--yes", *where)
    march = ["purge", "--from=2018-03", "--to=2018-03", *where]
    assert "add --yes" in calllog(*march).stderr
    calllog.assert_holds(lines, *where)

    calllog(*march, "--yes")
    kept = set(lines) - set(model.within(lines, "2018-03", "2018-04"))
    assert_only_stored(calllog, kept, where)
    assert rules(calllog, where) == []
    calllog.store(lines, *where)
    calllog.assert_holds(lines, *where)


def test_a_rule_spares_later_calls_and_lasts_until_it_is_forgotten(calllog, where):
    old = calls_of_the_number(10)
    calllog.store(old, *where)
    calllog("purge", "--number", NUMBER, "--yes", *where)
    # Numbers are given to new subscribers.
    later = time.strftime(f"{NUMBER},102,%F %T,0005", time.gmtime(time.time() + 2))
    calllog.store([*old, later], *where)
    calllog.assert_holds([later], *where)

    assert NUMBER not in calllog("purge", "--list", *where).stdout
    ((rule, state),) = rules(calllog, where)
    assert state == "lasting"
    assert "there is no rule" in calllog("purge", "--forget=0", *where, status=2).stderr
    calllog("purge", "--forget", rule, *where)
    assert rules(calllog, where) == []
    calllog.store(old, *where)
    calllog.assert_holds([*old, later], *where)
