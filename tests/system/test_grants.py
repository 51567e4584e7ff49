"""Each command with the HBase rights that docs/security.md gives it, and with fewer."""

import subprocess

import pytest

from tests import model
from tests.system.secure_table import SecureJob
from tools.stack.cluster.hbase import SUPERUSER
from tools.stack.servers import BULK_LOAD, unique

LONG = pytest.mark.long
GATEWAYS = ["gateway", "gateway-thrift1", "rpc"]


@pytest.mark.parametrize("gateway", GATEWAYS)
@pytest.mark.long
def test_readers_need_r_and_writers_rw(table, calllog, gateway):
    # No default would fit this layout, and these users may not read the table's descriptor.
    table.create("--regions=3", "--cells=lean")
    reader, writer = table.user("R", gateway), table.user("RW", gateway)
    lines = model.calls(300)
    number, calls = lines[0][:11], calllog.write("calls.csv", lines)
    calllog("replay", calls, *writer)

    assert "3 regions" in calllog("init", *reader).stderr
    assert calllog.scan(*reader) == calllog.scan(*table.owner)
    assert number in calllog("query", number, *reader).stdout
    assert len(calllog("export", *reader).stdout.splitlines()) == 301
    for command in (
        ["export", "--hfiles=files"],
        ["verify"],
        ["report"],
        ["replay", "--check", calls],
        ["purge", "--list"],
    ):
        calllog(*command, *reader)
    server = calllog.serve(*reader)
    assert server.get(f"/api/calls?number={number}")[0] == 200
    server.stop()

    calllog("verify", "--repair", *writer)
    calllog("purge", "--number", number, "--yes", *writer)
    assert not any(number in row for row in calllog.scan(*reader))


def test_a_denial_names_the_missing_right(hbase, table, calllog):
    def denial(*command):
        return calllog(*command, status=1).stderr

    stranger = unique("stranger")
    assert f"denies {stranger} the right CREATE on {table.namespace}" in denial(
        "init", "--timezone=UTC", *table.options(stranger)
    )
    table.create()
    calls = calllog.write("calls.csv", model.calls(10))
    assert f"the right WRITE on {table.name}" in denial("replay", calls, *table.user("R"))
    assert f"the right READ on {table.name}\n" in denial("scan", *table.user("", on_companion="R"))
    # Without the companion, a reader would show erased calls.
    assert f"READ on {table.companion}" in denial("query", "1", *table.user("R", on_companion=""))


@pytest.mark.long
def test_a_namespace_is_created_only_by_an_administrator(hbase, table, calllog):
    init = ["init", "--timezone=UTC", "--store", hbase.store, "--table", unique("new") + ":calls"]
    user = unique("user")
    hbase.run_admin_command("grant", "*", user, "C")
    refused = calllog(*init, "--kerberos-keytab", hbase.kdc.keytab(user), status=1)
    assert "the namespace does not exist" in refused.stderr
    calllog(*init, "--kerberos-keytab", hbase.kdc.keytab(SUPERUSER))


@pytest.mark.long
def test_an_upgrade_also_needs_c_on_the_table(table, calllog):
    table.create("--time-view=off")
    calllog.store(model.calls(100), *table.owner)
    assert "CREATE" in calllog("upgrade", *table.user("RW"), status=1).stderr
    calllog("upgrade", *table.user("RWC", on_companion="RW"))
    assert "with a time view" in calllog("init", *table.user("R")).stderr


@pytest.mark.long
def test_a_consumer_goes_on_once_it_has_the_right(hbase, brokers, table):
    user = table.create().add_user("R")
    job = SecureJob(table, table.options(user))
    job.send(100)
    consumer = job.start()
    consumer.until_unready("the right WRITE")
    for name in (table.name, table.companion):
        hbase.run_admin_command("grant", name, user, "RW")
    job.finish(consumer)


def load_through_hdfs(table, user):
    """Does what `export --hfiles` prints, with the cluster's Java for Hadoop's scripts."""
    cluster, calllog = table.cluster, table.calllog
    commands = calllog("export", "--table", table.name, "--hfiles=files").stdout
    folder = calllog.folder / "files"
    java = " ".join(cluster.get_java_command(user))
    hdfs = "org.apache.hadoop.fs.FsShell"
    cluster.run_admin_command("create-directory", folder.parent, user)
    script = f"""hbase() {{ shift; {java} {BULK_LOAD} "$@"; }}
        {java} {hdfs} -put {folder} {folder} && rm -r {folder} || exit
        {commands}"""
    login = {"GATEWAY": cluster.store, "CALLLOG_KERBEROS_KEYTAB": str(cluster.kdc.keytab(user))}
    done = subprocess.run(["bash", "-c", script], env=calllog.env | login, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()[-3000:]
    assert calllog.scan(*table.owner) == calllog.scan("--table", table.name)
    calllog("verify", *table.owner)
    return commands


@pytest.mark.long
def test_a_bulk_load_through_hdfs_needs_rc(table, calllog):
    calllog.store(model.calls(2000), "--table", table.name)
    load_through_hdfs(table, table.create().add_user("RC"))


@pytest.mark.long
def test_a_bulk_load_of_more_than_32_files_for_a_region(hbase, table, calllog):
    calllog.store(model.calls(2000), "--table", table.name, "--regions=40")
    table.create("--regions=40")
    hbase.run_admin_command(
        "merge-all", table.name
    )  # as HBase's normalizer does with empty regions
    assert "perRegion.perFamily=40 " in load_through_hdfs(table, table.add_user("RC"))


@LONG
def test_each_command_works_with_its_kafka_acls_alone(brokers, calllog):
    topic, lines = unique("calls"), model.calls(100)
    calllog.env |= brokers.kdc.env | {"KRB5CCNAME": str(calllog.folder / "tickets")}
    kafka = ["--brokers", brokers.kerberos_brokers, "--topic", topic]
    kafka += ["-Xsecurity.protocol=sasl_plaintext", "-Xsasl.kerberos.min.time.before.relogin=0"]

    def log_in(*rules):
        user = unique("user")
        for rule in rules:
            brokers.allow(user, *rule)
        brokers.kdc.kinit(user, calllog.folder / "tickets")

    log_in(("TOPIC", topic, "WRITE", "CREATE"))
    calllog("ship", calllog.write("calls", [*lines, "bad"]), *kafka)
    log_in(("TOPIC", topic, "READ"))
    calllog("replay", *kafka, "--store=replayed", status=3)
    letters = topic + ".dead-letters"
    log_in(
        ("TOPIC", topic, "READ"), ("GROUP", topic, "READ"), ("TOPIC", letters, "WRITE", "CREATE")
    )
    calllog("consume", *kafka, "--group", topic, "--store=consumed", "--exit-at-end", status=3)
    assert len(brokers.records(letters)) == 1
    for store in ("replayed", "consumed"):
        calllog.assert_holds(lines, "--store", store)
