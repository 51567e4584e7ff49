"""The steps of docs/migration.md, on a table that the Java design filled."""

import pytest

from tests import model
from tests.system.programs import Job
from tools.stack.servers import running_stack

ZONE = "Asia/Shanghai"


@pytest.mark.long
@pytest.mark.java
def test_taking_over_a_java_table(calllog):
    # The coprocessor uses HBase's own zone, so this needs servers of its own.
    with running_stack({"TZ": ZONE}) as stack:
        job = Job(stack, calllog)
        lines = model.calls(2000, subscribers=20)
        job.send_raw(lines[:1800])
        stack.run_admin_command("create-with-observer", job.name)
        stack.run_java_consumer("classic", job.name, job.name, zone=ZONE)

        # Older Java versions: long times, short durations, mirrors under the caller's salt. Their
        # puts would make the coprocessor throw, so they go in while it is away.
        old_rows, wrongly_salted = [], 0
        for line in lines[1700:]:
            _, _, time, seconds = line.split(",")
            caller_row, mirror = model.rows_of(line, ZONE)
            wrongly_salted += mirror[:2] != caller_row[:2]
            for row in caller_row, caller_row[:2] + mirror[2:]:
                key, cells = row.split("\t", 1)
                salt, owner, _, peer, flag, _ = key.split("_")
                old_rows.append(f"{salt}_{owner}_{time}_{peer}_{flag}_{int(seconds)}\t{cells}")
        stack.run_admin_command("detach-observer", job.name)
        stack.run_admin_command("load", job.name, "\n".join(old_rows))
        stack.run_admin_command("attach-observer", job.name)

        number = lines[0].partition(",")[0]
        calllog("replay", calllog.write("calls", lines), "--store=clean", "--timezone", ZONE)
        for period in [], ["--from=2018-03-15", "--to=2018-09-02"]:
            right = calllog("query", number, *period, "--store=clean").stdout
            assert calllog("query", number, *period, *job.where).stdout == right
        assert sorted(calllog("export", *job.where).stdout.splitlines()[1:]) == sorted(lines)

        zone = ["--timezone", ZONE]
        assert "MirrorObserver" in job.drain(*zone, status=1).stderr
        calllog("init", *job.where, *zone, "--allow-coprocessor")
        stack.run_admin_command("detach-observer", job.name)
        assert "needs --timezone" in calllog("init", *job.where, status=2).stderr
        assert "Asia/" in job.drain(status=2).stderr
        assert "--regions 6 would agree" in job.drain(*zone, "--regions=3", status=2).stderr
        assert "--regions 6 would agree" in job.drain(*zone, "--regions=12", status=2).stderr
        assert "--cells classic would agree" in job.drain(*zone, "--cells=lean", status=2).stderr

        assert calllog.faults("--repair", *job.where, *zone) == {
            "wrong_salt": wrongly_salted,
            "old_spelling": 600,
        }
        calllog("verify", *job.where, *zone)

        lines += job.send(500)
        calllog.write(
            "hbase_consumer.properties",
            [
                f"bootstrap.servers={stack.brokers}",
                f"group.id = {job.name}",
                f"kafka.topics={job.name}",
                "hbase.calllog.regions=6",
                f"hbase.calllog.tablename={job.name}",
                "enable.auto.commit=true",
            ],
        )
        consume = ["consume", "--config=hbase_consumer.properties", "--store", stack.store, *zone]
        assert "ignoring enable.auto.commit" in calllog(*consume, "--exit-at-end").stderr
        assert calllog.scan(*job.where) == model.table(lines, ZONE)
