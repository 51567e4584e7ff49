"""Reports on a standalone Spark with two workers, held against the same model as on SQLite."""

import re
import subprocess

import duckdb
import pytest

from tests import model, report_model
from tests.system.test_report import AS_OF, EDGES, damaged_java_table, dense_calls, report
from tests.system.test_workflow import write_workflow
from tools.stack.servers import ROOT, unique

LONG = pytest.mark.long
FOR_THE_PAGE = ["tb_contacts", "portrait", "top_callers", "session_steps", "days", "buckets"]


def parquet(calllog):
    database = duckdb.connect()
    for table in (calllog.folder / "warehouse").iterdir():
        database.read_parquet(f"{table}/*.parquet").create_view(table.name)
    return database


def from_export(calllog):
    calllog("export", "--out=days")
    return ["--day-folders=days"]


def page_tables(calllog):
    return [calllog.select(f"SELECT * FROM {table} ORDER BY 1") for table in FOR_THE_PAGE]


def with_legs(lines):
    """Lines for the model, and the same records for calllog."""
    legs = [(line, str(leg)) for line in lines for leg in range(3)]
    return [",".join(each) for each in legs], [model.with_fields(x, leg=leg) for x, leg in legs]


def test_report_of_an_hbase_table_in_local_mode_equals_the_model(
    stack, calllog, local_spark_options
):
    table_options = ["--store", stack.rpc, "--table", unique("spark"), "--timezone=UTC"]
    calllog.store(EDGES, *table_options)
    report(calllog, *table_options, *local_spark_options)
    assert report_model.read(parquet(calllog)) == report_model.tables(EDGES, AS_OF)


@LONG
def test_hbase_with_further_fields_and_an_erased_number(stack, calllog, on_spark):
    where = ["--store", stack.rpc, "--table", unique("spark"), "--timezone=UTC"]
    modelled, records = with_legs(dense_calls(5, 50))
    lines = [*EDGES, "a_%b,=1,2020-12-01 10:00:00,0007", *dense_calls(1)]
    erased = "77,1,2020-12-24 10:00:00,0009"
    calllog.store([*lines, erased], *where)
    calllog.store(records, *where)
    calllog("purge", "--number=77", "--yes", *where)
    # A purge that was cut short leaves rows that only its rule hides.
    stack.run_admin_command("load", where[3], "\n".join(model.rows_of(erased)))
    names = {"1": "Zoë 前台 📞", "3": "it's \\"}
    named = ["--contacts", calllog.write("names", map("\t".join, names.items()))]

    report(calllog, *where, *named)
    on_sqlite = page_tables(calllog)
    report(calllog, *where, *named, *on_spark)
    assert report_model.read(parquet(calllog)) == report_model.tables(
        lines + modelled, AS_OF, names
    )
    assert page_tables(calllog) == on_sqlite
    assert calllog.serve(*where).ask("number?number=1")["name"] == names["1"]


@LONG
def test_a_period_through_the_time_view(stack, calllog, on_spark):
    where = ["--store", stack.rpc, "--table", unique("spark"), "--timezone=UTC"]
    lines = model.calls(3000)
    calllog.store(lines, *where)
    # This call has no time row, so it shows whether the main table is read.
    stack.run_admin_command("load", where[3], model.rows_of("1,2,2018-04-01 10:00:00,0005")[0])
    report(calllog, *where, *on_spark, "--from=2018-03-15", "--to=2018-09")
    inside = [line for line in lines if "2018-03-15" <= line.split(",")[2] < "2018-10"]
    assert report_model.read(parquet(calllog)) == report_model.tables(inside, AS_OF)


@LONG
def test_a_java_table_behind_a_gateway_while_a_worker_dies(stack, spark, calllog, on_spark):
    lines = model.calls(2000, subscribers=20)
    where = ["--store", stack.store, "--table", damaged_java_table(stack, lines)]
    quorum = f"spark.hadoop.hbase.zookeeper.quorum=127.0.0.1:{stack.port('zookeeper')}"
    options = [*on_spark, f"--spark-arg=--conf={quorum}", f"--as-of={AS_OF}"]
    running = calllog.start("report", *where, *options)
    running.until_logged("[1/7]", seconds=400)  # five other workers share the cores
    spark.kill("worker1")
    running.wait()
    assert report_model.read(parquet(calllog)) == report_model.tables(lines, AS_OF)


@LONG
def test_day_folders_are_published_to_mysql(calllog, on_spark, sql):
    modelled, records = with_legs(EDGES[:3])
    lines = [*EDGES[3:], "-x,''+y,2020-12-01 10:00:00,0007"]
    calllog.store(lines)
    calllog.store(records)
    report(calllog, *on_spark, *from_export(calllog))
    lines[-1] = lines[-1].replace("''", "'")  # replay takes one apostrophe for a guard
    assert report_model.read(sql) == report_model.tables(lines + modelled, AS_OF)


@LONG
def test_parameters_functions_and_a_failure(calllog, on_spark):
    calllog.store(EDGES)
    options = [*on_spark, *from_export(calllog), "--workflow"]
    hostile = "'); DROP TABLE t; -- \\ ${env:HOME}"
    calllog.write("mine.csv", ["id,note", f"007,{hostile}"])
    first = {"csv": '{mine = "mine.csv"}', "sql": "SELECT note FROM mine", "capture": True}
    good = """CREATE TABLE t AS SELECT :note AS note, iso_week('2021-01-03') AS week,
        steps_before(callee, time, '80', 1800) AS steps FROM calls WHERE caller = '7';
        SET spark.sql.shuffle.partitions"""
    last = {"after": "read-first", "keep": "mine", "settings": "{spark.sql.shuffle.partitions = 3}"}
    flow = write_workflow(calllog, {"read-first": first, "last": last | {"sql": good}})
    assert "partitions | 3" in report(calllog, *options, flow).stderr

    broken = {"sql": good + ";\nSELECT\n  nothing_such FROM calls", "on_error": "handler"}
    handler = {"sql": "SELECT 'handled ' || :failed_step"}
    write_workflow(calllog, {"read-first": first, "last": last | broken, "handler": handler})
    said = report(calllog, *options, flow, status=1).stderr
    assert re.search("step last failed: last.sql:5: .*nothing_such", said)
    assert "handled last" in said
    assert parquet(calllog).sql("SELECT * FROM t, mine").fetchall() == [
        (hostile, "2020-W53", 3, "007", hostile)
    ]


@LONG
def test_the_queries_for_analysts_in_the_manual(spark, calllog, on_spark):
    calllog.store([model.with_fields("1,2,2018-03-27 10:00:00,0005", disposition="BUSY")])
    from_export(calllog)
    for_spark, for_duckdb = re.findall(
        "```sql\n(.*?)```", (ROOT / "docs/spark.md").read_text(), re.S
    )
    command = [spark.home / "bin/spark-sql", "--conf=spark.ui.enabled=false", "-S", "-e", for_spark]
    shown = subprocess.check_output(command, cwd=calllog.folder, env=calllog.env, text=True)
    assert "BUSY\t1" in shown
    here = for_duckdb.replace("'days/", f"'{calllog.folder}/days/")
    assert duckdb.sql(here).fetchall() == [("BUSY", 1)]


def test_what_is_missing_is_named(calllog):
    calllog.store(EDGES)
    assert "--warehouse" in report(calllog, "--engine=spark", status=2).stderr
    options = ["--engine=spark", "--warehouse=w"]
    assert "export --out" in report(calllog, *options, status=2).stderr
    said = report(calllog, *options, "--day-folders=d", env={"PATH": "/nowhere"}, status=1).stderr
    assert "install" in said
