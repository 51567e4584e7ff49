"""The product on HBase 1.3.1, outside CI. tools/scripts/test-hbase1 runs it."""

import pytest

from tests import model
from tests.system.programs import Job, run_contract_suite
from tools.stack.servers import unique


@pytest.fixture
def stack(session_stack):
    """Skips the cleanup after each test, whose admin client needs HBase 2."""
    return session_stack


@pytest.fixture(params=["thrift2", "thrift1"])
def store(request, gateway):
    return gateway(request.param).store


def test_the_table_contract(stack, store):
    table = unique("contract")
    stack.script("java", "Hbase1Table", table, "a,b", "M")
    # These gateways do not show a family's configuration.
    run_contract_suite(store, store, table, skip="*.CreatingAgainChangesNothing/*")


def test_the_main_job_and_the_tools(stack, calllog, store):
    job = Job(stack, calllog, store)
    job.where.append("--timezone=UTC")
    assert "nothing was created" in calllog("init", *job.where, status=1).stderr
    for table, families in (job.name, "f1,f2"), (job.name + ".companion", "t"):
        stack.script("java", "Hbase1Table", table, families, "00|,01|,02|,03|,04|,05|")

    job.send(10_000)
    job.drain()
    calllog("upgrade", *job.where)
    assert calllog.has_time_view(*job.where)
    job.send(10_000)
    job.drain()
    job.finish()
    calllog("verify", *job.where)
    number = job.calls[0].partition(",")[0]
    own = [line for line in job.calls if number in line]
    assert f"\n{len(own)} calls" in calllog("query", number, *job.where).stdout
    assert sorted(calllog("export", *job.where).stdout.splitlines()[1:]) == sorted(job.calls)
    calllog("purge", "--number", number, "--yes", *job.where)
    calllog.assert_holds(model.without(number, job.calls), *job.where)
