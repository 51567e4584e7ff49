"""What goes wrong only where HBase has several servers, or quotas."""

import re

import pytest

from tests.system.secure_table import SecureJob
from tools.stack.servers import wait_for


@pytest.fixture(params=["gateway", pytest.param("rpc", marks=pytest.mark.long)])
def job(request, brokers, table):
    return SecureJob(table, table.create().options(table.owner_name, request.param))


def test_a_closed_region_shows_in_readiness_and_the_log(hbase, table, job):
    consumer = job.start("--call-timeout=7s").until_ready()
    hbase.run_admin_command("close-first-region", table.name)
    job.send(100)
    consumer.until_unready("offline")
    consumer.until_logged("offline")
    consumer.until(lambda: consumer.metric("retries_total") > 0, "a retry")
    consumer.until_logged("; retrying")
    for cause in re.findall(r"warning.*; retrying", consumer.log):
        assert re.search("region.* offline", cause)
    hbase.run_admin_command("open-first-region", table.name)
    job.finish(consumer)


def test_calls_are_committed_while_the_master_is_down(hbase, table, job, calllog):
    consumer = job.start().until_ready()
    hbase.signal("STOP", "master")
    hbase.signal("KILL", "gateway")  # after a failure, a writer asks for the table's layout
    job.send(100)
    consumer.until(lambda: "retrying" in consumer.log or job.committed(), "a write")
    hbase.start("gateway")
    wait_for(lambda: job.committed() == 100, "a commit", seconds=40)
    job.finish(consumer)  # its scan needs no master either


@pytest.mark.parametrize("commits", [1, pytest.param(4, marks=pytest.mark.long)])
def test_under_a_quota_calls_settle_and_the_log_says_why_it_is_slow(hbase, table, job, commits):
    job.send(30_000)
    for name in (table.name, table.companion):
        hbase.run_admin_command("throttle", name, "WRITE_SIZE", 100_000)
    consumer = job.start("--call-timeout=15s")  # a gateway tells of a quota only by silence
    for _ in range(commits):
        before = job.committed()
        wait_for(lambda before=before: job.committed() > before, "a commit", seconds=60)
    consumer.until_logged("quota")
    for name in (table.name, table.companion):
        hbase.run_admin_command("throttle", name, "WRITE_SIZE", 1 << 40)
    job.finish(consumer)


def test_a_dead_region_server_ends_no_export_and_a_skipped_log_loses_no_call(
    hbase, table, job, calllog
):
    consumer = job.start().until_ready()
    hbase.run_admin_command("skip-wal", table.name)
    job.send(1000)
    job.until_committed()
    hbase.signal("KILL", hbase.region_server_of(table.name))
    export = calllog("export", *job.options, "--call-timeout=2s")
    assert "retrying" in export.stderr
    assert len(export.stdout.splitlines()) == 1001
    job.finish(consumer)
