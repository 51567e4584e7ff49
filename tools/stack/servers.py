"""Real Kafka, HBase and MariaDB on free loopback ports, for tests and benchmarks."""

import itertools
import os
import random
import secrets
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote_plus

from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient, NewTopic

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "calllog")
RIVAL = ROOT / "tools/bench/rivals/rival"
STACK = ROOT / "tools/stack/stack"
TIED_TO_US = ["setpriv", "--pdeathsig=KILL"]  # before a command: it ends when its parent does

# For JVMs that live for minutes, where start-up time matters more than peak throughput.
SMALL_JVM = [
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-Xms64m",
    "-Xmx512m",
    "-Djava.net.preferIPv4Stack=true",
]

BULK_LOAD = "org.apache.hadoop.hbase.tool.BulkLoadHFilesTool"  # behind `hbase completebulkload`

_ports = itertools.count(random.randrange(20000, 30000))
_names = itertools.count()
_PROCESS_TAG = f"_{os.getpid()}_"  # part of each name from unique()
_claims: list[socket.socket] = []


def free_port() -> int:
    """A port below those of outgoing connections, so that a restarted server gets it back.

    While this process lives, no other is given the same one.
    """
    while True:
        claim, port = socket.socket(socket.AF_UNIX), next(_ports)
        try:
            claim.bind(f"\0calllog-port-{port}")
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", port))
        except OSError:
            claim.close()
        else:
            _claims.append(claim)
            return port


def unique(prefix: str) -> str:
    """Its number has a fixed width, so that a name with a digit added is unique too."""
    return f"{prefix}{_PROCESS_TAG}{next(_names):04}"


def wait_for[T](condition: Callable[[], T], what: str, seconds: float = 120) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.05)
    return result


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_mebibytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def fetch(address: str, path: str, headers: Mapping[str, str] | None = None) -> tuple[int, str]:
    """The status and the text; 0 if nothing answers."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    request = urllib.request.Request(f"http://{address}{path}", headers=dict(headers or {}))
    try:
        with direct.open(request) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError:
        return 0, ""


def _has_socket(port: int, state: str) -> bool:
    tables = "".join(Path(f"/proc/net/{name}").read_text() for name in ("tcp", "tcp6"))
    sockets = (line.split() for line in tables.splitlines())
    return any(each[1].endswith(f"0100007F:{port:04X}") and each[3] == state for each in sockets)


def listening(port: int) -> bool:
    return _has_socket(port, "0A")


def has_clients(port: int) -> bool:
    return _has_socket(port, "01")


class Stack:
    """The servers of one STACK_DIR. See the script tools/stack/stack."""

    def __init__(self, folder: Path, settings: Mapping[str, str]) -> None:
        self.folder = folder
        self.env = {**os.environ, **settings, "STACK_DIR": str(folder)}
        self.brokers = f"127.0.0.1:{self.port('kafka')}"
        self.store = f"hbase://127.0.0.1:{self.port('thrift2')}"
        self.rpc = f"hbase+rpc://127.0.0.1:{self.port('master')}"
        self.reconnect()

    def reconnect(self) -> None:
        """An admin client keeps asking a coordinator that has died, and can then abort."""
        self.admin = AdminClient({"bootstrap.servers": self.brokers, "log_level": 0})

    def script(self, *args: object) -> str:
        command = [str(STACK), *map(str, args)]
        return subprocess.check_output(command, env=self.env, text=True)

    def guard(self) -> subprocess.Popen[bytes]:
        """Takes the stack down when its `with` block ends, or this process, however it does."""
        command = ["sh", "-c", 'read _; exec "$0" down', str(STACK)]
        return subprocess.Popen(
            command, env=self.env, stdin=subprocess.PIPE, start_new_session=True
        )

    def port(self, name: str) -> int:
        return int(self.script("port", name))

    def pid(self, server: str) -> int:
        return int((self.folder / f"{server}.pid").read_text())

    def start_servers(self) -> None:
        """Starts the servers that are not running. Several processes may call this at once."""
        # HBase loads MirrorObserver from the classes of the baselines.
        subprocess.run(["flock", "--close", STACK, RIVAL, "build"], check=True)
        subprocess.run(["flock", "--close", STACK, STACK, "up"], env=self.env, check=True)

    def start_gateway(self, name: str, api: str, port: int, *flags: str) -> None:
        self.script("start", name, api, port, *flags)
        wait_for(lambda: listening(port), f"the gateway {name}", seconds=60)

    def run_admin_command(self, *args: object) -> str:
        """Runs a command of AdminCommands.java, and returns its result."""
        requests, responses = self._admin_process.stdin, self._admin_process.stdout
        assert requests
        assert responses
        print(*(quote(str(arg)) for arg in args), file=requests, flush=True)
        status, _, result = responses.readline().removesuffix("\n").partition(" ")
        if status != "ok":
            raise RuntimeError(f"admin command {args[:2]} failed: {unquote_plus(result)}")
        return unquote_plus(result)

    def get_java_command(self) -> list[str]:
        """Returns the start of a command that runs a Java class as HBase's administrator."""
        return ["env", f"STACK_DIR={self.folder}", str(STACK), "java", *SMALL_JVM]

    @cached_property
    def _admin_process(self) -> subprocess.Popen[str]:
        self.script("compile", ROOT / "tools/stack/AdminCommands.java")
        command = [*TIED_TO_US, *self.get_java_command(), "AdminCommands"]
        with (self.folder / "admin.log").open("a") as log:
            pipe = subprocess.PIPE
            return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, text=True)

    def run_java_consumer(self, mode: str, topic: str, table: str, zone: str = "UTC") -> None:
        """Drains `topic` into `table` with one of the baselines of tools/bench."""
        subprocess.run([RIVAL, mode, topic, table], env=self.env | {"TZ": zone}, check=True)

    def drop_own_tables(self) -> None:
        """Drops the tables whose names came from unique() in this process."""
        self.run_admin_command("drop-matching", f".*{_PROCESS_TAG}.*")

    def delete_own_topics(self) -> None:
        """Deletes the topics whose names came from unique() in this process."""
        all_topics = self.admin.list_topics(timeout=60).topics
        if topics := [name for name in all_topics if _PROCESS_TAG in name]:
            for deletion in self.admin.delete_topics(topics).values():
                deletion.result()

    def create_topic(self, name: str, partitions: int = 6) -> str:
        self.admin.create_topics([NewTopic(name, partitions, 1)])[name].result()
        return name

    def partitions(self, topic: str) -> int:
        found = self.admin.list_topics().topics.get(topic)
        return len(found.partitions) if found else 0

    def produce(self, topic: str, records: Iterable[str | bytes | None], **settings: str) -> None:
        """Spreads the records evenly over the partitions."""
        properties = {key.replace("_", "."): value for key, value in settings.items()}
        producer = Producer(
            {"bootstrap.servers": self.brokers, "enable.idempotence": True, "log_level": 0}
            | properties
        )
        partitions = wait_for(lambda: self.partitions(topic), topic)
        for count, record in enumerate(records, 1):
            producer.produce(topic, record, partition=count % partitions)
            if count % 50_000 == 0:
                producer.flush()
        producer.flush()

    def records(self, topic: str) -> list[str]:
        read = ["kcat", "-C", "-qe", "-b", self.brokers, "-t", topic, "-Xfetch.wait.max.ms=10"]
        return subprocess.run(read, capture_output=True).stdout.decode().split("\n")[:-1]


@contextmanager
def running_mariadb(*options: str, rights: str = "ALL") -> Iterator[tuple[int, str]]:
    """Its port, and the password of the user calllog."""
    port, password = free_port(), secrets.token_hex(8)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(password)
        script = str(ROOT / "tools/stack/mariadb")
        command = [*TIED_TO_US, script, folder, str(port), f"{folder}/password", *options]
        env = os.environ | {"STACK_RIGHTS": rights}
        with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as server:
            try:
                wait_for(lambda: listening(port), "MariaDB")
                yield port, password
            finally:
                server.kill()


@contextmanager
def reserve_stack(settings: Mapping[str, str] | None = None) -> Iterator[Stack]:
    """Yields a stack that has a directory and ports but is not started, and removes it on exit.

    Without `settings`, and if STACK_DIR is set, yields that stack and does not remove it.
    """
    existing = os.environ.get("STACK_DIR") if settings is None else None
    # Processes that share a stack must agree on its ports before one of them has started it.
    inherited_ports = existing and os.environ.get("STACK_PORTS")
    ports = inherited_ports or " ".join(str(free_port()) for _ in range(7))
    directory = Path(existing or tempfile.mkdtemp(prefix="calllog-"))
    stack = Stack(directory, {"STACK_PORTS": ports, **(settings or {})})
    with nullcontext() if existing else stack.guard():
        yield stack


@contextmanager
def running_stack(settings: Mapping[str, str] | None = None) -> Iterator[Stack]:
    """Like reserve_stack, but starts the servers that are not running."""
    with reserve_stack(settings) as stack:
        stack.start_servers()
        yield stack
