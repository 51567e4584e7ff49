"""Options, the config file and mistakes. None of this needs a server."""

import os
import pty
import subprocess

import pytest

from tests import model
from tools.stack.servers import free_port

COMMANDS = [
    "demo",
    "init",
    "consume",
    "replay",
    "query",
    "scan",
    "export",
    "verify",
    "purge",
    "upgrade",
    "generate",
    "ship",
    "report",
    "serve",
]


@pytest.mark.sanitized
@pytest.mark.slow
def test_the_demo_and_what_it_says_to_type(calllog):
    shown = calllog("demo").stdout
    assert "f1:call1" in shown
    assert "f2:call1" in shown
    assert len(calllog.scan("--store=calllog-demo")) == 20_000
    *others, serve = shown.partition("Try next:")[2].strip().splitlines()
    for line in others:
        assert calllog(*line.split()[1:]).stdout
    assert calllog.serve(*serve.split()[2:]).ask("overview")["top_callers"]


@pytest.mark.slow
def test_each_command_has_help_with_an_example(calllog):
    overview = calllog("--help").stdout
    for command in COMMANDS:
        assert f"\n  {command} " in overview
        assert f"Example:\n  calllog {command}" in calllog(command, "--help").stdout


def test_flag_beats_environment_beats_file(calllog):
    calllog.write("c.toml", ["count = 1", 'store = "for other commands"'])

    def count(*args, **env):
        return len(
            calllog("generate", *args, env={"CALLLOG_CONFIG": "c.toml", **env}).stdout.splitlines()
        )

    assert (count(), count(CALLLOG_COUNT="2"), count("--count=3", CALLLOG_COUNT="2")) == (1, 2, 3)


def test_a_name_with_two_meanings_needs_its_commands_section(calllog):
    calllog.store(model.calls(10))
    calllog("report", "--out=r.db")
    report = (calllog.folder / "r.db").read_bytes()
    generate = ["generate", "--count=1", "--config=c.toml"]
    calllog.write("c.toml", ['out = "r.db"'])
    assert "put it under [generate]" in calllog(*generate, status=2).stderr
    calllog.write("c.toml", ["[report]", 'out = "r.db"'])
    assert calllog(*generate).stdout.count("\n") == 1
    assert (calllog.folder / "r.db").read_bytes() == report


def test_only_the_command_line_arms_a_purge(calllog):
    lines = model.calls(10)
    calllog.store(lines)
    for env in (
        {"CALLLOG_CONFIG": calllog.write("shared.toml", ["yes = true"])},
        {"CALLLOG_CONFIG": calllog.write("own.toml", ["[purge]", "yes = true"])},
        {"CALLLOG_YES": "true"},
        {"CALLLOG_PURGE_YES": "true"},
    ):
        assert "give --yes instead" in calllog("purge", "--before=2019", env=env, status=2).stderr
    calllog.assert_holds(lines)


def test_only_a_flag_overrides_the_columns_that_a_dead_letter_saved(calllog):
    calllog.write("calls", ["102,101,07/03/2018 08:05,65"])
    swapped = "--columns=callee,caller,time,duration"
    calllog("replay", "calls", swapped, "--dead-letter-file=letters", status=3)
    again = ["replay", "--dead-letters", "letters", "--time-format=dd/MM/yyyy HH:mm"]
    usual = "caller,callee,time,duration"
    config = calllog.write("c.toml", [f'columns = "{usual}"'])
    for env in {"CALLLOG_COLUMNS": usual}, {"CALLLOG_CONFIG": config}:
        calllog(*again, env=env)
        calllog.assert_holds(["101,102,2018-03-07 08:05:00,0065"])
    calllog(*again, "--columns", usual, "--store=swapped")
    calllog.assert_holds(["102,101,2018-03-07 08:05:00,0065"], "--store=swapped")


@pytest.mark.parametrize(
    ("args", "env"),
    [
        (["serve", "--token", ""], {}),
        (["serve", "--token=", "--store=/var/lib/calllog"], {}),
        (["serve", "--token=${file:empty}"], {}),
        (["serve", "--token=${env:SECRET}"], {"SECRET": ""}),
        (["serve"], {"CALLLOG_TOKEN": ""}),
        (["serve", "--config=c.toml"], {}),
        (["scan", "--gateway-password=${file:empty}"], {}),
        (["report", "--mysql-password", ""], {}),
        (["consume", "-Xsasl.password=${file:empty}"], {}),
    ],
)
def test_an_empty_secret_is_refused(calllog, args, env):
    calllog.write("empty", [""])
    calllog.write("c.toml", ['token = ""'])
    ours = {name: f"127.0.0.1:{free_port()}" for name in ("CALLLOG_LISTEN", "CALLLOG_BROKERS")}
    assert "the secret is empty" in calllog(*args, env=env | ours, status=2).stderr


@pytest.mark.parametrize(
    ("args", "status", "hint"),
    [
        (["consum"], 2, "did you mean consume?"),
        (["scan", "--stor=x"], 2, "did you mean --store?"),
        (["query", "1", "--form", "2018"], 2, "did you mean --from?"),
        (
            ["scan", "--config=typo.toml"],
            2,
            "typo.toml:2: there is no option timzone; did you mean timezone?",
        ),
        (["scan", "--config=broken.toml"], 2, "broken.toml:1:"),
        (["scan", "--regions=101"], 2, "from 1 to 100"),
        (["scan"], 1, "there is no table"),
        (["query", "1", "--from=2018-13"], 2, "not a date"),
        (["replay", "missing.csv"], 1, "No such file"),
        (["replay", "typo.toml", "--linger=5"], 2, "such as 100ms"),
        (["replay"], 2, "name files"),
        (["report"], 1, "there is no table"),
        (["report", "--as-of=2018-03"], 2, "not a day"),
        (["ship", "missing.csv"], 1, "No such file"),
        (["ship"], 2, "name the files"),
        (["purge"], 2, "give --number, --before, or"),
        (["init", "--print-ddl"], 2, "needs --timezone"),
        (["consume", "--store=s", "-X", "sasl.pasword=hunter2"], 2, "did you mean sasl.password?"),
        (["consume", "--store=s", "-X", "hunter2"], 2, "KEY=VALUE"),
        (["consume", "--store=s", "-X", "enable.auto.commit=true"], 2, "refused"),
        (["consume", "--store=s", "-X", "topic.auto.offset.reset=latest"], 2, "refused"),
        (["consume", "--store=s", "-X", "acks=1"], 2, "refused"),
        (["replay", "--dry-run", "--topic=t"], 1, "Connection refused"),
    ],
)
def test_a_mistake_gets_one_line_and_creates_nothing(calllog, args, status, hint):
    calllog.write("typo.toml", ["regions = 6", 'timzone = "UTC"'])
    calllog.write("broken.toml", ["gateway-password = hunter2"])
    error = calllog(
        *args, status=status, env={"CALLLOG_BROKERS": f"127.0.0.1:{free_port()}"}
    ).stderr
    assert hint in error
    assert error.count("\n") == 1
    assert "hunter2" not in error
    assert len(list(calllog.folder.iterdir())) == 2


def test_a_terminal_gets_a_progress_bar(calllog):
    ours, theirs = pty.openpty()
    command = [calllog.binary, "replay", calllog.write("calls", model.calls(1000)), "--rate=1500"]
    subprocess.run(command, cwd=calllog.folder, stderr=theirs, check=True)
    shown = os.read(ours, 1 << 16).decode()
    assert "/s, 0:0" in shown
    assert "left" in shown


def test_output_that_cannot_be_written_is_an_error(calllog):
    assert "No space left" in calllog("generate", "--count=1", "--out=/dev/full", status=1).stderr


@pytest.mark.parametrize("name", ["calls", "ns_ct:calls", r"ns_ct\:calls"])
def test_the_java_pipelines_properties_name_the_table(calllog, name):
    lines = ["# comment", "hbase.calllog.namespace = ns_ct\r", f"hbase.calllog.tablename={name}"]
    config = calllog.write("java.properties", [*lines, "hbase.calllog.regions: \\", "  2"])
    commands = calllog("init", "--print-ddl", "--timezone=UTC", "--config", config).stdout
    assert "create 'ns_ct:calls'" in commands
    assert commands.count("SPLITS => ['00|', '01|']\n") == 2
