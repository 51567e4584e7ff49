import csv
import io
import json
import os
import pty
import subprocess

import pytest

SPELLINGS = [
    "caller,callee,time,duration",
    "+493023125001,+493023125002,2024-03-05 10:00:00,60",
    "+493023125002,00493023125001,2024-03-05 11:00:00,30",
    "030 23125001,110,2024-03-05 12:00:00,10",
]
NOTE = '=HYPERLINK("x"),\x1b[2J\n<b>'


def record(clock="10:00:00", **fields):
    call = {"caller": "101", "callee": "102", "time": f"2024-03-05 {clock}", "duration": 0}
    return json.dumps(call | fields)


def listed(calllog, *options, status=0):
    return json.loads(calllog("query", *options, "--output=json", status=status).stdout)


def test_with_a_country_all_spellings_are_one_subscriber(calllog, where):
    calllog.store(SPELLINGS, *where, "--country=DE")
    for typed in ("03023125001", "+49 30 23125001", "030/23125001"):
        calls = listed(calllog, typed, *where)
        assert [call["peer"] for call in calls] == ["+493023125002", "+493023125002", "110"]
    assert len(listed(calllog, "03023125001", "--peer=030 23125002", *where)) == 2


def test_without_a_country_the_other_spellings_are_named(calllog, where):
    calllog.store(SPELLINGS, *where)
    done = calllog("query", "+493023125001", *where, status=3)
    assert "\n1 call, " in done.stdout
    assert "also stored as 00493023125001 and 03023125001" in done.stderr
    assert len(listed(calllog, "+493023125001", "00493023125001", "03023125001", *where)) == 3
    assert len(listed(calllog, "+493023125001", "--to=2024-03-05 10:30:00", *where)) == 1
    assert len(listed(calllog, "+493023125002", "--peer=03023125001", *where, status=3)) == 0
    assert "without wildcards" in calllog("query", "+4930*", *where, status=2).stderr


@pytest.mark.sanitized
def test_further_fields_narrow_the_list_and_stay_text(calllog):
    calllog.store([record(disposition="BUSY", note=NOTE), record(disposition="FAILED"), record()])
    table = calllog("query", "102").stdout.splitlines()
    assert [line.split()[-1] for line in table[:3]] == ["disposition", "BUSY", "FAILED"]
    assert table[-1].startswith("2 calls, ")

    busy = ["102", "--where=disposition=BUSY"]
    fields = {"disposition": "BUSY", "note": NOTE}
    assert [call["fields"] for call in listed(calllog, *busy)] == [fields]

    def rows(*options):
        text = calllog("query", *busy, "--output=csv", *options).stdout
        return list(csv.DictReader(io.StringIO(text)))

    assert [json.loads(row["fields"]) for row in rows()] == [fields]
    assert [row["note"] for row in rows("--fields=note")] == ["'" + NOTE]
    assert "did you mean disposition?" in calllog("query", "102", "--where=dispositon=BUSY").stderr


@pytest.mark.parametrize("output", ["table", "csv", "json"])
def test_a_field_cannot_steer_the_terminal(calllog, output):
    calllog.store([record(note=NOTE)])
    screen, terminal = pty.openpty()
    command = [calllog.binary, "query", "101", "--fields=note", f"--output={output}"]
    subprocess.run(command, cwd=calllog.folder, env=calllog.env, stdout=terminal, check=True)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as shown:
        text = b""
        while b"<b>" not in text:
            text += shown.read(4096)
    assert b"\x1b" not in text


def test_both_passes_of_a_repeated_hour_get_their_own_time_in_another_zone(calllog):
    lines = [f"101,102,2024-10-27T02:30:00+0{hours}:00,{9 - hours}" for hours in (2, 1)]
    calllog.store(lines, "--timezone=Europe/Berlin")
    in_utc = ["101", "--output-timezone=UTC"]
    times = [call["time"] for call in listed(calllog, *in_utc)]
    assert times == ["2024-10-27 00:30:00", "2024-10-27 01:30:00"]
    assert len(listed(calllog, *in_utc, "--from=2024-10-27 01:00:00")) == 1


@pytest.mark.slow
def test_rows_of_ten_thousand_records_are_read_in_bounded_memory(calllog, where):
    ids = [f"{i:0200}" for i in range(10_000)]
    calllog.store([record(f"10:00:0{i}", id=each) for i in range(3) for each in ids], *where)
    query = ["/usr/bin/time", "-f%M", calllog.binary, "query", "101", "--output=csv", *where]
    done = subprocess.run(query, cwd=calllog.folder, capture_output=True, check=True)
    assert done.stdout.count(b"\n") == 1 + 30_000
    kibibytes = int(done.stderr.split()[-1])
    assert kibibytes < 100 << 10
