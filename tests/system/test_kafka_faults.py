"""`consume` when Kafka rewrites a log, lacks a leader or refuses a letter, and how that shows."""

import base64
import contextlib
import json
import random
import re
import socket
import subprocess

import pytest
from confluent_kafka import Consumer, TopicPartition
from confluent_kafka.admin import NewTopic

from tests.system.programs import Job
from tools.stack.servers import unique, wait_for

LONG = pytest.mark.long
PATIENT_GROUP = ["-Xsession.timeout.ms=200000", "-Xmax.poll.interval.ms=200000"]


@pytest.fixture
def placed_job(brokers, calllog, monkeypatch):
    """Makes jobs whose partitions lie on the brokers with the given ids."""

    def make(*replicas):
        def create_topic(name, partitions):
            config = {"unclean.leader.election.enable": "true"}
            topic = NewTopic(name, partitions, replica_assignment=list(replicas), config=config)
            brokers.admin.create_topics([topic])[name].result()
            return name

        monkeypatch.setattr(brokers, "create_topic", create_topic)
        return Job(brokers, calllog, store=unique("store"), partitions=len(replicas))

    return make


@pytest.mark.kafka_client
def test_an_unclean_election_rewinds_one_partition_and_loses_no_call(brokers, placed_job):
    """One election serves three consumers: a stopped one, a frozen one and one that sees it."""
    jobs = [placed_job([1, 2], [3, 1]) for _ in range(3)]
    stopped, frozen, watching = consumers = [job.start(*PATIENT_GROUP) for job in jobs]

    def send_and_commit(count):
        for job in jobs:
            job.send(count)
        for job in jobs:
            job.until_committed()

    send_and_commit(2 * 1000)
    brokers.signal("TERM", "broker2")
    send_and_commit(2 * 500)
    stopped.stop()
    frozen.freeze()
    brokers.signal("TERM", "broker1")
    brokers.start("broker2")
    for job in jobs:
        wait_for(lambda job=job: brokers.leader(job.name) == "broker2", "the election")
        job.records -= 500
    watching.until_logged("no longer holds")
    for job in jobs:
        job.send(2 * 2000)
    frozen.thaw()
    consumers[0] = jobs[0].start()

    for job, consumer in zip(jobs, consumers, strict=True):
        job.finish()
        assert consumer.metric("rewinds_total") == 1
        consumer.stop()
        partition, offset = re.search(r"\[(\d)\] no longer.* offset (\d+)", consumer.log).groups()
        assert partition == "0"
        assert 0 < int(offset) <= 1000


@pytest.mark.kafka_client
def test_a_partition_without_a_leader_holds_up_no_other(brokers, placed_job):
    job = placed_job([2], [3])
    job.send(600)
    brokers.signal("TERM", "broker2")
    consumer = job.start("--linger=1h", "--batch-size=1000000")
    consumer.until_read(300)
    consumer.until_unready(f"{job.name}[0] has no leader")
    assert consumer.metric("ready") == 0
    assert consumer.metric('lag_records{partition="1"}') == 300
    assert 'lag_records{partition="0"}' not in consumer.get("/metrics")[1]
    brokers.start("broker2")
    consumer.until_read(600)
    assert consumer.until_ready().metric("ready") == 1
    consumer.stop()
    job.finish()


@pytest.mark.kafka_client
def test_offsets_that_another_program_committed_are_taken_as_they_are(stack, calllog):
    job = Job(stack, calllog, store="store", partitions=1)
    job.send(100)
    job.drain()
    other = Consumer({"bootstrap.servers": stack.brokers, "group.id": job.name})
    # Python's client reads past the end of a commit's metadata, so take it from Kafka's own topic.
    read = ["kcat", "-C", "-qe", "-b", stack.brokers, "-t", "__consumer_offsets", "-f", "%k%s"]
    commits = subprocess.check_output(read, encoding="latin1")
    ours = re.findall(rf"(?s){job.name}\0.{{,24}}(calllog1 100 [ 0-9a-f]+)", commits)[-1]
    with contextlib.closing(other):
        for offset, metadata in (90, ""), (80, "a note"), (70, ours):
            moved = TopicPartition(job.name, 0, offset, metadata)
            other.commit(offsets=[moved], asynchronous=False)
            log = job.drain().stderr
            assert f" {100 - offset} records written" in log
            assert "no longer holds" not in log
    job.finish()


@pytest.mark.kafka_client
def test_letters_too_large_for_their_topic_go_to_a_file(stack, calllog):
    job = Job(stack, calllog, store="store", partitions=1)
    topic = stack.create_topic(job.name + ".dead-letters", 1)
    large = [random.Random(seed).randbytes(900_000) for seed in range(3)]
    job.send_raw(["before", *large, "after"])
    job.send(100)
    assert "Message size too large" in job.drain(status=3).stderr
    job.finish()
    assert sorted(json.loads(each)["raw"] for each in stack.records(topic)) == ["after", "before"]
    kept = [base64.b64decode(each["raw_base64"]) for each in calllog.letters(topic + ".jsonl")]
    assert sorted(kept) == sorted(large)


@pytest.mark.parametrize(
    ("rights", "exists", "refused"),
    [
        ([], False, "look up"),
        (["DESCRIBE"], False, "create"),
        (["DESCRIBE"], True, "write to"),
    ],
)
@pytest.mark.long
def test_letters_for_a_forbidden_topic_go_to_a_file(brokers, calllog, rights, exists, refused):
    job, user = Job(brokers, calllog, store="store"), unique("user")
    topic = job.name + ".dead-letters"
    if exists:
        brokers.create_topic(topic)
    for right in rights:
        brokers.allow(user, "TOPIC", topic, right)
    for kind in "TOPIC", "GROUP":
        brokers.allow(user, kind, job.name, "READ")
    brokers.kdc.kinit(user, calllog.folder / "tickets")
    calllog.env |= brokers.kdc.env | {"KRB5CCNAME": str(calllog.folder / "tickets")}
    job.kafka[1] = brokers.kerberos_brokers
    login = ["-Xsecurity.protocol=sasl_plaintext", "-Xsasl.kerberos.min.time.before.relogin=0"]
    consumer = job.start(*login).until_ready()
    warning = rf"cannot {refused} the topic {topic}: .*[Aa]uthorization failed.*{topic}\.jsonl"
    assert exists or re.search(warning, consumer.log)
    job.send_raw(["bad"])
    job.send(100)
    job.finish(consumer)
    assert re.search(warning, consumer.log)
    assert [letter["raw"] for letter in calllog.letters(topic + ".jsonl")] == ["bad"]


def test_a_consumer_with_no_place_for_letters_is_not_ready(calllog, embedded_job):
    job = embedded_job
    job.send(10)
    consumer = job.start("--dead-letter-file=later/letters")
    consumer.until_unready("dead letters cannot be kept in later/letters: No such file")
    (calllog.folder / "later").mkdir()
    job.finish(consumer)


def test_slow_clients_do_not_delay_the_liveness_probe(embedded_job):
    consumer = embedded_job.start().until_ready()
    with contextlib.ExitStack() as clients:
        address = consumer.address.split(":")
        slow_clients = [clients.enter_context(socket.create_connection(address)) for _ in range(40)]
        for client in slow_clients:
            client.sendall(b"GET /healthz HTTP/1.1\r\n")
        assert consumer.get("/healthz")[0] == 200
        # If the probe had waited for a worker thread, the first clients would have timed out.
        for client in slow_clients:
            client.sendall(b"\r\n")
        assert {client.recv(12) for client in slow_clients} == {b"HTTP/1.1 200"}
        consumer.stop()


@pytest.mark.kafka_client
@pytest.mark.long
def test_memory_does_not_follow_the_compression_ratio(stack, calllog):
    job = Job(stack, calllog, store="store", partitions=1)
    job.send(1)
    padded = job.calls[0] + " " * 100_000
    job.send_raw([padded] * 8000, compression_type="zstd", linger_ms="100")
    consumer = job.start()
    job.until_committed()
    assert consumer.peak_mebibytes() < 500  # the topic holds 800 MB
    job.finish(consumer)


@LONG
def test_memory_is_bounded_with_many_large_bad_records(stack, calllog):
    job = Job(stack, calllog, store="store")
    for _ in range(10):
        job.send_raw(["x" * 900_000] * 100)
    consumer = job.start("--dead-letter-file=letters")
    job.until_committed()
    assert consumer.peak_mebibytes() < 200
    assert consumer.metric("dead_letters_total") == 1000
    (calllog.folder / "letters").unlink()
