"""`consume` when all is well, and when its input is not."""

import base64
import json
import random
import re
import signal
from importlib import metadata

import pytest
from confluent_kafka import Producer, TopicPartition
from confluent_kafka.admin import ConfigResource

from tests import model
from tests.system.programs import Job, assert_same, companion_rows
from tools.stack.servers import unique, wait_for

FIRST_WITH_SCRAM = (2, 6, 1)  # the version of librdkafka that Kafka 4 accepts


def test_both_stores_hold_what_the_java_design_writes(stack, calllog, job):
    lines = calllog("generate", "--count=10000", "--subscribers=2000").stdout.splitlines()
    stack.produce(job.name, lines)
    java = unique("java")
    stack.run_admin_command("create-with-observer", java)
    stack.run_java_consumer("classic", job.name, java)
    dump = stack.run_admin_command("dump", java).splitlines(keepends=True)
    assert len(dump) == 20_000

    for group, store in enumerate([stack.store, "store"]):
        job.drain(f"--group={job.name}{group}", store=store)
        scan = calllog("scan", "--store", store, "--table", job.name).stdout
        assert_same(scan.splitlines(keepends=True), dump)


def test_further_fields_are_cells_that_the_java_client_reads(stack, calllog, job):
    lines = job.send(3000, model.records)
    job.send_raw(random.Random(1).sample(lines, 1000))
    assert "4,000 records written" in job.drain().stderr
    job.finish()
    assert_same(stack.run_admin_command("dump", job.name).splitlines(), model.table(lines))
    assert_same(companion_rows(stack, job.name), model.time_view(lines))


@pytest.mark.parametrize("by", [signal.SIGTERM, signal.SIGINT])
def test_a_tail_of_one_record_is_stored(embedded_job, by):
    job = embedded_job
    consumer = job.start().until_ready()
    job.send(1)
    job.finish()
    consumer.stop(by=by)


@pytest.mark.sanitized
@pytest.mark.kafka_client
def test_sigterm_under_load_commits_exactly_what_it_wrote(job):
    job.send(30_000)
    consumer = job.start("--rate=2000")
    consumer.until_stored(1000)
    consumer.stop()
    committed = job.committed()
    assert 0 < committed < 30_000
    assert len(job.calllog.scan(*job.where)) == 2 * committed
    assert f"{30_000 - committed:,} records written" in job.drain().stderr
    job.finish()


def test_flushes_of_thirty_can_go_one_a_call(job, proxy):
    job.send(300)
    job.drain("--flushes-per-call=1", "--linger=1h", store=proxy.store)
    assert proxy.puts == 3 * 10
    job.finish()


def test_consumers_that_start_at_once_make_one_table(stack, calllog):
    job = Job(stack, calllog)
    table = ["--table", unique("new_space") + ":calls"]
    job.where += table
    job.send(3000)
    job.finish(*[job.start(*table) for _ in range(4)])


@pytest.mark.kafka_client
def test_a_group_is_not_drained_into_the_wrong_place(calllog, job):
    assert "no default store" in calllog("consume", *job.kafka, status=2).stderr
    job.send(10)
    job.drain()
    job.send(10)
    assert "has already read" in job.drain(store="elsewhere", status=1).stderr
    assert not (calllog.folder / "elsewhere").exists()
    assert job.committed() == 10
    calllog("init", "--store=elsewhere", "--table", job.name)
    assert "10 records written" in job.drain(store="elsewhere").stderr


@pytest.mark.sanitized
@pytest.mark.kafka_client
def test_poison_becomes_dead_letters_and_the_rest_is_stored(stack, embedded_job):
    job = embedded_job
    rng = random.Random(7)
    good = model.calls(1)[0].encode()
    poison = [None, b"", b",,,", good[:30], b"1" * 65 + good, b"\x01" * 900_000, b"\xff" * 900_000]
    poison += [rng.randbytes(rng.randrange(1, 200)) for _ in range(100)]
    job.send(200)
    job.send_raw(poison)
    job.send(200)
    job.drain(status=3)
    job.finish()

    letters = list(map(json.loads, stack.records(job.name + ".dead-letters")))
    raws = [e["raw"].encode() if "raw" in e else base64.b64decode(e["raw_base64"]) for e in letters]
    assert sorted(raws) == sorted(record or b"" for record in poison)
    assert all(each["origin"].startswith(job.name + "[") and each["cause"] for each in letters)
    topic = ConfigResource("topic", job.name + ".dead-letters")
    assert stack.admin.describe_configs([topic])[topic].result()["retention.ms"].value == "-1"


@pytest.mark.kafka_client
def test_dead_letters_replay_from_their_topic(calllog, embedded_job):
    job = embedded_job
    job.send_raw([model.with_fields("101,102,07/03/2018 08:05,65", cause="BUSY")])
    job.drain(status=3)
    calllog(
        "replay",
        *job.where,
        "--brokers",
        job.stack.brokers,
        "--topic",
        job.name + ".dead-letters",
        "--dead-letters",
        "--time-format=dd/MM/yyyy HH:mm",
    )
    mended = model.with_fields("101,102,2018-03-07 08:05:00,0065", cause="BUSY")
    calllog.assert_holds([mended], *job.where)


@pytest.mark.kafka_client
def test_transaction_markers_leave_no_lag_and_aborted_calls_no_rows(stack, calllog, embedded_job):
    job = embedded_job
    producer = Producer({"bootstrap.servers": stack.brokers, "transactional.id": job.name})
    producer.init_transactions()
    job.calls, aborted = model.calls(5, seed=1), model.calls(5, seed=2)
    for lines, end in (
        (job.calls, producer.commit_transaction),
        (aborted, producer.abort_transaction),
    ):
        producer.begin_transaction()
        for line in lines:
            producer.produce(job.name, line, partition=0)
        producer.flush()
        end()
    job.records = 5 + 1 + 5 + 1
    consumer = job.start()
    job.finish(consumer)
    assert "deleted" not in consumer.log
    assert "5 records would be written" in calllog("replay", *job.kafka, "--dry-run").stderr


@pytest.mark.kafka_client
def test_records_that_kafka_deleted_are_reported(stack, calllog):
    job = Job(stack, calllog, store="store", partitions=1)
    job.send(10)
    job.drain()
    job.send(30)
    for deletion in stack.admin.delete_records([TopicPartition(job.name, 0, 25)]).values():
        deletion.result()
    assert "deleted offsets 10 to 24" in job.drain(status=3).stderr
    del job.calls[10:25]
    job.finish()


@pytest.mark.kafka_client
def test_a_damaged_batch_is_not_skipped(stack, calllog):
    job = Job(stack, calllog, store="store", partitions=1)
    job.send(10)
    job.drain()
    damaged = job.send(1)[0].encode()
    job.send(10)
    with open(stack.folder / "kafka" / f"{job.name}-0" / f"{0:020}.log", "r+b") as segment:
        segment.seek(segment.read().index(damaged))
        segment.write(b"9")
    assert "[0]@10 cannot be read" in job.drain(status=1).stderr
    assert job.committed() == 10


@pytest.mark.kafka_client
def test_a_missing_topic_is_waited_for(stack, calllog):
    topic = unique("late")
    consumer = calllog.start(
        "consume", "--store=store", "--brokers", stack.brokers, "--topic", topic, "--group", topic
    )
    consumer.until_logged("Kafka has no topic")
    stack.create_topic(topic)
    consumer.until_logged("assigned")
    consumer.stop()


@pytest.mark.kafka_client
def test_metrics_and_readiness(embedded_job):
    job = embedded_job
    consumer = job.start("--dead-letter-file=letters", "--log-format=json").until_ready()
    job.send(60)
    job.send_raw(['1,"Ann ""A""",2018-03-07 08:05:00,1'] * 200)
    consumer.until_unready("most recent records are rejected")
    assert consumer.get("/healthz")[0] == 200
    job.send(400)
    consumer.until_ready()
    job.until_committed()
    wait_for(
        lambda: consumer.get("/metrics")[1].count('calllog_lag_records{partition="') == 6, "lag"
    )
    wait_for(lambda: consumer.metric("lag_records") == 0, "no lag")
    assert consumer.metric("records_total") == consumer.metric("flush_records_sum") == 660
    assert consumer.metric('dead_letters_total{cause="party"}') == 200
    assert consumer.metric("flush_seconds_count") >= 660 / 30
    in_bucket = sum(row.startswith("03_") for row in model.table(job.calls))
    assert consumer.metric('rows_total{bucket="03"}') == in_bucket
    job.finish(consumer)
    assert "Ann" not in consumer.log
    assert {json.loads(line)["level"] for line in consumer.log.splitlines()} == {"info", "warning"}


def secure(stack, mechanism, password):
    return [
        f"--brokers=127.0.0.1:{stack.port('kafka-tls')}",
        "-Xsecurity.protocol=SASL_SSL",
        f"-Xssl.ca.location={stack.folder}/certificate.pem",
        f"-Xsasl.mechanism={mechanism}",
        "-Xsasl.username=calllog",
        f"-Xsasl.password={password}",
    ]


@pytest.mark.kafka_client
def test_tls_and_sasl_with_a_secret_from_a_file(stack, calllog, embedded_job):
    job = embedded_job
    job.send(100)
    job.send_raw(["bad"])
    calllog.write("secret", ["local-only"])
    calllog.write(
        "calllog.toml", ["[kafka]", 'sasl.password = "${file:secret}"', '"debug" = "all"']
    )
    options = secure(stack, "PLAIN", "")[:-1]
    log = job.drain(*options, "--config=calllog.toml", "--log-level=debug", status=3).stderr
    assert "local-only" not in log
    job.finish()


@pytest.mark.kafka_client
def test_a_wrong_password_is_named_and_not_shown(stack, calllog, embedded_job):
    calllog.env["SECRET"] = "wrong-secret"
    consumer = embedded_job.start(*secure(stack, "PLAIN", "${env:SECRET}"))
    consumer.until_logged("Authentication failed")
    consumer.stop()
    assert "wrong-secret" not in consumer.log


def librdkafka_version(calllog):
    said = calllog("consume", "--store=none", "-Xno.such=1", status=2).stderr
    return tuple(map(int, re.search(r"librdkafka (\d+)\.(\d+)\.(\d+)", said).groups()))


@pytest.mark.long
@pytest.mark.parametrize("calllog", ["librdkafka-2.8"], indirect=True)
def test_librdkafka_variant_loads_that_release(calllog):
    assert librdkafka_version(calllog)[:2] == (2, 8)


def test_scram_works_with_a_new_librdkafka(stack, calllog, embedded_job):
    """Python's client brings one along."""
    job = embedded_job
    (library,) = (f for f in metadata.files("confluent-kafka") if f.name.startswith("librdkafka-"))
    calllog.env["LD_PRELOAD"] = str(library.locate())
    assert librdkafka_version(calllog) >= FIRST_WITH_SCRAM
    job.send(100)
    job.finish(job.start(*secure(stack, "SCRAM-SHA-256", "local-only")))


@pytest.mark.kafka_client
def test_scram_works_or_fails_by_librdkafka_version(stack, calllog, embedded_job):
    job = embedded_job
    job.send(100)
    consumer = job.start(*secure(stack, "SCRAM-SHA-256", "local-only"))
    if librdkafka_version(calllog) >= FIRST_WITH_SCRAM:
        job.finish(consumer)
    else:
        consumer.until_unready("SCRAM with Kafka 4 needs librdkafka 2.6.1")
        consumer.stop()
        assert job.committed() == 0
