import random
from datetime import date, datetime, timedelta

import pytest

from tests import model, report_model
from tools.bench import harness
from tools.stack.servers import unique

AS_OF = date(2021, 1, 8)
EDGES = [
    "1,2,2020-12-31 23:59:59,0005",  # the day before the last seven, in 2020-W53
    "1,2,2021-01-01 00:00:00,0005",  # their first, in the same week; it ties for the longest day
    "1,10,2021-01-03 12:00:00,0004",
    "1,9,2021-01-04 12:00:00,0004",  # 9 ties with 10 as a peer
    "1,1,2021-01-07 23:59:59,0005",  # to oneself
    "1,2,2021-01-08 00:00:00,0005",  # the as-of day
    "1,2,2021-01-09 00:00:00,0500",  # after it
    "3,4,2018-12-31 10:00:00,0003",  # 2019-W01; two calls make the only effective day
    "3,4,2018-12-31 10:30:00,0002",
    "5,6,2019-06-01 10:00:00,0004",  # no effective day, and no target
    "7,8,2019-06-01 10:00:00,0000",
    "7,8,2019-06-01 10:30:01,0000",  # a new session
    "7,80,2019-06-01 11:00:01,0000",  # the same one; within a second, peer and duration decide
    "7,8,2019-06-01 11:00:01,10000",
    "7,8,2019-06-01 11:00:01,0001",
    "anonymous,1,2019-06-01 10:00:00,4294967295",
    "anonymous,1,2019-06-01 11:00:00,4294967295",
]


def dense_calls(seed, count=3000):
    """Short calls around a New Year, so that ties and bounds are common."""
    rng = random.Random(seed)
    numbers = [str(rng.randrange(10 ** rng.randrange(2, 12))) for _ in range(130)]
    start = datetime(2020, 12, 20)
    return [
        f"{rng.choice(numbers)},{rng.choice(numbers[:30])},"
        f"{start + timedelta(days=rng.randrange(25), minutes=15 * rng.randrange(8))},"
        f"{rng.choice([0, 0, 1, 2, 4, 5, 60]):04}"
        for _ in range(count)
    ]


def report(calllog, *options, **expected):
    return calllog("report", f"--as-of={AS_OF}", *options, **expected)


def reported(calllog):
    return report_model.read(calllog.report().cursor())


@pytest.mark.sanitized
@pytest.mark.parametrize("lines", [EDGES, dense_calls(1), []], ids=["edges", "dense", "empty"])
def test_every_table_equals_the_model(calllog, lines):
    calllog.store(lines)
    names = {"1": "Zoë 前台 📞", "3": "=1+1"}
    report(calllog, "--contacts", calllog.write("names", map("\t".join, names.items())))
    assert reported(calllog) == report_model.tables(lines, AS_OF, names)
    assert (calllog.folder / "report.db").stat().st_mode & 0o077 == 0
    assert not list(calllog.folder.glob("*partial"))


def test_without_as_of_no_call_is_left_out(calllog):
    calllog.store([f"1,2,{date.today()} 23:59:59,0005", "1,2,2999-01-01 00:00:00,0005"])
    calllog("report")
    assert calllog.select("SELECT sum(calls) FROM days") == [(2,)]


@pytest.mark.long
def test_memory_does_not_grow_with_one_numbers_calls_or_peers(calllog):
    start = datetime(2020, 1, 1)
    lines = (
        f"1,{i + 2},{start + timedelta(seconds=i)},{5 * (i == 1_999_999)}" for i in range(2_000_000)
    )
    calllog("replay", calllog.write("calls", lines))
    assert harness.measure(["env", "-C", calllog.folder, calllog.binary, "report"]).mebibytes < 350
    assert calllog.select("SELECT * FROM session_steps") == [(1_999_999, 1)]


def test_each_record_of_a_call_counts(calllog):
    lines = ["1,2,2021-01-01 10:00:00,0000"] * 3 + ["2,2,2021-01-02 10:00:00,0030"] * 2
    numbered = [f"{line},{i}'); --" for i, line in enumerate(lines)]
    calllog.store(["caller,callee,time,duration,call_id", *numbered])
    report(calllog)
    assert reported(calllog) == report_model.tables(numbered, AS_OF)


def test_contacts_are_read_as_typed_and_by_the_tables_country(calllog):
    calllog.store(
        ["030 23125001,9990002,2021-01-01 10:00:00,5", "9990003,110,2021-01-01 10:00:00,5"],
        "--country=DE",
    )
    names = ["number,name", "0049 30/23125001,Ada", '"9,990,003",Cy', "\uff19" * 3 + "0002,Di"]
    report(calllog, "--contacts", calllog.write("names", names))
    named = dict(calllog.select("SELECT name, telephone FROM tb_contacts WHERE name <> ''"))
    assert named.keys() == {"Ada", "Cy", "Di"}
    assert named["Ada"] == "+493023125001"


def test_only_the_flag_lets_another_workflow_replace_a_report(calllog):
    calllog.store(EDGES)
    report(calllog)
    mine = ["--workflow", calllog.write("mine.toml", ["[[step]]", 'name = "a"', 'keep = "days"'])]
    config = ["--config", calllog.write("config.toml", ["[report]", 'out = "report.db"'])]
    for options, env in ([], {}), (config, {}), ([], {"CALLLOG_REPORT_OUT": "report.db"}):
        assert "another workflow" in report(calllog, *mine, *options, env=env, status=2).stderr
    assert reported(calllog) == report_model.tables(EDGES, AS_OF)
    report(calllog, *mine, "--out=report.db")
    assert calllog.select("SELECT 1 FROM sqlite_schema WHERE name = 'portrait'") == []


def test_a_period_on_either_store(calllog, where):
    lines = model.calls(3000)
    calllog.store(lines, *where, "--regions=7")
    report(calllog, *where, "--from=2018-03-15", "--to=2018-09")
    inside = [line for line in lines if "2018-03-15" <= line.split(",")[2] < "2018-10"]
    assert reported(calllog) == report_model.tables(inside, AS_OF)
    day = inside[0].split(",")[2][:10]
    report(calllog, *where, "--from", day, "--to", day)
    assert reported(calllog) == report_model.tables([x for x in lines if day in x], AS_OF)


def damaged_java_table(stack, lines):
    """It has lone rows, and keys in old spellings and under the wrong salt."""
    table, rows = unique("java"), []
    for i, line in enumerate(lines):
        caller, callee = model.rows_of(line)
        time, compact = line.split(",")[2], caller.split("_")[2]
        long_spelt = caller.replace(compact, time, 1)
        wrong_salt = caller[:2] + callee[2:]
        choices = (
            [caller],
            [callee],
            [caller, wrong_salt, callee],
            [long_spelt, caller],
            [long_spelt, callee],
        )
        rows += choices[i % 5]
    stack.run_admin_command("create", table)
    stack.run_admin_command("load", table, "\n".join(rows))
    return table


def test_lone_rows_and_old_keys_count_once_for_both_parties(stack, calllog):
    lines = model.calls(2000, subscribers=20)
    report(calllog, "--store", stack.store, "--table", damaged_java_table(stack, lines))
    assert reported(calllog) == report_model.tables(lines, AS_OF)


def test_a_copy_of_the_built_in_workflow_can_be_changed(calllog):
    calllog.store(dense_calls(2))
    calllog("report", "--copy-workflow=mine")
    toml = calllog.folder / "mine/report.toml"
    assert toml.read_text() in calllog("report", "--print-workflow").stdout
    toml.write_text(toml.read_text().replace("top_callers = 100", "top_callers = 3"))
    assert "File exists" in calllog("report", "--copy-workflow=mine", status=1).stderr
    report(calllog, "--workflow", toml)
    assert len(reported(calllog)["top_callers"]) == 3
