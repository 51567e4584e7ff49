"""Every kind of gateway, found from its address alone."""

import contextlib
import socket
import subprocess

import pytest

from tests import model
from tests.system.programs import run_contract_suite
from tests.system.proxies import AuthenticatingProxy
from tools.stack.servers import free_port, unique

WIRES = [[], ["-c"], ["-f"], ["-hsha", "-c"], ["--http"], ["--https"]]
# Together with the default gateway, these have each interface, protocol and transport.
SAMPLE = [("thrift2", ["-hsha", "-c"]), ("thrift1", ["--https"])]
KINDS = [
    pytest.param(
        api,
        flags,
        id=api + "".join(flags),
        marks=[] if (api, flags) in SAMPLE else pytest.mark.long,
    )
    for api in ("thrift2", "thrift1")
    for flags in WIRES
]


@pytest.mark.parametrize(("api", "flags"), KINDS)
def test_the_table_contract_creation_and_all_views(stack, calllog, gateway, api, flags):
    store = gateway(api, *flags).store
    certificate = str(stack.folder / "certificate.pem")
    run_contract_suite(store, stack.store, unique("contract:rows"), certificate)

    table = ["--table", unique("made"), "--timezone=UTC"]
    through = ["--store", store, "--gateway-ca-file", certificate, *table]
    if api == "thrift1" or {"-f", "-hsha"} & set(flags):
        refusal = calllog("init", *through, status=1).stderr
        assert "nothing was created" in refusal
        assert refusal.endswith(calllog("init", *table, "--print-ddl").stdout)
        assert "created" in calllog("init", "--store", stack.store, *table).stderr
    lines = model.records(300, subscribers=10)
    lines += [model.with_fields(model.calls(1)[0], leg=str(leg)) for leg in range(300)]
    calllog.store(lines, *through)
    assert calllog.has_time_view(*through)
    calllog.assert_holds(lines, *through)
    calllog("verify", *through)

    number = model.caller_of(lines[0])
    calllog("purge", "--number", number, "--yes", *through)
    calllog.store(lines, *through)
    calllog.assert_holds(model.without(number, lines), *through)


@pytest.mark.parametrize("kind", [["thrift1"], ["thrift2", "-f"]], ids="".join)
@pytest.mark.long
def test_a_gateway_that_cannot_add_the_companion_prints_the_commands(stack, calllog, gateway, kind):
    name = unique("java")
    stack.run_admin_command("create", name)
    table = ["--table", name, "--timezone=UTC"]
    through = ["--store", gateway(*kind).store, *table]
    bare, full = model.calls(50), model.records(50, seed=2)
    calllog.store(bare, *through)

    create = f"\ncreate '{name}.companion', {{NAME => 't'"
    assert create in calllog("replay", calllog.write("full", full), *through, status=1).stderr
    assert create in calllog("purge", "--before=2019", "--yes", *through, status=1).stderr
    refusal = calllog("upgrade", *through, status=1).stderr
    assert create in refusal
    assert f"\nalter '{name}', {{NAME => 'f1'" in refusal
    assert calllog.scan(*through) == model.table(bare)

    calllog("upgrade", "--store", stack.store, *table)
    calllog.store(full, *through)
    assert calllog.has_time_view(*through)
    calllog.assert_holds(bare + full, *through)


@pytest.mark.long
def test_a_page_of_the_largest_records_is_more_than_thrift_takes_in_one_reply(calllog, job):
    calls = [f"101,{1000 + i},2018-03-07 08:05:00,0005" for i in range(1200)]
    lines = [model.with_fields(call, note="x" * 100_000) for call in calls]
    calllog("replay", calllog.write("calls", lines), *job.where, "--timezone=UTC")
    for period in [], ["--from=2018"]:
        assert calllog("export", *job.where, *period).stdout.count("\n") == 1 + len(lines)
        calllog("verify", *job.where, *period)


def test_https_checks_the_certificate_and_its_name(stack, calllog, gateway):
    door = gateway("thrift2", "--https")
    assert "certificate is not trusted" in calllog("scan", "--store", door.store, status=1).stderr
    trusted = ["--gateway-ca-file", stack.folder / "certificate.pem"]
    other_name = door.store.replace("127.0.0.1", "127.1")
    assert "another host name" in calllog("scan", "--store", other_name, *trusted, status=1).stderr


@pytest.mark.long
def test_a_proxy_in_front_asks_for_credentials(calllog, job, gateway):
    door = gateway("thrift2", "--http")
    assert "hbase+http://" in calllog("scan", "--store=hbase://" + door.address, status=1).stderr
    with contextlib.closing(AuthenticatingProxy(door.port, "user:p@ss word")) as proxy:
        consumer = job.start(store=f"hbase+http://user:p%40ss word@{proxy.address}").until_ready()
        proxy.credentials = "changed"
        job.send(100)
        consumer.until_unready("access denied")
        assert job.committed() == 0
        proxy.credentials = "user:p@ss word"
        job.finish(consumer)
        assert "word@" not in consumer.log

        table = [f"--store=hbase+http://user@{proxy.address}", "--table", job.name]
        calllog("scan", *table, env={"CALLLOG_GATEWAY_PASSWORD": "p@ss word"})
        proxy.challenge = "Negotiate"
        assert "Kerberos" in calllog("scan", *table, status=1).stderr


@pytest.mark.long
def test_a_read_only_gateway_fails_a_replay_at_once(calllog, job, gateway):
    calllog("init", *job.where, "--timezone=UTC")
    store = gateway("thrift2", "-ro").store
    done = calllog("replay", "-", *job.where, "--store", store, stdin=model.calls(1)[0], status=1)
    assert "read-only" in done.stderr


@pytest.mark.long
def test_an_empty_table_behind_thrift1_still_tells_its_layout(stack, calllog, job, gateway):
    through = ["--store", gateway("thrift1").store]
    calllog("init", *job.where, "--timezone=Asia/Shanghai", "--regions=10")
    assert "10 regions, Asia/Shanghai" in calllog("init", *job.where, *through).stderr

    through += ["--table", unique("java")]
    stack.run_admin_command("create", through[-1])
    assert "needs --timezone" in calllog("init", *through, status=2).stderr
    refusal = calllog("init", *through, "--timezone=UTC", "--regions=10", status=2).stderr
    assert "--regions 6 would agree" in refusal


def test_what_is_no_gateway_gets_one_line(stack, calllog):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for address, hint in [
            (f"127.0.0.1:{free_port()}", "gateway running"),
            (f"127.0.0.1:{silent.getsockname()[1]}", "no answer"),
            (stack.brokers, "give --kerberos for one that uses Kerberos"),
        ]:
            error = calllog("scan", "--store=hbase://" + address, "--timeout=2s", status=1).stderr
            assert hint in error
            assert error.count("\n") == 1


@pytest.mark.long
def test_a_scan_outlives_its_gateway(calllog, job, gateway):
    lines = model.calls(10_000)
    calllog("replay", calllog.write("calls", lines), *job.where, "--timezone=UTC")
    door = gateway()
    command = [calllog.binary, "scan", *job.where, "--store", door.store]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as scan:
        first = scan.stdout.readline()
        door.signal("KILL")
        door.start()
        assert (first + scan.stdout.read()).splitlines() == model.table(lines)
    assert scan.returncode == 0
