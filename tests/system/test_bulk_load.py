import subprocess
import time

import pytest

from tests import model
from tools.stack.servers import BULK_LOAD, ROOT, unique, wait_for

LONG = "%" * 64  # its keys are longer than one byte can say


def load(stack, calllog, commands):
    """Runs the printed commands as they are, with the stack's Java for the `hbase` script."""
    hbase = f'hbase() {{ shift; "{ROOT}/tools/stack/stack" java {BULK_LOAD} "$@"; }}\n'
    env = stack.env | calllog.env | {"GATEWAY": stack.store}
    return subprocess.run(["bash", "-c", hbase + commands], env=env, capture_output=True, text=True)


@pytest.mark.long
def test_hbase_loads_all_three_views_with_their_further_fields(stack, calllog):
    table = unique("bulk")
    ours, theirs = (["--store", store, "--table", table] for store in ("store", stack.store))
    lines = model.records(3000)
    calllog.store(lines, *ours)
    loaded = load(stack, calllog, calllog("export", *ours, "--hfiles=files").stdout)
    assert loaded.returncode == 0, loaded.stderr
    assert calllog.has_time_view(*theirs)
    calllog.assert_holds(lines, *theirs)
    assert calllog("export", *theirs).stdout.startswith("caller,callee,time,duration,fields\n")
    calllog("verify", *theirs)


@pytest.mark.long
@pytest.mark.parametrize("cells", ["classic", "lean"])
def test_hbase_loads_the_files_and_keeps_them_through_a_split_and_a_compaction(
    stack, calllog, cells
):
    table = unique("bulk")
    ours, theirs = (["--store", store, "--table", table] for store in ("store", stack.store))
    # Classic rows fill several leaves of each file's index.
    lines = [
        *model.calls(90_000 if cells == "classic" else 5000),
        f"{LONG},{LONG},2018-01-01 00:00:00,0001",
    ]
    calllog.store(lines, *ours, "--regions=2", "--timezone=Asia/Shanghai", "--cells", cells)
    before = time.time()
    loaded = load(stack, calllog, calllog("export", *ours, "--hfiles=it's here/").stdout)
    assert loaded.returncode == 0, loaded.stderr
    assert (
        before * 1000 - 1
        <= int(stack.run_admin_command("get-first-timestamp", table))
        <= time.time() * 1000
    )

    def assert_same():
        assert calllog.scan(*theirs) == calllog.scan(*ours)
        assert calllog.by_time(*theirs) == calllog.by_time(*ours)
        for number in (LONG, lines[0][:11], lines[1][:11]):
            query = ["query", number, "--from=2018-01", "--to=2018-07-15"]
            assert calllog(*query, *theirs).stdout == calllog(*query, *ours).stdout
        calllog("verify", *theirs)

    assert_same()
    folder = stack.folder / "hbase/hbase/data/default" / table
    stack.run_admin_command("split-first-region", table)
    wait_for(lambda: len(list(folder.glob("*/f1"))) > 2, "the split")
    assert_same()

    def compacted():
        stack.run_admin_command("compact", table)
        rewritten = {file.parent for file in folder.glob("*/f[12]/*") if "SeqId" not in file.name}
        return len(rewritten) == 6  # both families of three regions

    wait_for(compacted, "the compaction")
    assert_same()


@pytest.mark.parametrize(
    ("ours", "theirs", "fault"),
    [
        ("--regions=4", "--regions=6", "wrong salt"),
        ("--timezone=Asia/Shanghai", "--regions=6", "wrong cells"),
        ("--cells=classic", "--cells=lean", "six cells in a lean table"),
    ],
)
@pytest.mark.long
def test_another_layout_is_refused_and_verify_finds_one_that_was_forced(
    stack, calllog, ours, theirs, fault
):
    table = ["--table", unique("bulk")]
    calllog.store(model.calls(500), *table, ours)
    calllog("init", "--store", stack.store, *table, "--timezone=UTC", theirs)
    commands = calllog("export", *table, "--hfiles=files").stdout
    assert "contradicts" in load(stack, calllog, commands).stderr
    assert calllog.scan("--store", stack.store, *table) == []
    assert load(stack, calllog, commands.splitlines()[-1]).returncode == 0
    found = calllog("verify", "--store", stack.store, *table, status=3).stdout
    assert (
        int(next(line for line in found.splitlines() if fault in line).split()[0].replace(",", ""))
        > 0
    )


@pytest.mark.sanitized
def test_a_killed_export_leaves_nothing_loadable(calllog):
    calllog.store(model.calls(3000))
    command = [calllog.binary, "export", "--hfiles=files"]
    limited = subprocess.run(
        ["prlimit", "--fsize=20000", *command], cwd=calllog.folder, capture_output=True
    )
    assert b"File too large" in limited.stderr
    assert not list(calllog.folder.glob("files*"))
    left = calllog.folder / "files.calllog-partial/families/f1"
    left.mkdir(parents=True)
    (left / "_99999").write_text("what a kill -9 leaves")
    calllog("export", "--hfiles=files", "--to=2018-06")
    assert len(list(calllog.folder.glob("files*/f[12]/*"))) == 12
    assert len(list(calllog.folder.glob("files*/companion/t/*"))) == 6
    assert "exists" in calllog("export", "--hfiles=files", status=2).stderr


@pytest.mark.slow
def test_export_and_replay_convert_between_the_layouts(calllog, where):
    lines = model.records(500)
    calllog.store(lines, *where, "--cells=lean")
    assert calllog.scan(*where) == list(map(model.lean, model.table(lines)))
    assert calllog.has_time_view(*where)
    assert calllog.by_time(*where) == model.distinct(lines)
    calllog("verify", *where)
    calllog("replay", "-", "--store=classic", stdin=calllog("export", *where).stdout)
    calllog.assert_holds(lines, "--store=classic")
    for command in (["purge", "--before=2018-03", "--yes"], ["query", model.caller_of(lines[0])]):
        assert calllog(*command, *where).stdout == calllog(*command, "--store=classic").stdout
    calllog("report", *where)
    assert calllog.select("SELECT min(substr(day, 1, 7)) FROM days") == [("2018-03",)]
