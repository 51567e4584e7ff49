"""The example workflows give the same tables on both engines."""

import json

import pytest

from tests import report_model
from tests.system.test_report import AS_OF, EDGES, dense_calls, report
from tests.system.test_spark import from_export, parquet
from tools.stack.servers import ROOT

ON_SPARK = pytest.param("spark", marks=[pytest.mark.java, pytest.mark.long])


@pytest.fixture(params=["sqlite", ON_SPARK])
def run(request, calllog):
    """Runs an example, and returns what gives the sorted rows of its tables."""

    def start(name):
        workflow = ["--workflow", ROOT / "examples" / name / "workflow.toml"]
        if request.param == "sqlite":
            report(calllog, *workflow)
            return lambda table: sorted(calllog.select(f"SELECT * FROM {table}"))
        report(calllog, *workflow, *request.getfixturevalue("on_spark"), *from_export(calllog))
        return lambda table: sorted(parquet(calllog).sql(f"SELECT * FROM {table}").fetchall())

    return start


def test_the_example_of_a_portrait_for_each_peer(calllog, run):
    lines = EDGES + dense_calls(3)
    calllog.store(lines)
    rows = run("peer-portrait")
    views = report_model.views(
        call for call in report_model.parse(lines) if call[2].date() <= AS_OF
    )
    pairs = report_model.grouped(((owner, peer), (day, s)) for owner, peer, day, s in views)
    assert rows("peer_portrait") == sorted(
        (*pair, *report_model.portrait(report_model.totals_by_day(each), AS_OF))
        for pair, each in pairs.items()
    )


def test_the_example_of_failed_calls(calllog, run):
    attempts = [
        ("10:00:00", {"disposition": "ANSWERED", "trunk": "north"}),
        ("10:00:00", {"disposition": "FAILED", "trunk": "north"}),
        ("10:30:00", {"disposition": "busy", "trunk": "north"}),
        ("10:59:59", {"disposition": "CONGESTION", "trunk": "north"}),
        ("11:00:00", {"disposition": "NO ANSWER", "trunk": "north"}),
        ("11:00:00", {"disposition": "FAILED", "dstchannel": "PJSIP/cafe-0000002a"}),
        ("12:00:00", {}),
    ]
    call = {"caller": "1", "callee": "2", "duration": 0}
    calllog.store([json.dumps(call | {"time": f"2020-03-05 {at}"} | more) for at, more in attempts])
    rows = run("failed-calls")
    assert rows("failed_calls") == [
        ("PJSIP/cafe", "2020-03-05 11:00", 1, 1, 100.0),
        ("north", "2020-03-05 10:00", 4, 2, 50.0),
    ]


def test_the_example_of_tags(calllog, run):
    calllog.store(
        [
            "99961803399,1,2018-02-01 10:00:00,0900",
            "99961803399,1,2018-03-01 10:00:00,0030",
            "99985410197,1,2018-03-02 10:00:00,0012",
        ]
    )
    rows = run("tags")
    assert rows("top_tags") == [
        ("city", "north", 1, 30),
        ("city", "south", 1, 12),
        ("plan", "business", 2, 42),
        ("roaming", None, 1, 30),
    ]
