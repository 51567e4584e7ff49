"""Logging in to HBase's gateway and to Kafka."""

import subprocess
import time

import pytest

from tests import model
from tests.system.programs import Job
from tests.system.secure_table import SecureJob
from tools.stack.cluster.kdc import REALM
from tools.stack.servers import unique, wait_for

long = pytest.mark.long
SASL_AND_HTTP = ["gateway", "gateway-http", "rpc"]


@pytest.mark.parametrize(
    "gateway",
    [
        "gateway",
        pytest.param("gateway-http", marks=long),
        pytest.param("gateway-integrity", marks=long),
        pytest.param("gateway-authentication", marks=long),
        pytest.param("gateway-thrift1", marks=long),
        pytest.param("rpc", marks=long),
    ],
)
def test_a_keytab_writes_and_a_ticket_cache_reads(hbase, table, calllog, gateway):
    user = table.create().add_user("RW")
    lines = model.calls(3000)  # requests and replies of many SASL buffers
    calllog.store(lines, *table.options(user, gateway))
    cache = calllog.folder / "cache"
    hbase.kdc.kinit(user, cache)
    calllog.env["KRB5CCNAME"] = str(cache)
    assert calllog.scan(*table.where(gateway), "--kerberos") == model.table(lines)


@pytest.mark.sanitized
@long
@pytest.mark.parametrize("gateway", ["gateway", "gateway-http", "rpc"])
def test_many_threads_log_in_at_once(table, calllog, gateway):
    user = table.create().user("RW", gateway)
    calllog.store(model.calls(2000), *user, "--writers=8")
    assert len(calllog("export", *user).stdout.splitlines()) == 2001


@long
def test_too_little_protection_is_refused(table, calllog):
    user = table.create().add_user("R")
    asked = "--kerberos-protection=privacy"
    calllog("scan", *table.options(user), asked)
    refused = calllog("scan", *table.options(user, "gateway-integrity"), asked, status=1)
    assert "offers only integrity" in refused.stderr
    refused = calllog("scan", *table.options(user, "gateway-http"), asked, status=2)
    assert "hbase+https://" in refused.stderr


@pytest.mark.parametrize("gateway", SASL_AND_HTTP)
@pytest.mark.long
def test_each_mistake_is_named(hbase, table, calllog, gateway):
    def error(*options, status=1):
        return calllog("scan", *table.where(gateway), *options, status=status).stderr

    def keytab(user):
        return f"--kerberos-keytab={hbase.kdc.keytab(user)}"

    good = keytab(table.owner_name)
    assert "give --kerberos" in error()
    assert "run kinit" in error("--kerberos")
    assert "keytab none: No such file" in error("--kerberos-keytab=none", status=2)
    assert "cannot read the keytab text" in error(
        "--kerberos-keytab", calllog.write("text", ["no keys"]), status=2
    )
    assert f"no key for the principal bob; it holds {table.owner_name}@" in error(
        good, "--kerberos-principal=bob", status=2
    )
    assert f"Server none/localhost@{REALM} not found" in error(good, "--kerberos-service=none")
    hbase.kdc.keytab("other/localhost")
    assert "refuses the Kerberos ticket for other/localhost" in error(
        good, f"--kerberos-service=other/_HOST@{REALM}"
    )

    removed, changed = unique("removed"), unique("changed")
    keytabs = keytab(removed), keytab(changed)
    hbase.kdc.admin("delprinc", removed)
    hbase.kdc.admin("cpw", "-randkey", changed)
    assert "the KDC does not know this principal" in error(keytabs[0])
    assert "is up to date" in error(keytabs[1])


@long
@pytest.mark.parametrize("gateway", SASL_AND_HTTP)
def test_a_wrong_clock_is_made_up_for_or_named(hbase, table, calllog, gateway):
    command = ["faketime", "-f", "-1h", calllog.binary, "scan", *table.create().user("R", gateway)]
    env = calllog.env | {"FAKETIME_DONT_FAKE_MONOTONIC": "1"}
    subprocess.run(command, env=env, check=True)
    # By default the library takes its time from the KDC.
    strict = calllog.folder / calllog.write("krb5.conf", ["[libdefaults]", "kdc_timesync = 0"])
    env["KRB5_CONFIG"] = f"{strict}:{hbase.kdc.config}"
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert "the clocks of this machine and the KDC differ" in done.stderr


def kafka_login(brokers, job, user):
    """Gives the user the rights of a consumer, and returns the options that go with any login."""
    brokers.allow(user, "TOPIC", job.name, "READ")
    brokers.allow(user, "GROUP", job.name, "READ")
    job.kafka = ["--brokers", brokers.kerberos_brokers, "--topic", job.name]
    return ["-Xsecurity.protocol=sasl_plaintext", "--dead-letter-file=letters"]


@pytest.mark.parametrize(
    ("gateway", "seconds"),
    [
        ("gateway-http", 8),
        ("gateway-http", 60),
        ("gateway", 60),
    ],
)
@pytest.mark.long
def test_a_consumer_outlives_its_tickets(brokers, table, calllog, gateway, seconds):
    user = table.create().add_user("RW", ticket_seconds=seconds)
    job = SecureJob(table, table.options(user, gateway))
    calllog.env |= {"KRB5_CLIENT_KTNAME": str(brokers.kdc.keytab(user)), "KRB5CCNAME": "MEMORY:"}
    login = [*kafka_login(brokers, job, user), "-Xsasl.kerberos.min.time.before.relogin=0"]
    consumer = job.start(*login).until_ready()
    expired = time.monotonic() + seconds + 1

    def works_past_the_end():
        past = time.monotonic() > expired
        job.send(10)
        job.until_committed()
        return past

    wait_for(works_past_the_end, "the first tickets to expire")
    assert consumer.metric("ready") == 1
    assert consumer.metric("retries_total") == consumer.metric("commit_failures_total") == 0
    if seconds == 60:  # connections outlive tickets, so it takes new ones to show the renewal
        for server in (gateway, "broker1", "broker2", "broker3"):
            brokers.signal("TERM", server)
            brokers.start(server)
        job.send(100)
    job.finish(consumer)


@long
def test_librdkafka_can_run_kinit_by_itself(brokers, calllog):
    job, user = Job(brokers, calllog, store="store"), unique("user")
    calllog.env |= brokers.kdc.env | {"KRB5CCNAME": str(calllog.folder / "cache")}
    keytab = f"-Xsasl.kerberos.keytab={brokers.kdc.keytab(user)}"
    job.send(100)
    job.drain(*kafka_login(brokers, job, user), keytab, f"-Xsasl.kerberos.principal={user}")
    job.assert_table_is_right()


@long
def test_a_consumer_waits_for_the_kdc(hbase, brokers, table):
    job = SecureJob(table, table.create().user("RW"))
    job.send(100)
    hbase.signal("KILL", "kdc")
    consumer = job.start()
    consumer.until_unready("Cannot contact any KDC")
    hbase.start("kdc")
    job.finish(consumer)
