"""`replay` on files as they arrive, and `replay --check`. Most of it needs no Kafka or HBase."""

import gzip
import os
import re
import signal
from contextlib import suppress

import pytest

from tests import model

HALF = "101,102,2018-03-07 08:10:00,12"
CALL = HALF + "34"


def text_of(lines):
    return "".join(line + "\n" for line in lines)


def accounts(log):
    """Of --check, for each input: stored, missing, rejected, erased and repeated."""
    rows = re.findall(r"((?: +\d+){5})  (\S+)$", log, re.MULTILINE)
    return {name: [int(count) for count in counts.split()] for counts, name in rows}


def until_stored(calllog, follower, lines):
    follower.until(lambda: (calllog.folder / "calllog-replay.json").exists(), "the state")
    follower.until(lambda: calllog.scan() == model.table(lines), "every call in the table")


@pytest.fixture
def folder(calllog):
    (calllog.folder / "in").mkdir()
    return calllog.folder / "in"


def test_half_a_line_waits_for_its_writer(calllog):
    with (calllog.folder / "calls.csv").open("w") as writer:
        print(HALF, end="", file=writer, flush=True)
        assert "calls.csv:1: held back" in calllog("replay", "calls.csv", status=3).stderr
        print("34", end="", file=writer)
    assert "1 record written" in calllog("replay", "calls.csv").stderr
    assert calllog.scan() == model.table([CALL])


def test_a_folder_and_a_pattern(calllog, folder):
    lines = model.calls(30)
    calllog.write("in/a.csv", lines[:10])
    (folder / "b.csv.gz").write_bytes(gzip.compress(text_of(lines[10:20]).encode()))
    calllog.write("in/c.csv.part", lines[20:])
    calllog("replay", "in/*.gz")
    assert calllog.scan() == model.table(lines[10:20])
    calllog("replay", "in")
    assert calllog.scan() == model.table(lines[:20])
    assert "no file matches in/*.txt" in calllog("replay", "in/*.txt", status=1).stderr


def test_positions_are_refused_for_files_whose_orders_differ(calllog, folder):
    calllog.write("in/1.csv", ["a,b,start,secs", CALL])
    calllog.write("in/2.csv", ["b,a,start,secs", "102,101,2018-03-07 08:10:00,1234"])
    said = calllog("replay", "in", "--columns=caller,callee,time,duration", status=1).stderr
    assert "in/2.csv:1: this header has the columns of an earlier one in another order" in said
    calllog("replay", "in", "--columns=caller=a,callee=b,time=start,duration=secs")
    assert calllog.scan() == model.table([CALL])


@pytest.mark.sanitized
@pytest.mark.parametrize("argument", ["in/calls.csv", "in"])
def test_following_through_rotations_and_restarts(calllog, folder, argument):
    lines = []

    def add():
        more = model.calls(50, seed=len(lines))
        lines.extend(more)
        with (folder / "calls.csv").open("a") as log:
            log.write(text_of(more))

    follower = calllog.start("replay", argument, "--follow")
    follower.until_logged("waiting for")
    add()
    until_stored(calllog, follower, lines)
    add()
    (folder / "calls.csv").rename(folder / "calls.csv.1")
    add()
    until_stored(calllog, follower, lines)

    follower.kill()
    add()
    (folder / "calls.csv.2.gz").write_bytes(gzip.compress((folder / "calls.csv").read_bytes()))
    (folder / "calls.csv").unlink()
    add()
    follower = calllog.start("replay", argument, "--follow")
    until_stored(calllog, follower, lines)
    follower.stop()

    add()
    said = calllog("replay", argument, "--state=calllog-replay.json").stderr
    assert re.search(r"\b50 records written", said)
    assert calllog.scan() == model.table(lines)


@pytest.mark.sanitized
@pytest.mark.slow
def test_a_resting_follower_leaves_readers_a_short_write_ahead_log(calllog):
    lines = model.calls(20_000)
    follower = calllog.start("replay", calllog.write("calls", lines), "--follow")

    def logs_are_short():
        with suppress(FileNotFoundError):
            return max(log.stat().st_size for log in calllog.folder.rglob("*.log")) < 2 << 20
        return False

    until_stored(calllog, follower, lines)
    follower.until(logs_are_short, "short logs")
    follower.kill()
    calllog.assert_holds(lines)


def test_a_new_table_is_filled_from_the_start(calllog):
    command = ["replay", calllog.write("calls.csv", model.calls(5)), "--state=state"]
    assert "5 records written" in calllog(*command).stderr
    assert "0 records written" in calllog(*command).stderr
    assert "5 records written" in calllog(*command, "--table=other").stderr
    (calllog.folder / "calllog-data").rename(calllog.folder / "old")
    assert "5 records written" in calllog(*command).stderr


def test_a_services_config_also_serves_a_single_run(calllog):
    config = ["--config", calllog.write("c.toml", ["[replay]", "follow = true", 'state = "s"'])]
    command = ["replay", calllog.write("calls.csv", [CALL]), *config]
    follower = calllog.start(*command)
    follower.until(lambda: (calllog.folder / "s").exists() and calllog.scan(), "the call")
    assert accounts(calllog(*command, "--check").stderr) == {"calls.csv": [1, 0, 0, 0, 0]}
    assert "are for log files" in calllog(*command, "--check", "--follow", status=2).stderr
    follower.stop()
    calllog.write("c.toml", ["follow = true"])
    assert "1 record written" in calllog(*command).stderr  # that setting is for ship


def test_purge_names_the_follower_to_stop_and_the_erasure_lasts(calllog):
    kept = "103,104,2018-03-07 08:10:00,0005"
    follower = calllog.start("replay", calllog.write("calls.csv", [CALL, kept]), "--follow")
    until_stored(calllog, follower, [CALL, kept])
    purge = ["purge", "--number=101", "--yes"]
    assert f"process {follower.process.pid} (calllog replay)" in calllog(*purge, status=1).stderr
    follower.stop()
    calllog(*purge)
    for options in [], ["--state=new"]:
        said = calllog("replay", "calls.csv", *options).stderr
        assert "1 record written" in said
        assert "1 record left out as erased" in said
    assert calllog.scan() == model.table([kept])


def test_a_dry_run_shows_records_field_by_field(calllog):
    calllog.write("calls.csv", ["cause,callee,caller,time,duration", "17," + CALL])
    said = calllog("replay", "calls.csv", "--dry-run").stderr
    for name, value in ("caller", "102"), ("callee", "101"), ("duration", "1234"), ("cause", "17"):
        assert re.search(rf"{name}\W+{value}\b", said)
    assert os.listdir(calllog.folder) == ["calls.csv"]


@pytest.fixture
def huge_bad_lines(calllog):
    """A gigabyte of them, in a megabyte of gzip."""
    (calllog.folder / "bad.gz").write_bytes(gzip.compress(b"\1" * 1_000_000 + b"\n") * 1000)
    return "bad.gz"


@pytest.mark.slow
def test_one_file_leaves_a_bounded_amount_of_dead_letters(calllog, huge_bad_lines):
    said = calllog("replay", huge_bad_lines, calllog.write("good.csv", [CALL]), status=1).stderr
    assert "is not read from here on" in said
    assert (calllog.folder / "calllog-rejected.jsonl").stat().st_size < 70 << 20
    assert calllog.scan() == model.table([CALL])


def test_replay_exits_on_sigterm_while_rejecting_oversized_lines(calllog, folder, huge_bad_lines):
    for i in range(100):
        (folder / f"{i}.gz").hardlink_to(calllog.folder / huge_bad_lines)
    replay = calllog.start("replay", folder)
    replay.until_logged("0.gz:1")
    replay.freeze()
    dead_letters = calllog.folder / "calllog-rejected.jsonl"
    size_at_signal = dead_letters.stat().st_size if dead_letters.exists() else 0
    replay.process.send_signal(signal.SIGTERM)
    replay.thaw()
    replay.wait(status=1)
    assert "interrupted before the end" in replay.log
    # Each of the 100 files would add 64 MiB.
    assert dead_letters.stat().st_size - size_at_signal < 2 * (64 << 20)


def test_check_explains_each_difference_and_its_output_mends_the_table(calllog, folder, where):
    header = "caller,callee,time,duration,cause"
    stored = [f"{line},16" for line in model.calls(20)]
    erased = CALL + ",16"
    missing = [stored[0].removesuffix("16") + '"busy, again"', "103,104,2018-03-07 08:10:00,5,"]
    calllog.store([header, *stored, erased], *where)
    calllog("purge", "--number=101", "--yes", *where)
    calllog.write("in/a.csv", [header, *stored[:15], erased, "bad"])
    calllog.write("in/b.csv", [header, *stored[12:], *missing])
    calllog.write("in/c.csv", [])
    before = calllog.scan(*where)

    done = calllog("replay", "--check", "in", *where, status=3)
    assert accounts(done.stderr) == {
        "in/a.csv": [15, 0, 1, 1, 0],
        "in/b.csv": [5, 2, 0, 0, 3],
        "in/c.csv": [0, 0, 0, 0, 0],
        "total": [20, 2, 1, 1, 3],
    }
    assert calllog.scan(*where) == before
    assert not (calllog.folder / "calllog-rejected.jsonl").exists()

    assert "2 records written" in calllog("replay", "-", *where, stdin=done.stdout).stderr
    done = calllog("replay", "--check", "in/b.csv", *where)
    assert (accounts(done.stderr), done.stdout) == ({"in/b.csv": [10, 0, 0, 0, 0]}, "")


def test_check_creates_no_table(calllog):
    calllog("replay", "--check", calllog.write("calls.csv", [CALL]), status=1)
    assert os.listdir(calllog.folder) == ["calls.csv"]
