"""After each fault the table must equal the model of the input, and all must be committed."""

import random
import resource
import shutil
import signal
from itertools import pairwise

import pytest
from confluent_kafka.admin import NewPartitions

from tests import model
from tests.system.programs import Job
from tools.stack.servers import has_clients, listening, wait_for

LONG = pytest.mark.long
AT_ONCE = "-Xgroup.instance.id=only"  # takes a killed member's place before its session ends
PROTOCOLS = ["range", "cooperative-sticky"]


def until_commits_had_their_chance(consumer, retries=7):
    """Commits come once a second, and so many retries take over three."""
    start = consumer.metric("retries_total")
    consumer.until(lambda: consumer.metric("retries_total") >= start + retries, "retries")


def test_killed_at_random_moments(calllog, either_job):
    job = either_job
    rng = random.Random(8)
    job.send(20_000, model.records)
    for _ in range(3):
        consumer = job.start("--rate=2500", AT_ONCE)
        consumer.until_stored(rng.randrange(1, 4000))
        if not job.committed():
            consumer.until(job.committed, "a commit")
        consumer.kill()
        # A purge of a period goes by the time rows, so no other row may be ahead of them.
        assert dict(calllog.exported(*job.where)).keys() <= dict(calllog.by_time(*job.where)).keys()
    assert job.committed() < job.records
    job.drain(AT_ONCE)
    job.finish()
    calllog("verify", *job.where)


@pytest.mark.parametrize(
    ("action", "rows", "rows_written"),
    [
        pytest.param("hold", "time", 0, id="before the time row", marks=LONG),
        pytest.param("hold", "caller", 1, id="before the caller row"),
        pytest.param("hold", "callee", 2, id="before the mirror", marks=LONG),
        pytest.param("hold reply", "callee", 3, id="before the commit"),
    ],
)
def test_killed_between_the_steps(job, proxy, action, rows, rows_written):
    consumer = job.start("--writers=1", AT_ONCE, store=proxy.store).until_ready()
    proxy.meddle(action, rows)
    job.send(1)
    # The lag is measured every three seconds, from the committed offsets.
    consumer.until(lambda: proxy.meddled and consumer.metric("lag_records") == 1, "the put")
    assert len(job.calllog.by_time(*job.where) + job.calllog.scan(*job.where)) == rows_written
    consumer.kill()
    assert job.committed() == 0
    job.drain(AT_ONCE)
    job.finish()


@pytest.mark.kafka_client
def test_later_writes_do_not_commit_past_a_stuck_one(stack, calllog, proxy):
    job = Job(stack, calllog, partitions=1)
    consumer = job.start("--shutdown-timeout=2s", store=proxy.store).until_ready()
    job.send(5)
    job.until_committed()
    proxy.meddle("hold", "callee", times=1)
    job.send(1)
    consumer.until(lambda: proxy.meddled, "the put")
    job.send(500)
    consumer.until_stored(505)
    consumer.stop(status=1)
    assert "uncommitted" in consumer.log
    assert job.committed() == 5
    job.drain()
    job.finish()


@pytest.mark.sanitized
def test_replies_are_lost_after_the_write(job, proxy):
    consumer = job.start(store=proxy.store).until_ready()
    for rows in "time", "caller", "callee":
        proxy.meddle("lose reply", rows, times=2)
        job.send(1000, model.records)
        job.until_committed()
    assert proxy.meddled >= 6
    job.finish(consumer)


def test_the_gateway_idles_freezes_dies_and_returns(job, gateway):
    door = gateway("thrift2", "-t", "500")
    consumer = job.start("--timeout=2s", store=door.store).until_ready()
    job.send(100)
    job.until_committed()
    retries = consumer.metric("retries_total")
    wait_for(lambda: not has_clients(door.port), "the gateway to drop its idle sockets")
    job.send(100)
    job.until_committed()
    assert consumer.metric("retries_total") == retries

    door.signal("STOP")
    job.send(1000)
    consumer.until_unready("no answer in time")
    door.signal("CONT")
    job.until_committed()

    door.signal("KILL")
    job.send(1000)
    consumer.until_unready("Thrift gateway running")
    door.flags = ["-f", "-c"]
    door.start()
    job.finish(consumer.until_ready())


def test_gateways_share_the_load_and_fail_over(job, proxy, gateway):
    second = gateway("thrift1")
    job.calllog("init", *job.where, "--timezone=UTC")
    job.send(3000)
    consumer = job.start(
        "--flushes-per-call=1", "--linger=1h", store=f"{proxy.store},{second.address}"
    )
    job.until_committed()
    assert 90 < proxy.puts < 210
    second.signal("KILL")
    job.send(3000)
    job.until_committed()
    assert consumer.metric("retries_total") == 0
    assert consumer.log.count("trying the others") == 2  # once for each table
    job.finish(consumer)


@pytest.mark.parametrize("store", ["store", pytest.param("rpc", marks=LONG)])
@pytest.mark.exclusive
def test_hbase_stops_for_longer_than_the_poll_interval(stack, calllog, store):
    job = Job(stack, calllog, getattr(stack, store), partitions=48)
    consumer = job.start("--timeout=1s").until_ready()
    job.send(100)
    job.until_committed()
    stack.script("signal", "hbase", "STOP")
    try:
        # The same few calls, so that they outgrow any budget and still cost HBase little later.
        job.send_raw(job.calls * 15_000, compression_type="lz4", linger_ms="100")
        consumer.until_unready("no answer in time")
        until_commits_had_their_chance(consumer)
        read = consumer.metric("records_total")
        until_commits_had_their_chance(consumer, retries=5)
        assert consumer.metric("records_total") == read < job.records / 2
        assert consumer.metric("lag_records") == job.records - 100
        assert job.committed() == 100
    finally:
        stack.script("signal", "hbase", "CONT")
    job.until_committed()
    assert consumer.peak_mebibytes() < 200
    assert consumer.metric("dead_letters_total") == 0
    assert consumer.log.count("assigned") == 1
    assert consumer.log.partition("ready")[2].count("retrying") <= 2
    job.finish(consumer.until_ready())


@pytest.mark.rpc_too
def test_the_table_is_disabled_split_and_moved(stack, job):
    consumer = job.start("--rate=1000", "--timeout=2s").until_ready()
    stack.run_admin_command("disable", job.name)
    job.send(12_000)
    consumer.until_unready(job.store)
    assert job.committed() == 0
    stack.run_admin_command("enable", job.name)
    consumer.until_stored(2000)
    stack.run_admin_command("reassign", job.name)
    job.send(5000)
    stack.run_admin_command("split", job.name, "02_16")
    job.send(2000)
    job.finish(consumer)


@pytest.mark.rpc_too
def test_a_family_is_removed_and_restored(stack, job):
    consumer = job.start().until_ready()
    stack.run_admin_command("remove-family", job.name, "f2")
    job.send(100)
    consumer.until_unready("lacks a column family")
    until_commits_had_their_chance(consumer)
    assert job.committed() == 0
    stack.run_admin_command("add-family", job.name, "f2")
    job.finish(consumer)


@pytest.mark.rpc_too
def test_a_table_that_vanishes_is_an_outage(stack, calllog, job):
    consumer = job.start().until_ready()
    stack.run_admin_command("drop", job.name)
    job.send(10)
    consumer.until_unready("the table does not exist")
    calllog("init", *job.where, "--timezone=UTC")
    job.finish(consumer)


@pytest.mark.long
@pytest.mark.rpc_too
def test_a_table_that_comes_back_with_another_layout_stops_the_consumer(stack, calllog, job):
    consumer = job.start("--regions=7").until_ready()
    stack.run_admin_command("drop", job.name)
    job.send(10)
    consumer.until_unready("the table does not exist")
    calllog("init", *job.where, "--timezone=UTC")
    consumer.wait(status=1)
    assert "recreated with another layout" in consumer.log
    assert job.committed() == 0
    job.drain()
    calllog("verify", "--repair", "--grace=0", *job.where, status=3)
    job.finish()


def test_an_embedded_store_that_vanishes_is_an_outage(calllog, embedded_job):
    job = embedded_job
    consumer = job.start().until_ready()
    shutil.rmtree(calllog.folder / "store")
    job.send(10)
    consumer.until_unready("the table does not exist")
    assert job.committed() == 0
    consumer.freeze()  # or it might take the new table from under init
    calllog("init", *job.where, "--timezone=UTC")
    consumer.thaw()
    job.finish(consumer)


def test_a_damaged_log_in_the_embedded_store_is_not_passed_over(calllog, embedded_job):
    job = embedded_job
    consumer = job.start().until_ready()
    job.send(1000)
    job.until_committed()
    consumer.kill()
    log = max((calllog.folder / "store").rglob(f"{job.name}/*.log"))
    whole = log.read_bytes()
    log.write_bytes(whole[:5000] + b"?!" + whole[5002:])
    assert "write-ahead log" in calllog("scan", *job.where, status=1).stderr
    assert "write-ahead log" in job.drain(status=1).stderr
    log.write_bytes(whole + whole[:100])  # as a crash in the middle of a write leaves it
    job.finish()


@pytest.mark.rpc_too
@pytest.mark.exclusive
def test_a_table_that_skips_the_write_ahead_log_is_written_through_it(stack, calllog, job):
    calllog("init", *job.where, "--timezone=UTC")
    stack.run_admin_command("skip-wal", job.name)
    job.send(100)
    job.drain()
    stack.script("signal", "hbase", "KILL")
    stack.script("up")
    job.finish()


@pytest.mark.parametrize(
    "records",
    [pytest.param(60, id="while reading"), pytest.param(600_000, id="while held up", marks=LONG)],
)
@pytest.mark.kafka_client
def test_the_topic_is_recreated(stack, job, proxy, records):
    consumer = job.start(store=proxy.store).until_ready()
    job.send(600)
    job.until_committed()
    proxy.meddle("hold reply")
    job.send_raw(job.calls[:60] * (records // 60))
    consumer.until(lambda: consumer.metric("lag_records") == records, "the backlog")

    stack.admin.delete_topics([job.name])[job.name].result()
    stack.create_topic(job.name)
    job.records = 0
    job.send(300)
    if records == 60:  # one that is held up must notice it even after the new topic has grown
        consumer.until_logged("no longer holds")
    job.send_raw(job.calls[:60] * (records // 60 + 20))
    proxy.release()
    job.finish(consumer)


@pytest.mark.parametrize(
    "counts",
    [
        pytest.param((60, 240, 420), id="longer"),
        pytest.param((300, 240, 180, 120, 60), id="shorter", marks=LONG),
    ],
)
@pytest.mark.kafka_client
def test_the_topic_is_recreated_between_two_fetches(stack, embedded_job, counts):
    """That can damage the cache of librdkafka 2.4 to 2.8, which shows when it is next refreshed."""
    job = embedded_job
    consumer = job.start("-Xtopic.metadata.refresh.interval.ms=100").until_ready()
    lines = model.calls(sum(counts))
    for count in counts:
        consumer.freeze()
        stack.admin.delete_topics([job.name])[job.name].result()
        stack.create_topic(job.name)
        job.records = 0
        job.calls += (fresh := [lines.pop() for _ in range(count)])
        job.send_raw(fresh)
        consumer.thaw()
        job.until_committed()
    job.finish(consumer)


@pytest.mark.kafka_client
def test_a_consumer_can_stop_after_its_topic_was_deleted(stack, embedded_job):
    job = embedded_job
    consumer = job.start("-Xtopic.metadata.refresh.interval.ms=100", "--shutdown-timeout=20s")
    job.send(60)
    job.until_committed()
    stack.admin.delete_topics([job.name])[job.name].result()
    consumer.until_logged("gave up")
    stack.create_topic(job.name)
    job.records = 0
    job.send(60)
    job.finish(consumer)


@pytest.mark.rpc_too
@pytest.mark.exclusive
@pytest.mark.kafka_client
def test_the_broker_restarts(stack, job):
    job.send(10_000)
    consumer = job.start("--rate=3000")
    consumer.until_stored(2000)
    stack.script("signal", "kafka", "KILL")
    try:
        consumer.until_unready("Kafka at")
        assert "\ncalllog_ready 0" in consumer.get("/metrics")[1]
    finally:
        stack.script("start", "kafka")
        wait_for(lambda: listening(stack.port("kafka")), "the broker")
    job.send(1000)
    job.finish(consumer.until_ready())


@pytest.mark.sanitized
@pytest.mark.parametrize("protocol", [pytest.param("range", marks=LONG), "cooperative-sticky"])
@pytest.mark.kafka_client
def test_members_come_and_go_mid_flush(job, protocol):
    options = [f"-Xpartition.assignment.strategy={protocol}", "--linger=1h", "--batch-size=1000000"]
    members, read_by_leavers = [], 0

    def read():
        return read_by_leavers + sum(member.metric("records_total") for member in members)

    for size in 1, 2, 3, 2, 1, 0:
        if size > len(members):
            members.append(job.start(*options))
        else:
            read_by_leavers += members[0].metric("records_total")
            members.pop(0).stop()
        if members:
            job.until_shared_by(size)
            job.send(600)
            wait_for(lambda: read() >= job.records, "all to be read into open flushes")
    job.finish()
    assert read() == job.records


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.long
@pytest.mark.kafka_client
def test_rebalances_in_an_outage_neither_stall_nor_rewind(job, proxy, protocol):
    options = [f"-Xpartition.assignment.strategy={protocol}"]
    job.send(600)
    first = job.start(*options, store=proxy.store)
    job.until_committed()
    history = [job.offsets()]
    proxy.meddle("hold reply")
    # Enough to fill the budget, so that the first member pauses.
    job.send_raw(job.calls * 900)
    first.until(lambda: first.metric("lag_records") == 540_000, "the backlog")

    second = job.start(*options)
    second.until_stored(1000)
    job.until_shared_by(2)
    second.stop()
    history.append(job.offsets())
    first.until_logged("assigned", times=3)
    proxy.release()
    job.send(600)

    def all_committed():
        history.append(job.offsets())
        return sum(history[-1].values()) == job.records

    wait_for(all_committed, "every partition to drain")
    assert all(new[p] >= old[p] for old, new in pairwise(history) for p in old)
    job.finish(first)


@pytest.mark.kafka_client
def test_a_member_frozen_past_its_session_rejoins(embedded_job):
    job = embedded_job
    job.send(6000)
    consumer = job.start("--rate=3000")
    consumer.until_stored(1000)
    consumer.process.send_signal(signal.SIGSTOP)
    wait_for(lambda: not job.members(), "expulsion")
    consumer.process.send_signal(signal.SIGCONT)
    consumer.until_logged("assigned", times=2)
    job.finish(consumer)


@pytest.mark.kafka_client
def test_partitions_are_added(stack, embedded_job):
    job = embedded_job
    consumer = job.start("-Xtopic.metadata.refresh.interval.ms=500").until_ready()
    job.send(600)
    stack.admin.create_partitions([NewPartitions(job.name, 9)])[job.name].result()
    wait_for(lambda: stack.partitions(job.name) == 9, "nine")
    job.send(900)
    job.finish(consumer)
    assert len(job.offsets()) == 9


def limit_files_to(consumer, size):
    """A limit on the size of files fails writes as a full disk does, and needs no root."""
    resource.prlimit(consumer.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@pytest.mark.sanitized
def test_the_disk_under_the_embedded_store_fills(embedded_job):
    job = embedded_job
    consumer = job.start().until_ready()
    job.send(1000)
    job.until_committed()
    limit_files_to(consumer, 100)
    job.send(1000)
    consumer.until_unready("File too large")
    until_commits_had_their_chance(consumer)
    assert job.committed() == 1000
    limit_files_to(consumer, resource.RLIM_INFINITY)
    job.finish(consumer)


def test_the_disk_under_the_dead_letters_fills(stack, calllog):
    job = Job(stack, calllog, partitions=1)
    consumer = job.start("--dead-letter-file=letters").until_ready()
    limit_files_to(consumer, 50)
    job.send_raw(["bad"])
    job.send(100)
    consumer.until_unready("dead letters cannot be kept")
    until_commits_had_their_chance(consumer, retries=5)
    assert job.committed() == 0
    limit_files_to(consumer, resource.RLIM_INFINITY)
    job.finish(consumer)
    assert [letter["raw"] for letter in calllog.letters("letters")] == ["bad"]
