import json
import signal

import pytest


def write_workflow(calllog, steps):
    """Each step is a table in which `sql` is the text itself."""
    lines = []
    for name, step in steps.items():
        lines += ["[[step]]", f'name = "{name}"']
        for key, value in step.items():
            if key == "sql":
                value = calllog.write(f"{name}.sql", [value])
            lines.append(f"{key} = {value if key in ('settings', 'csv') else json.dumps(value)}")
    return calllog.write("flow.toml", lines)


@pytest.fixture
def run(calllog):
    calllog.store(["1,2,2018-03-07 08:10:00,0005"])

    def start(status=0, **steps):
        return calllog("report", "--workflow", write_workflow(calllog, steps), status=status).stderr

    return start


@pytest.mark.sanitized
def test_captured_values_are_bound_and_reach_all_later_steps(calllog, run):
    hostile = "'); DROP TABLE t; --"
    calllog.write("mine.csv", ["\ufeffid;note", f'007;"{hostile}"', "", '8;"two', 'lines"', "9"])
    said = run(
        first={
            "csv": '{mine = "mine.csv"}',
            "sql": "SELECT note FROM mine WHERE id = '007'",
            "capture": True,
        },
        second={"after": "first", "keep": "mine"},
        last={
            "after": ["second"],
            "keep": ["mine"],
            "settings": "{half = 0.5, sqlite.case_sensitive_like = true}",
            "sql": "CREATE TABLE t AS SELECT :note, :half, 'a' LIKE 'A', duration FROM calls",
        },
    )
    assert "[3/3] last: " in said
    assert calllog.select("SELECT * FROM t") == [(hostile, 0.5, 0, 5)]
    assert calllog.select("SELECT * FROM mine") == [
        ("007", hostile),
        ("8", "two\nlines"),
        ("9", None),
    ]


@pytest.mark.sanitized
def test_a_failure_stops_followers_runs_its_handler_and_keeps_the_old_report(calllog, run):
    run(only={"sql": "CREATE TABLE old AS SELECT 1"})
    said = run(
        status=1,
        broken={
            "sql": "SELECT 1;\n-- note\nSELECT\n  nothing_such FROM calls",
            "on_error": "handler",
        },
        handler={"sql": "SELECT 'handled ' || :failed_step"},
        beside={"sql": "SELECT 'independent'"},
        last={"after": ["broken", "beside"], "sql": "SELECT 'follower'"},
    )
    assert "step broken failed: broken.sql:4: no such column: nothing_such" in said
    assert ["handled broken" in said, "independent" in said, "follower" in said] == [
        True,
        True,
        False,
    ]
    assert calllog.select("SELECT * FROM old") == [(1,)]


def test_independent_steps_run_at_once_and_a_signal_ends_them(calllog, run):
    endless = """SELECT 'began';
        WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i FROM n) SELECT max(i) FROM n"""
    flow = write_workflow(
        calllog, {"a": {"sql": endless}, "b": {"sql": endless}, "c": {"after": ["a", "b"]}}
    )
    running = calllog.start("report", "--workflow", flow)
    running.until_logged("began", times=2)
    assert "another calllog is making" in calllog("report", status=1).stderr
    running.stop(status=1, by=signal.SIGINT)
    assert not list(calllog.folder.glob("report.db*"))


@pytest.mark.parametrize(
    ("steps", "status", "hint"),
    [
        ({"a": {"after": "b"}, "b": {"after": "a"}}, 2, "cycle: a after b after a"),
        ({"first": {}, "b": {"after": "frist"}}, 2, "flow.toml:3: there is no step frist"),
        ({"a": {}, "b": {}}, 2, "nothing follows a or b"),
        ({"../a": {}}, 2, "needs a name"),
        ({"a": {"aftr": "b"}}, 2, "did you mean after?"),
        ({"a": {"settings": "{sqlite.writable_schema = 1}"}}, 2, "writable_schema is refused"),
        ({"a": {"settings": '{"sqlite.threads" = "1; ATTACH"}'}}, 2, "one word"),
        ({"a": {"csv": '{t = "gone.csv"}'}}, 2, "no file gone.csv"),
        ({"a": {"sql": "\nATTACH 'x' AS x"}}, 1, "a.sql:2: a step's SQL has no ATTACH"),
        ({"a": {"sql": "DELETE FROM calls"}}, 1, "readonly"),
        ({"a": {"sql": "SELECT :typo"}}, 1, "a.sql:1: the parameter :typo"),
        ({"a": {"sql": "VALUES (1), (2)", "capture": True}}, 1, "must have one row"),
        ({"a": {"keep": "gone"}}, 1, "have a table gone"),
    ],
)
def test_mistakes(calllog, run, steps, status, hint):
    said = run(status=status, **steps)
    assert hint in said
    assert ("load:" in said) == (status == 1)
    assert not list(calllog.folder.glob("report.db*"))
