"""The third row of each call: what reads it, what mends it, and how a table gains it."""

import json
import shutil

import duckdb
import pandas
import pytest

from tests import model
from tests.system.programs import assert_same, companion_rows
from tools.stack.servers import ROOT


def key_of(row):
    return row.partition("\t")[0]


@pytest.mark.slow
def test_a_period_is_exported_verified_and_reported(calllog, where):
    lines = model.records(3000)
    calllog.store(lines, *where)
    period = ["--from=2018-03-15", "--to=2018-06", *where]
    expected = model.distinct(model.within(lines, "2018-03-15", "2018-07"))
    for threads in 1, 20:
        assert_same(calllog.exported(*period, f"--threads={threads}"), expected)
        assert_same(calllog.exported(*where, f"--threads={threads}"), model.distinct(lines))
    buckets = json.loads(calllog("verify", "--output=json", *period).stdout)["buckets"]
    assert sum(buckets.values()) == 2 * len(dict(expected))
    calllog("report", *period)
    assert calllog.select("SELECT sum(calls) FROM days") == [(len(expected),)]


@pytest.mark.slow
def test_duckdb_and_pandas_read_the_exports(calllog):
    lines = model.records(600)
    calllog.store(lines)
    (calllog.folder / "all.csv").write_text(calllog("export").stdout)
    calllog("export", "--out=days", "--to=2018-02")
    expected = model.distinct(lines)
    early = model.distinct(model.within(lines, "2018", "2018-03"))

    def as_records(rows):
        return sorted((f"{a},{b},{at},{int(s):04}", fields or "") for a, b, at, s, fields in rows)

    columns = "caller, callee, time, duration, fields"
    whole = duckdb.sql(f"SELECT {columns} FROM '{calllog.folder}/all.csv'")
    assert as_records(whole.fetchall()) == expected
    days = f"'{calllog.folder}/days/*/*.csv.gz'"
    of_their_day = duckdb.sql(f"SELECT {columns} FROM {days} WHERE day = time::DATE")
    assert as_records(of_their_day.fetchall()) == early

    def read_by_pandas(*files):
        return as_records(pandas.concat(map(pandas.read_csv, files)).fillna("").to_numpy())

    files = list(calllog.folder.glob("days/*/*"))
    assert read_by_pandas(calllog.folder / "all.csv") == expected
    assert read_by_pandas(*files) == early
    calllog("replay", *files, "--store=copy")
    assert calllog.exported("--store=copy") == early


@pytest.mark.slow
def test_a_days_file_appears_only_when_it_is_whole(calllog):
    lines = [f"{line[:24]}2018-03-07{line[34:]}" for line in model.calls(5000)]
    calllog.store(lines)
    failed = calllog.start("export", "--out=days", wrapper=["prlimit", "--fsize=20000"])
    failed.wait(status=1)
    assert "File too large" in failed.log
    assert not list(calllog.folder.glob("days/*"))
    calllog("export", "--out=days")
    calllog("replay", "days/day=2018-03-07/calls.csv.gz", "--store=copy")
    calllog.assert_holds(lines, "--store=copy")


def test_a_day_loses_its_file_with_its_calls_unless_they_were_too_old(calllog):
    calllog.store([f"99900{day},110,2018-03-0{day} 10:00:00,0005" for day in range(1, 7)])

    def days_after_export(*period):
        calllog("export", "--out=days", *period)
        return sorted(int(file.parent.name[-1]) for file in calllog.folder.glob("days/*/*.gz"))

    assert days_after_export() == [1, 2, 3, 4, 5, 6]
    calllog("purge", "--yes", "--before=2018-03-02")
    calllog("purge", "--yes", "--from=2018-03-02", "--to=2018-03-02")
    calllog("purge", "--yes", "--from=2018-03-04", "--to=2018-03-04")
    calllog("purge", "--yes", "--number=999006")
    assert days_after_export("--to=2018-03-05") == [1, 2, 3, 5, 6]
    assert days_after_export("--from=2018") == [1, 3, 5]


def test_a_repair_mends_any_row_and_its_fields_from_another(stack, calllog, job):
    lines = model.records(600)
    calllog.store(lines, *job.where, "--timezone=UTC")
    full = [(call, fields) for call, fields in model.fields_by_call(lines).items() if fields]
    # Each call loses one or two of its three rows, and all six ways occur ten times.
    main, companion = [], []
    for i, (call, _) in enumerate(full[:60]):
        lost = i % 6 + 1
        main += [key_of(row) for side, row in enumerate(model.rows_of(call)) if lost & 1 << side]
        companion += [key_of(model.time_row(call))] * (lost >> 2)
    # These mirrors come back bare, as the Java pipeline would write them.
    mirrors = [model.rows_of(call)[1] for call, _ in full[60:65]]
    stack.run_admin_command("load", job.name, "\n".join(main + list(map(key_of, mirrors))))
    stack.run_admin_command("load", job.name, "\n".join(mirrors))
    stack.run_admin_command("load", job.name + ".companion", "\n".join(companion))

    assert calllog.faults("--repair", "--grace=0", *job.where) == {
        "missing_caller_row": 30,
        "missing_mirror": 30,
        "missing_time_row": 30,
        "missing_record": 5,
    }
    calllog.assert_holds(lines, *job.where)


@pytest.mark.parametrize(
    ("part", "faults"),
    [
        ("calllog", {"missing_caller_row", "missing_mirror", "missing_record"}),
        ("calllog.companion", {"missing_time_row", "missing_record"}),
    ],
)
def test_a_repair_mends_a_folder_that_was_restored_from_an_older_backup(calllog, part, faults):
    lines = model.records(600)
    folder, backup = calllog.folder / "calllog-data/ns_ct" / part, calllog.folder / "backup"
    calllog.store(lines[:300])
    shutil.copytree(folder, backup)
    calllog.store(lines[300:])
    shutil.rmtree(folder)
    backup.rename(folder)
    assert calllog.faults("--repair").keys() == faults
    calllog.assert_holds(lines)


def test_an_asterisk_file_enriches_its_bare_calls_and_doubles_nothing(calllog, where):
    calls = model.calls(50)

    def cdr(call, channel):
        caller, callee, time, seconds = call.split(",")
        return (
            f'"","{caller}","{callee}","office","""Ann"" <{caller}>","SIP/a-1","{channel}","Dial",'
            f'"SIP/b,20","{time}","{time}","{time}",{int(seconds)},{int(seconds)},"ANSWERED",'
            '"DOCUMENTATION"'
        )

    # The first call rang on two phones.
    calllog.write("Master.csv", [cdr(call, "SIP/b-2") for call in calls] + [cdr(calls[0], "SIP/c")])
    calllog.store(calls, *where)
    for _ in range(2):
        calllog("replay", "Master.csv", "--format=asterisk", "--input-timezone=UTC", *where)
        calllog.store(calls, *where)
    records = calllog.exported(*where)
    assert [call for call, _ in records] == sorted([*calls, calls[0]])
    assert all(json.loads(fields)["disposition"] == "ANSWERED" for _, fields in records)
    assert calllog.by_time(*where) == records


@pytest.mark.parametrize("origin", ["format 1", pytest.param("Java", marks=pytest.mark.long)])
def test_an_upgrade_is_killed_and_run_again_beside_a_consumer(stack, calllog, job, proxy, origin):
    if origin == "Java":
        stack.run_admin_command("create", job.name)
        # Older Java versions wrote the time with its punctuation.
        job.calls = model.calls(20, seed=-1)
        old_rows = [
            row.replace(row.split("_")[2], call.split(",")[2], 1)
            for call in job.calls
            for row in model.rows_of(call)
        ]
        stack.run_admin_command("load", job.name, "\n".join(old_rows))
    else:
        stack.run_admin_command("create-format-1", job.name)
    table = [*job.where, "--timezone=UTC"]
    job.send(3000)
    consumer = job.start("--rate=3000")
    job.until_committed()

    proxy.meddle("hold", "time", after=2)
    upgrade = calllog.start("upgrade", *table, "--store", proxy.store)
    upgrade.until(lambda: proxy.meddled, "its third put")
    upgrade.kill()
    job.send(1000, model.records)
    job.until_committed()
    assert not calllog.has_time_view(*table)
    assert_same(calllog.by_time(*table), model.distinct(job.calls))

    upgrade = calllog.start("upgrade", *table, "--grace=1s")
    while upgrade.process.poll() is None:
        job.send(100, model.records)
        consumer.until_read(job.records)
    upgrade.wait()
    job.finish(consumer)
    assert calllog.has_time_view(*job.where)
    assert_same(companion_rows(stack, job.name), model.time_view(job.calls))
    calllog("verify", *job.where)


@pytest.mark.slow
def test_an_upgrade_of_an_embedded_store_fails_half_way_and_is_run_again(calllog):
    shutil.copytree(ROOT / "tests/stored/v1", calllog.folder, dirs_exist_ok=True)
    lines = (calllog.folder / "calls.csv").read_text().splitlines() + model.records(15_000)
    calllog.store(lines, "--store=store")
    calllog.kill_on_a_full_disk("upgrade", "--store=store", file_bytes=300_000)
    for upgraded in False, True:
        assert calllog.has_time_view("--store=store") == upgraded
        calllog.assert_holds(lines, "--store=store", zone="Asia/Shanghai")
        calllog("verify", "--store=store")
        calllog("upgrade", "--store=store")


def test_a_table_can_be_made_without_the_time_view_and_gain_it_later(calllog, where):
    lines = model.records(300)
    calllog.store(lines, *where, "--time-view=off")
    assert not calllog.has_time_view(*where)
    calllog.assert_holds(lines, *where)
    assert "calllog upgrade" in calllog("init", *where, "--time-view=on", status=2).stderr
    calllog("upgrade", *where)
    assert calllog.has_time_view(*where)
    calllog.assert_holds(lines, *where)
    calllog("init", *where, "--time-view=on")
