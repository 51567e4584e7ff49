"""The Compose file, the package, and the whole chain."""

import configparser
import json
import shlex
import subprocess

import pytest
import yaml

from tests import model
from tests.system.programs import WebServer
from tools.stack.servers import ROOT, wait_for


@pytest.mark.slow
def test_the_compose_file_is_valid_and_publishes_on_loopback_alone():
    command = ["docker-compose", "--profile=monitoring", "config", "--quiet"]
    subprocess.run(command, cwd=ROOT / "docker", check=True)
    # Each release of Compose prints ports and volumes in another form.
    config = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())
    dockerfile = (ROOT / "docker/Dockerfile").read_text()
    for service in config["services"].values():
        assert f" AS {service['build']['target']}\n" in dockerfile
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
        assert all(each.split(":")[0] in config["volumes"] for each in service.get("volumes", []))
    consumer = config["services"]["consumer"]
    assert not {"ports", "container_name"} & set(consumer)  # so that it can be scaled
    assert consumer["volumes"] == ["dead-letters:/data"]


@pytest.mark.slow
def test_an_installed_copy_has_its_parts_and_runs_elsewhere(calllog):
    prefix = calllog.folder / "usr"
    subprocess.run(["cmake", "--install", ROOT / "build", "--prefix", prefix], check=True)
    calllog.binary = prefix / "bin/calllog"
    page = subprocess.check_output(["zcat", prefix / "share/man/man1/calllog.1.gz"], text=True)
    assert ".SH CONSUME" in page
    assert "calllog consume" in (prefix / "lib/systemd/system/calllog.service").read_text()
    assert (prefix / "share/calllog/systemd/calllog-follow.service").exists()
    config = prefix / "share/calllog/calllog.toml"
    assert "create 'ns_ct:calllog'" in calllog("init", "--print-ddl", "--config", config).stdout
    assert "Wrote 10000 records" in calllog("demo").stdout


def command_of(unit, folder):
    """The arguments in an example unit, with `folder` in place of the machine's own."""
    settings = configparser.ConfigParser(interpolation=None)
    settings.read(ROOT / "tools/packaging" / unit)
    line = settings["Service"]["ExecStart"].replace("\\\n", " ")
    return shlex.split(line.replace("/var/log/asterisk/cdr-csv", str(folder)))[1:]


def asterisk_line(seconds):
    return (
        '"","101","102","internal","""Ann"" <101>","PJSIP/101-1","PJSIP/102-2","Dial","PJSIP/102",'
        f'"2018-03-07 08:10:00","2018-03-07 08:10:04","2018-03-07 08:11:04",64,{seconds},'
        '"ANSWERED","DOCUMENTATION","1520410200.1",""'
    )


def test_the_units_for_a_pbx_show_its_calls_through_a_rotation_and_a_kill(calllog):
    follow = command_of("calllog-follow.service", calllog.folder)
    follower = calllog.start(*follow)
    page = calllog.start(*command_of("calllog-page.service", calllog.folder), kind=WebServer)

    def until_shown(*durations):
        def shown():
            status, text = page.get("/api/calls?number=101")
            calls = json.loads(text)["calls"] if status == 200 else []
            return sorted(call["duration"] for call in calls) == list(durations)

        page.until(shown, "the calls on the page")

    calllog.write("Master.csv", [asterisk_line(1)])
    until_shown(1)
    follower.kill()
    with (calllog.folder / "Master.csv").open("a") as log:
        print(asterisk_line(2), file=log)
    (calllog.folder / "Master.csv").rename(calllog.folder / "Master.csv.1")
    calllog.write("Master.csv", [asterisk_line(3)])
    follower = calllog.start(*follow)
    until_shown(1, 2, 3)
    follower.stop()
    page.stop()


def test_from_the_generator_to_a_query_through_a_rotation_and_two_kills(job, calllog):
    log, rotated = calllog.folder / "calls.csv", calllog.folder / "calls.csv.1"
    generate = ["generate", "--interval=1ms", "--out", log]
    ship = ["ship", log, "--follow", *job.kafka]
    shipper, consumer = calllog.start(*ship), job.start()
    generator = calllog.start(*generate)
    consumer.until_stored(200)

    shipper.kill()
    log.rename(rotated)
    size = rotated.stat().st_size
    wait_for(lambda: rotated.stat().st_size > size, "a line in the renamed file")
    generator.stop()
    generator = calllog.start(*generate, "--seed=2")
    shipper = calllog.start(*ship)
    consumer.until_stored(len(rotated.read_text().splitlines()) + 100)
    consumer.kill()
    consumer = job.start()
    generator.stop()

    job.calls = (rotated.read_text() + log.read_text()).splitlines()
    wait_for(lambda: calllog.scan(*job.where) == model.table(job.calls), "every call")
    number = job.calls[0].partition(",")[0]
    listed = calllog("query", number, *job.where, "--output=csv").stdout.splitlines()[1:]
    assert len(listed) == sum(number in line for line in job.calls)
    shipper.stop()
    consumer.stop()
