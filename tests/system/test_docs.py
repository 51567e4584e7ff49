"""Runs the manual's commands as they are written, with our servers in place of the reader's."""

import re
import shutil
import subprocess

import pytest

from tests import model
from tools.stack.servers import ROOT, free_port, unique, wait_for

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
NOT_OURS = r"^make .*\n|^cd docker\n|^(sudo|docker) .*\n"
SERVICES = r"^calllog (serve|ship .*--follow)"


def blocks(page, kind):
    return re.findall(rf"```{kind}\n(.*?)```", page.read_text(), re.DOTALL)


def run_in_bash(calllog, script):
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.check_output(command, cwd=calllog.folder, env=calllog.env, text=True)


def asterisk_line(caller, callee, disposition="ANSWERED"):
    return (
        f'"","{caller}","{callee}","office","","PJSIP/desk-00000001","PJSIP/trunk-00000002","Dial",'
        f'"","2024-03-05 10:00:00","","2024-03-05 10:00:09",9,5,"{disposition}","BILLING","1.1",""'
    )


class Reader:
    """Somebody with a shell, real servers, and the files that the manual speaks of."""

    def __init__(self, stack, mariadb, calllog):
        topic = unique("manual")
        port, password = mariadb
        self.places = {
            r"(127.0.0.1|localhost|kafka):9092": stack.brokers,
            r"hbase://(127.0.0.1|localhost|gateway):9090": stack.store,
            r"@db:3306": f"@127.0.0.1:{port}",
            r"127.0.0.1:8080": f"127.0.0.1:{free_port()}",
            r"ns_ct:calllog": topic,
            r"calllog24": topic + "24",
            r"/var/log/asterisk/cdr-csv/|/run/secrets/|/var/log/switch/|/var/lib/calllog/": "",
            r"calllog(?=\.dead-letters)": topic,
        }
        self.calllog, self.stack, self.topic = calllog, stack, topic
        calllog.env |= {"CALLLOG_TOPIC": topic, "CALLLOG_GROUP": topic, "CALLLOG_TABLE": topic}
        (calllog.folder / "build").symlink_to(calllog.binary.parent)
        calllog.write("mysql", [password])
        calllog.write("hbase_consumer.properties", [f"bootstrap.servers={stack.brokers}"])
        lines = [*model.calls(100), "16874904884,19975534265,2018-03-27 08:35:19,1231"]
        late = "101,102,07/03/2018 08:10:00,5"
        calllog("replay", calllog.write("calls.csv", lines), "-", stdin=late, status=3)

    def run(self, script):
        """What it prints. A service is left running."""
        script = re.sub(NOT_OURS, "", script, flags=re.MULTILINE)
        for theirs, ours in self.places.items():
            script = re.sub(theirs, ours, script)
        if re.match(SERVICES, script):
            service = self.calllog.start(*script.split()[1:])
            service.until(lambda: re.search("serving|reading", service.log), "its start")
            return ""
        return run_in_bash(self.calllog, script)

    def follow(self, page):
        return "".join(self.run(block) for block in blocks(ROOT / page, "sh"))


@pytest.fixture
def reader(stack, mariadb, calllog):
    return Reader(stack, mariadb, calllog)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize(
    "name", ["audit", "bulk-load", "commands", "erasure", "query", "time-view", "reports", "web"]
)
def test_commands_print_what_the_page_shows(reader, name):
    page = ROOT / f"docs/{name}.md"
    reader.follow(page)
    for block in blocks(page, "console"):
        command, _, shown = block.partition("\n")
        if command.startswith("$ "):
            assert reader.run(command[2:]) == shown.removesuffix("\n" * ("curl" in command))


@pytest.mark.long
def test_the_readme(reader):
    assert "99961803399" in reader.follow("README.md")


def test_shipping(reader):
    reader.follow("docs/shipping.md")
    wait_for(lambda: reader.stack.partitions(reader.topic), "the topic")
    wait_for(lambda: len(reader.stack.records(reader.topic)) == 101, "the file in Kafka")


def test_fixing_dead_letters(reader, stack, calllog):
    stack.produce(stack.create_topic(reader.topic), ["desk,102,2018-03-07 08:20:00,5"])
    calllog(
        "consume", "--brokers", stack.brokers, "--store=calllog-data", "--exit-at-end", status=3
    )
    reader.follow("docs/input.md")
    assert "\n2 calls" in calllog("query", "102").stdout


def test_the_guide_for_one_pbx(reader, calllog):
    calllog.env["CALLLOG_STORE"] = "pbx"
    calllog.write("Master.csv", [asterisk_line("101", "03023125001")])
    assert "+493023125001" in reader.follow("docs/guide-pbx.md")


@pytest.mark.long
def test_backups_and_more_buckets(reader, stack, calllog):
    of_embedded, to_embedded, to_hbase, *more_buckets = blocks(ROOT / "docs/procedures.md", "sh")
    before = calllog.scan()
    calllog("replay", "calls.csv", "--state=position.json")
    reader.run(of_embedded)
    calllog("purge", "--before=2018-06", "--yes")
    reader.run(to_embedded)
    assert calllog.scan() == before

    calllog.env |= {"CALLLOG_STORE": stack.store, "CALLLOG_TIMEZONE": "UTC"}
    old, recent = model.calls(200, seed=1), model.calls(200, seed=2)
    calllog.store(old)
    stack.run_admin_command("snapshot", reader.topic)
    stack.produce(stack.create_topic(reader.topic), recent)
    calllog.store(recent)
    stack.run_admin_command("restore", reader.topic)
    calllog.assert_holds(old)
    reader.run(to_hbase)
    calllog.assert_holds(old + recent)

    number = model.caller_of(recent[0])
    calllog("purge", "--number", number, "--yes")
    reader.run("".join(more_buckets))
    assert calllog.exported("--table", reader.topic + "24") == calllog.exported()


@pytest.mark.long
def test_the_guide_for_a_carrier(brokers, table, spark, on_spark, calllog):
    cluster, user = table.cluster, table.owner_name
    switches = {
        "asterisk": [
            asterisk_line("03023125001", "110", "FAILED"),
            asterisk_line("03023125002", "110"),
        ],
        "freeswitch": [
            '"Desk","+493023125001","112","default","2024-03-05 11:00:00","2024-03-05 11:00:05",'
            '"2024-03-05 11:01:05","65","60","NORMAL_CLEARING","id-2","","","PCMA","PCMA"'
        ],
        "kamailio": ["1709640000|1709640030|30.000|00493023125001|115"],
    }
    for switch, lines in switches.items():
        (calllog.folder / switch).mkdir()
        calllog.write(f"{switch}/cdr.csv", lines)
        cluster.allow(user, "TOPIC", f"{user}-{switch}", "READ", "WRITE", "CREATE")
        cluster.allow(user, "GROUP", f"{user}-{switch}", "READ")
    (calllog.folder / "conf").mkdir()
    shutil.copy(cluster.folder / "conf/hbase-site.xml", calllog.folder / "conf")
    kerberos = "<name>hadoop.security.authentication</name><value>kerberos</value>"
    calllog.write(
        "conf/core-site.xml", [f"<configuration><property>{kerberos}</property></configuration>"]
    )
    calllog.env["SPARK_CONF_DIR"] = str(calllog.folder / "conf")
    java = " ".join(word for word in cluster.get_java_command() if word.startswith("-D"))
    settings = {"spark.driver.extraJavaOptions": java, "spark.sql.shuffle.partitions": 4}
    calllog.write("conf/spark-defaults.conf", [f"{k} {v}" for k, v in settings.items()])

    script = "".join(blocks(ROOT / "docs/guide-carrier.md", "sh"))
    for theirs, ours in {
        "hbase+rpc://master1:16000,master2:16000": cluster.rpc,
        "telecom:calls": table.name,
        "/etc/calllog/calllog.keytab": cluster.kdc.keytab(user),
        "principal=calllog": f"principal={user}",
        "kafka1:9093": cluster.kerberos_brokers,
        "sasl_ssl": "sasl_plaintext",
        "cdr-$": f"{user}-$",
        "/srv/cdr/": "",
        "/usr/share/calllog": ROOT,
        "hdfs:///calllog": "warehouse",
        "yarn": "local[2]",  # a standalone master hands out no tokens
        "$(hbase mapredcp | tr : ,)": spark.hbase_jars,
    }.items():
        script = script.replace(theirs, str(ours))
    assert "3 calls" in run_in_bash(calllog, script)
    assert calllog.select("SELECT telephone, calls FROM top_callers") == [("+493023125001", 3)]


def test_migration(reader, stack):
    stack.run_admin_command("create", reader.topic)
    assert "0  keys in an old spelling" in reader.follow("docs/migration.md")
