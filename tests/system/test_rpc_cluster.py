"""HBase's own RPC and `replay --bulk`, on two region servers with Kerberos and HDFS."""

import pytest

from tests import model
from tests.system.programs import run_contract_suite
from tests.system.secure_table import SecureJob
from tools.stack.cluster import running_cluster
from tools.stack.cluster.hbase import SUPERUSER
from tools.stack.servers import unique

LONG = pytest.mark.long


@pytest.fixture
def rpc(hbase, table):
    """The owner's options for a new table that has regions on both servers."""
    options = table.options(table.owner_name, "rpc")
    table.calllog("init", *options, "--timezone=UTC")
    for name in (table.name, table.companion):
        hbase.run_admin_command("distribute", name, 0)
    return options


@pytest.fixture
def job(brokers, table, rpc):
    return SecureJob(table, rpc)


@LONG
def test_the_table_contract(hbase):
    login = hbase.kdc.env | {"CONTRACT_KEYTAB": str(hbase.kdc.keytab(SUPERUSER))}
    run_contract_suite(hbase.rpc, hbase.rpc, unique("contract:rows"), env=login)


@pytest.mark.long
def test_a_consumer_follows_moves_a_split_and_a_merge(hbase, table, job):
    consumer = job.start().until_ready()
    for command, *args in (["distribute", 1], ["split", "02_15"], ["merge-first-two"]):
        job.send(2000, model.records)
        hbase.run_admin_command(command, table.name, *args)
        job.send(2000)
        job.until_committed()
    job.finish(consumer)


@pytest.mark.long
def test_a_closed_region_holds_back_only_the_calls_that_need_it(hbase, table, job, calllog):
    consumer = job.start().until_ready()
    hbase.run_admin_command("close-first-region", table.name)
    for _ in range(5):
        job.send(200)
        free = [x for x in job.calls if not any(r.startswith("00") for r in model.rows_of(x))]
        consumer.until_stored(len(free))
    assert consumer.metric("calls_total") == len(free) < len(job.calls)
    assert job.committed() < 200
    consumer.until_unready("offline")
    hbase.run_admin_command("open-first-region", table.name)
    job.finish(consumer)


@LONG
def test_a_change_of_master_and_the_death_of_the_server_of_meta(hbase, table, job, calllog):
    consumer = job.start().until_ready()
    hbase.start("master2")
    try:
        hbase.signal("TERM", "master")
        calllog("init", *job.options[:3], table.name + "2", *job.options[4:], "--timezone=UTC")
        hbase.signal("KILL", hbase.region_server_of("hbase:meta"))
        job.send(2000)
        job.finish(consumer)
        # A server that cannot report an opened region to its master ends, in the next test.
        hbase.wait_for_region_transitions()
    finally:
        hbase.signal("TERM", "master2")


@pytest.mark.long
def test_tls_with_a_client_certificate(hbase, table, rpc, calllog):
    secure = [word.replace("+rpc:", "+rpcs:") if isinstance(word, str) else word for word in rpc]
    certificate = hbase.folder / "certificate.pem"
    assert "not trusted" in calllog("scan", *secure, status=1).stderr
    secure += ["--gateway-ca-file", certificate]
    assert "--tls-cert-file" in calllog("scan", *secure, status=1).stderr
    secure += ["--tls-cert-file", certificate, "--tls-key-file", hbase.folder / "key.pem"]
    lines = model.calls(3000)
    calllog.store(lines, *secure)
    calllog.assert_holds(lines, *secure)


def staging_folder(cluster, user):
    folder = "/" + unique("stage")
    cluster.run_admin_command("create-directory", folder, user)
    return f"--bulk=webhdfs://localhost:{cluster.port('webhdfs')}{folder}"


@pytest.mark.long
def test_a_bulk_load_through_webhdfs(hbase, table, rpc, calllog):
    user = table.add_user("RWC")
    lines = model.records(3000)
    command = ["replay", calllog.write("calls", lines), *table.options(user, "rpc")]
    denied = calllog(*command, staging_folder(hbase, "nobody"), status=1).stderr
    assert "Permission denied" in denied
    bulk = staging_folder(hbase, user)
    hbase.run_admin_command("replicate", table.name)
    assert "--allow-replicated" in calllog(*command, bulk, status=2).stderr
    calllog(*command, bulk, "--allow-replicated")
    calllog.assert_holds(lines, *rpc)


@LONG
def test_a_killed_bulk_load_shows_in_a_check_and_can_be_run_again(hbase, table, rpc, calllog):
    # Only the callers' rows need the region that is closed.
    lines = [x for x in model.calls(5000) if model.rows_of(x)[0] < "01" < model.rows_of(x)[1]]
    command = ["replay", calllog.write("calls", lines), "--bulk=stage", *rpc]
    hbase.run_admin_command("close-first-region", table.name)
    load = calllog.start(*command)
    load.until_logged("retrying")
    load.until(lambda: calllog("scan", "--prefix=05", *rpc).stdout, "some mirrors")
    load.kill()
    hbase.run_admin_command("open-first-region", table.name)
    missing = calllog("replay", "calls", "--check", *rpc, status=3).stdout.splitlines()[1:]
    assert len(missing) == len(set(lines))
    calllog(*command)
    calllog.assert_holds(lines, *rpc)
    assert not list(calllog.folder.glob("stage/*"))


@LONG
def test_a_bulk_load_through_webhdfs_without_kerberos(calllog):
    with running_cluster(kerberos=False) as cluster:
        cluster.up_hbase()
        calllog.env["HADOOP_USER_NAME"] = "loader"
        where = ["--store", cluster.rpc, "--table", unique("calls"), "--timezone=UTC"]
        lines = model.records(3000)
        calllog("replay", calllog.write("calls", lines), staging_folder(cluster, "loader"), *where)
        calllog.assert_holds(lines, *where)
