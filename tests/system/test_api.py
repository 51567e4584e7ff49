import base64
import contextlib
import json
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests import model
from tools.stack.servers import free_port, unique

LINES = model.calls(600, subscribers=5)
NUMBER = LINES[0].partition(",")[0]


@pytest.mark.sanitized
def test_the_answers_are_those_of_query(calllog):
    calllog.store(LINES)
    calllog("report", "--contacts", calllog.write("names", [f"{NUMBER}\tFront desk"]))
    server = calllog.serve()
    query = ["query", NUMBER, "--from=2018-03", "--to=2018-11"]
    scope = f"number={NUMBER}&from=2018-03&to=2018-11"
    calls = json.loads(calllog(*query, "--output=json").stdout)
    with ThreadPoolExecutor(8) as pool:
        offsets = range(0, len(calls), 7)
        pages = list(pool.map(lambda at: server.ask(f"calls?{scope}&limit=7&offset={at}"), offsets))
    assert [call for page in pages for call in page["calls"]] == calls
    assert [page["more"] for page in pages] == [True] * (len(pages) - 1) + [False]
    assert server.get(f"/api/calls.csv?{scope}")[1] == calllog(*query, "--output=csv").stdout

    activity = server.ask(f"number?{scope}")
    assert activity["name"] == "Front desk"
    assert activity["total"]["seconds"] == sum(call["duration"] for call in calls)
    assert activity["series"]["2018-04"]["made"] == sum(
        call["time"].startswith("2018-04") and call["direction"] == "out" for call in calls
    )
    assert sum(peer["calls"] for peer in activity["peers"]) == len(calls)
    assert sum(day["calls"] for day in server.ask("overview")["days"]) == len(LINES)
    for text in ("FRONT", NUMBER[:-1], f"{NUMBER[:3]}-{NUMBER[3:]}"):
        assert server.ask(f"search?q={text}")["matches"] == [
            {"number": NUMBER, "name": "Front desk"}
        ]
    assert server.ask("search?q=%25")["matches"] == []
    server.stop()


def test_a_new_table_calls_and_report_are_seen_without_a_restart(calllog):
    server = calllog.serve()
    assert "there is no table" in server.ask("number?number=1", 503)["error"]
    assert server.ask("overview")["report"] is None
    for count in (1, 2):
        calllog.store([f"1,2,2018-03-07 08:10:0{count},5"])
        server.until(
            lambda n=count: server.ask("number?number=1")["total"]["calls"] == n, "the call"
        )
        calllog("report")
        assert server.ask("overview")["days"][0]["calls"] == count


@pytest.mark.slow
def test_a_table_that_is_recreated_is_read_by_its_own_layout(calllog):
    calllog.store(LINES[:1])
    server = calllog.serve()
    shutil.rmtree(calllog.folder / "calllog-data")
    calllog.store(LINES, "--regions=50")
    calls = len(calllog("query", NUMBER, "--output=csv").stdout.splitlines()) - 1
    server.until(lambda: server.ask(f"number?number={NUMBER}")["total"]["calls"] == calls, "all")


def test_a_purge_takes_a_number_out_of_every_answer(calllog, where):
    peer = next(line.split(",")[1] for line in LINES if line.startswith(NUMBER))
    calllog.store(LINES, *where)
    calllog("report", "--contacts", calllog.write("names", [f"{NUMBER}\tFront desk"]), *where)
    server = calllog.serve(*where)
    paths = ["overview", "search?q=front", f"number?number={peer}", f"calls?number={peer}"]

    def find_number_in_responses():
        responses = [json.dumps(server.ask(path)) for path in paths]
        return [NUMBER in text or "Front" in text for text in responses]

    assert all(find_number_in_responses())
    calllog("purge", "--number", NUMBER, "--yes", *where)
    server.until(lambda: not any(find_number_in_responses()), "the number to vanish")
    own = server.ask(f"number?number={NUMBER}")
    assert (own["name"], own["portrait"], own["total"]["calls"]) == ("", None, 0)
    assert len(server.ask("overview")["top_callers"]) == 4


@pytest.mark.long
def test_a_store_that_is_down_and_comes_back(calllog, gateway):
    door = gateway()
    where = ["--store", door.store, "--table", door.name, "--timezone=UTC"]
    calllog.store(LINES, *where)
    server = calllog.serve(*where, "--timeout=1s")
    total = server.ask(f"number?number={NUMBER}")["total"]
    door.signal("KILL")
    for path in ("number", "calls", "calls.csv"):
        assert door.address in server.ask(f"{path}?number={NUMBER}", 503)["error"]
    door.start()
    server.until(lambda: server.get(f"/api/number?number={NUMBER}")[0] == 200, "recovery")
    assert server.ask(f"number?number={NUMBER}")["total"] == total


@pytest.mark.parametrize("store", ["store", pytest.param("rpc", marks=pytest.mark.long)])
@pytest.mark.exclusive
def test_requests_fail_with_503_while_hbase_is_suspended(stack, calllog, store):
    where = ["--store", getattr(stack, store), "--table", unique("web"), "--timezone=UTC"]
    calllog.store(LINES, *where)
    server = calllog.serve(*where, "--timeout=2s")
    path = f"/api/number?number={NUMBER}"
    stack.script("signal", "hbase", "STOP")
    try:
        with ThreadPoolExecutor(18) as pool:
            assert {status for status, _ in pool.map(server.get, [path] * 18)} == {503}
        assert "no answer" in server.ask("overview")["table"]["problem"]
        assert "calllog_web_store_up 0" in server.get("/metrics")[1]
    finally:
        stack.script("signal", "hbase", "CONT")
    server.until(lambda: server.get(path)[0] == 200, "recovery")
    server.until_logged("can be read again")


def test_concurrent_requests_share_one_timeout_of_an_unresponsive_store(calllog):
    with socket.create_server(("127.0.0.1", 0), backlog=1000) as store:
        store.setblocking(False)

        def count_new_connections():
            count = 0
            with contextlib.suppress(BlockingIOError):
                while True:
                    store.accept()[0].close()
                    count += 1
            return count

        url = f"hbase://127.0.0.1:{store.getsockname()[1]}"
        server = calllog.serve("--store", url, "--timeout=1s")
        path = f"/api/number?number={NUMBER}"
        count_new_connections()
        assert server.get(path)[0] == 503
        connections_per_attempt = count_new_connections()
        with ThreadPoolExecutor(18) as pool:
            assert {status for status, _ in pool.map(server.get, [path] * 18)} == {503}
        assert 0 < count_new_connections() <= 9 * connections_per_attempt


@pytest.mark.slow
def test_a_running_writer_is_followed(calllog):
    calllog.store(LINES[:1])
    server = calllog.serve()
    writer = calllog.start("replay", "-")
    for count in range(1, 5):
        print(f"1,2,2018-03-07 08:10:0{count},5", file=writer.process.stdin, flush=True)
        server.until(lambda n=count: server.ask("number?number=1")["total"]["calls"] == n, "a call")
    writer.process.stdin.close()
    writer.wait()
    calllog("purge", "--number=2", "--yes")
    server.until(lambda: server.ask("number?number=1")["total"]["calls"] == 0, "the purge")


@pytest.mark.slow
def test_downloads_that_are_never_read_block_nothing(calllog):
    note = "x" * 2000
    calls = (f"1,{peer},2018-03-07 08:10:00,5" for peer in range(2, 5000))
    calllog.store([model.with_fields(call, note=note) for call in calls])
    server = calllog.serve()
    with contextlib.ExitStack() as connections:
        for _ in range(16):
            client = connections.enter_context(socket.create_connection(server.address.split(":")))
            client.sendall(b"GET /api/calls.csv?number=1 HTTP/1.1\r\nHost: localhost\r\n\r\n")
        server.until_logged("download begun", times=16)
        assert "downloads" in server.ask("calls.csv?number=1", 429)["error"]
        assert server.ask("number?number=2")["total"]["calls"] == 1
        assert "cut off" not in server.log
    server.until(lambda: server.get("/api/calls.csv?number=2")[0] == 200, "room")


def test_the_access_log_says_who_looked_at_what(calllog):
    calllog.store(LINES)
    tokens = {"desk-1": "1" * 16, "auditor": "2" * 16}
    users = calllog.write("users", ["\ufeffname,token\r", *map(",".join, tokens.items())])
    server = calllog.serve("--users", users, "--access-log=access")
    wrong = base64.b64encode(b"auditor:" + b"3" * 16).decode()
    for path, shown in {
        f"number?number={NUMBER}&period=2018-03": "Bearer " + tokens["desk-1"],
        f"calls.csv?number={NUMBER}": "Bearer " + tokens["auditor"],
        f"calls?number=5&token={tokens['auditor']}": "Basic " + wrong,
    }.items():
        server.get("/api/" + path, {"Authorization": shown})
    assert server.get("/healthz") == (200, "alive\n")
    metrics = server.get("/metrics", {"Authorization": "Bearer " + tokens["auditor"]})[1]
    assert 'requests_total{path="/api/calls",status="401"} 1' in metrics

    entries = calllog.letters("access")
    assert [(each["user"], each["number"], each["outcome"]) for each in entries] == [
        ("desk-1", NUMBER, "shown"),
        ("auditor", NUMBER, "download begun"),
        ("auditor", NUMBER, "download complete"),
        ("auditor", "5", "wrong token"),
    ]
    assert (entries[0]["address"], entries[0]["period"]) == ("127.0.0.1", "2018-03")
    assert not any(digit * 16 in f"{entries}{server.log}" for digit in "123")


def test_nothing_is_shown_without_an_entry_in_the_access_log(calllog):
    calllog.store(LINES)
    server = calllog.serve("--access-log=/dev/full")
    for path in ("calls", "calls.csv"):
        assert server.ask(f"{path}?number={NUMBER}", 503) == {
            "error": "the access log cannot be written"
        }


def test_bad_requests(calllog):
    calllog.store(LINES)
    server = calllog.serve()
    for path in (
        "number",
        "number?number=1&period=2018-13",
        "calls?number=1&limit=1001",
        "calls?number=1&form=2018",
    ):
        assert server.ask(path, 400)["error"]
    assert server.get("/../report.db")[0] == 404
    for host in ("example.test", "127.0.0.1.example.test", "localhost@example.test"):
        assert server.get("/api/overview", {"Host": host})[0] == 403
    assert server.get("/api/overview", {"Sec-Fetch-Site": "cross-site"})[0] == 403

    def status_of(request):
        with socket.create_connection(server.address.split(":")) as connection:
            connection.sendall(request)
            return connection.recv(12)[9:]

    assert (
        status_of(b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999\r\n\r\n")
        == b"405"
    )
    assert status_of(b"GET / HTTP/1.1\r\nHost: localhost\r\n" + b"A: b\r\n" * 3000) == b"400"


def test_tokens(calllog):
    listen = f"--listen=0.0.0.0:{free_port()}"
    assert "needs --token" in calllog("serve", listen, status=2).stderr
    assert "at least 16" in calllog("serve", listen, "--token=short", status=2).stderr
    token = "0123456789abcdef%41"
    server = calllog.serve("--token", f"${{file:{calllog.write('token', [token + ' '])}}}")
    basic = base64.b64encode(f"anyone:{token}".encode()).decode()
    for shown, status in {
        "": 401,
        f"Bearer {token}x": 401,
        "Basic !": 401,
        f"Bearer {token}": 200,
        f"bearer {token}": 200,
        f"Basic {basic}": 200,
    }.items():
        assert server.get("/", {"Authorization": shown})[0] == status
    server.stop()
    assert token not in server.log
