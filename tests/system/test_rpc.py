"""HBase's own RPC and `replay --bulk`, on a single server without security."""

import pytest

from tests import model
from tests.system.programs import Job, run_contract_suite
from tools.stack.servers import free_port, unique


@pytest.fixture
def where(stack):
    return ["--store", stack.rpc, "--table", unique("space") + ":calls", "--timezone=UTC"]


def wide_and_usual_records(count):
    wide = [model.with_fields(model.calls(1)[0], leg=str(leg)) for leg in range(300)]
    return model.records(count, subscribers=10) + wide


def test_the_table_contract(stack):
    run_contract_suite(stack.rpc, stack.rpc, unique("contract:rows"))


@pytest.mark.sanitized
def test_a_consumer_creates_the_table_and_the_gateway_reads_the_same(stack, calllog):
    job = Job(stack, calllog, stack.rpc)
    job.send(3000, model.records)
    job.drain()
    job.finish()
    calllog.assert_holds(job.calls, "--store", stack.store, "--table", job.name)


def test_a_region_splits_in_the_middle_of_a_calls_rows(stack, calllog):
    job = Job(stack, calllog, stack.rpc)
    consumer = job.start().until_ready()
    job.send(1000)
    job.until_committed()
    stack.run_admin_command("split", job.name, "02_15")
    job.send(1000)
    job.finish(consumer)


def test_the_other_commands(calllog, where):
    lines = wide_and_usual_records(1000)
    calllog.store(lines, *where, "--time-view=off")
    calllog("upgrade", *where)
    calllog.assert_holds(lines, *where)
    calllog("verify", *where)
    number = model.caller_of(lines[0])
    assert number in calllog("query", number, *where).stdout
    calllog("purge", "--number", number, "--yes", *where)
    calllog.assert_holds(model.without(number, lines), *where)


def test_a_wrong_address_or_scheme_names_the_right_one(stack, calllog):
    def error(store):
        return calllog("scan", "--store", store, "--timeout=2s", status=1).stderr

    assert "hbase:// for a Thrift gateway" in error(stack.store.replace("hbase:", "hbase+rpc:"))
    assert "hbase+rpc://" in error(stack.rpc.replace("+rpc", ""))
    assert "hbase+rpc:// for one without it" in error(stack.rpc.replace("+rpc", "+rpcs"))
    nobody = f"127.0.0.1:{free_port()}"
    assert "Connection refused" in error(f"hbase+rpc://{nobody}")
    assert "there is no table" in error(stack.rpc.replace("//", f"//{nobody},"))


@pytest.mark.sanitized
def test_a_bulk_load_gives_the_same_table_however_often_it_runs(calllog, where):
    lines = wide_and_usual_records(5000) + model.calls(2000)
    file = calllog.write("calls", [*lines, *lines[:100], "not a call"])
    for _ in range(2):
        calllog("replay", file, "--bulk=stage", *where, status=3)
        calllog.assert_holds(lines, *where)
    calllog("verify", *where)
    assert calllog.letters()[0]["raw"] == "not a call"
    assert not list((calllog.folder / "stage").iterdir())


def test_a_bulk_load_of_a_topic_obeys_erasure_rules(stack, calllog):
    job = Job(stack, calllog, stack.rpc)
    lines = job.send(2000)
    number = model.caller_of(lines[0])
    calllog.store(lines[:1], *job.where, "--timezone=UTC", "--cells=lean")
    calllog("purge", "--number", number, "--yes", *job.where)
    assert "left out as erased" in calllog("replay", *job.kafka, "--bulk=.", *job.where).stderr
    kept = model.without(number, lines)
    assert calllog.scan(*job.where) == list(map(model.lean, model.table(kept)))
    assert calllog.by_time(*job.where) == model.distinct(kept)


def test_a_bulk_load_survives_a_split_and_obeys_a_purge_that_came_meanwhile(stack, calllog, where):
    lines = model.calls(6000)
    number = model.caller_of(lines[0])
    calllog.store(lines[:1000], *where)
    load = calllog.start("replay", "-", "--bulk=stage", *where)
    # More than a pipe holds, so some of these have been read when the write returns.
    load.process.stdin.write("\n".join(lines) + "\n")
    load.process.stdin.flush()
    stack.run_admin_command("split", where[3], "02_15")
    calllog("purge", "--number", number, "--yes", *where)
    load.process.stdin.close()
    load.wait()
    calllog.assert_holds(model.without(number, lines), *where)


@pytest.mark.parametrize("pipe", ["-", "/dev/stdin"])
def test_bulk_loads_of_two_pipes_with_one_name_may_overlap(calllog, where, pipe):
    slow, quick = model.calls(100, seed=1), model.calls(100, seed=2)
    command = ["replay", pipe, "--bulk=stage", *where]
    load = calllog.start(*command)
    load.until(lambda: list(calllog.folder.glob("stage/*")), "its folder")
    calllog(*command, stdin="\n".join(quick) + "\n")
    load.process.stdin.write("\n".join(slow) + "\n")
    load.process.stdin.close()
    load.wait()
    calllog.assert_holds(slow + quick, *where)
    assert not list(calllog.folder.glob("stage/*"))


def test_a_bulk_load_removes_only_the_folder_of_the_same_range_of_a_topic(stack, calllog):
    job = Job(stack, calllog, stack.rpc)
    job.send(2000)
    command = ["replay", *job.kafka, "--bulk=stage", *job.where, "--timezone=UTC"]
    load = calllog.start(*command, "--rate=1")
    load.until(lambda: list(calllog.folder.glob("stage/*")), "its folder")
    load.kill()
    left = list(calllog.folder.glob("stage/*"))
    for end in ("--to-offset=5", "--until=2999"):
        calllog(*command, end)
        assert list(calllog.folder.glob("stage/*")) == left
    calllog(*command)
    assert not list(calllog.folder.glob("stage/*"))
    calllog.assert_holds(job.calls, *job.where)


def test_a_bulk_load_is_refused_where_it_cannot_work(stack, calllog, where):
    file = calllog.write("calls", model.calls(5))
    for store in ("store", stack.store):
        said = calllog("replay", file, "--bulk=stage", "--store", store, status=2).stderr
        assert "hbase+rpc://" in said
    assert "webhdfs://" in calllog("replay", file, "--bulk=hdfs://a/b", *where, status=2).stderr
    assert "--follow" in calllog("replay", file, "--bulk=a", "--follow", *where, status=2).stderr
