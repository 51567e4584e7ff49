"""What each released format version wrote must keep opening. See tests/stored/README.md."""

import json
import shutil
from datetime import date

import pytest

from tests import model, report_model
from tools.stack.servers import ROOT

ERASED = "15837312345"


@pytest.fixture(params=sorted(path.name for path in (ROOT / "tests/stored").glob("v*")))
def version(request):
    return request.param


@pytest.fixture
def lines(version, calllog):
    shutil.copytree(ROOT / "tests/stored" / version, calllog.folder, dirs_exist_ok=True)
    return (calllog.folder / "calls.csv").read_text().splitlines()


def test_the_store_and_the_dead_letters(calllog, version, lines):
    mended = ["102,s,2018-03-07 08:10:00,0005", "102,é,2018-03-07 08:11:00,0006"]
    if version != "v1":
        lines += model.without(ERASED, (calllog.folder / "records.jsonl").read_text().splitlines())
        mended = [model.with_fields(call, cause="16") for call in mended]
    assert calllog.has_time_view("--store=store") == (version != "v1")
    calllog.assert_holds(lines, "--store=store", zone="Asia/Shanghai")
    calllog(
        "replay",
        "--dead-letters",
        "rejected.jsonl",
        "--any-party",
        "--encoding=latin1",
        "--store=store",
    )
    calllog.assert_holds(lines + mended, "--store=store", zone="Asia/Shanghai")
    calllog("verify", "--store=store")


@pytest.mark.parametrize("version", ["v2"], indirect=True)
def test_the_erasure_rule(calllog, lines):
    assert (
        "1 record left out as erased" in calllog("replay", "records.jsonl", "--store=store").stderr
    )
    assert ERASED not in calllog("scan", "--store=store").stdout


def test_the_report(calllog, lines):
    assert report_model.read(calllog.report().cursor()) == report_model.tables(
        lines, date(2019, 1, 1)
    )
    assert sum(day["calls"] for day in calllog.serve().ask("overview")["days"]) == len(lines)


def test_the_shippers_state(calllog, job, lines):
    state = calllog.folder / "calllog-ship.json"
    stored = json.loads(state.read_text())
    (position,) = stored["topics"]["calllog"].values()
    stored["topics"] = {job.name: {str(calllog.folder / "calls.csv"): position}}
    state.write_text(json.dumps(stored))
    calllog("ship", calllog.write("calls.csv", [*lines, "new"]), *job.kafka)
    assert job.stack.records(job.name) == ["new"]
