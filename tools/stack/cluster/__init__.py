"""Kafka and HBase on several servers each, all on loopback, with or without Kerberos."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from signal import SIGCONT
from typing import Any

from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    NewTopic,
    ResourcePatternType,
    ResourceType,
)

from tools.stack.cluster import hbase, kafka
from tools.stack.cluster.kdc import Kdc
from tools.stack.cluster.site import Site
from tools.stack.servers import Stack, wait_for


class Cluster(Stack):
    """The servers of one folder. Nothing runs until `up_kafka` or `up_hbase`.

    Their names are controller and broker1 to broker3; zookeeper, namenode, datanode, master,
    master2, region1, region2 and those of `hbase.GATEWAYS`; and kdc. Each one logs to NAME.log.

    With Kerberos, every client needs a principal and rights, except those of this class.
    """

    def __init__(self, folder: Path, kerberos: bool) -> None:
        self.site = Site(folder)
        self.site.write("ports", "none\n")  # the stack script takes down only a folder with it
        self._kdc = Kdc(self.site) if kerberos or (folder / "kdc").exists() else None
        self._servers = kafka.servers(self.site, self._kdc) | hbase.servers(self.site, self._kdc)
        if self._kdc:
            self._kdc.create()
            self._servers["kdc"] = self._kdc.server()
        self._children: dict[str, subprocess.Popen[bytes]] = {}
        self.folder, self.env = folder, self.site.env
        self.brokers = ",".join(map(self.site.address, kafka.BROKERS))
        self.store = self.store_url("gateway")
        self.rpc = "hbase+rpc://" + ",".join(f"localhost:{self.port(m)}" for m in hbase.MASTERS)

    @property
    def kdc(self) -> Kdc:
        assert self._kdc, "this cluster has no Kerberos"
        return self._kdc

    def port(self, name: str) -> int:
        return self.site.port(name)

    def start(self, *names: str) -> None:
        """Starts those that do not run, thaws the others, and waits until they listen."""
        self._launch(*names)
        for name in names:
            wait_for(partial(self._listens, name), name, seconds=180)

    def signal(self, signal: str, *names: str) -> None:
        """TERM stops a server and KILL kills it; both wait for its end. STOP and CONT freeze it."""
        for name in names:
            self.script("signal", name, signal)
        if set(names) & set(kafka.BROKERS):
            self.reconnect()

    def _runs(self, name: str) -> bool:
        try:
            return str(self.folder) in Path(f"/proc/{self.pid(name)}/cmdline").read_text()
        except OSError:
            return False

    def _launch(self, *names: str) -> None:
        for name in names:
            if self._runs(name):
                os.kill(self.pid(name), SIGCONT)
            else:
                self._servers[name].prepare()
                with (self.folder / f"{name}.log").open("a") as log:
                    self._children[name] = subprocess.Popen(
                        list(map(str, self._servers[name].command)),
                        env=self.env,
                        stdin=subprocess.DEVNULL,
                        stdout=log,
                        stderr=log,
                        start_new_session=True,
                    )
                self.site.write(f"{name}.pid", str(self._children[name].pid))

    def _listens(self, name: str) -> bool:
        if name in self._children and self._children[name].poll() is not None:
            raise RuntimeError((self.folder / f"{name}.log").read_text()[-3000:])
        return self._servers[name].listening()

    # Kafka.

    def up_kafka(self) -> None:
        """Also brings back any broker that was stopped."""
        self.start(*(["kdc"] if self._kdc else []), "controller", *kafka.BROKERS)
        self.reconnect()
        wait_for(lambda: len(self.admin.list_topics().brokers) == len(kafka.BROKERS), "the brokers")

    @property
    def kerberos_brokers(self) -> str:
        return ",".join(kafka.kerberos_address(self.site, name) for name in kafka.BROKERS)

    def create_topic(
        self, name: str, partitions: int = 6, replicas: list[int] | None = None, **settings: object
    ) -> str:
        """On all brokers, or on those with the ids `replicas`, of which the first one leads.

        A setting is named as in min_insync_replicas=2.
        """
        config = {key.replace("_", "."): str(value) for key, value in settings.items()}
        placement: dict[str, Any] = (
            {"replica_assignment": [replicas] * partitions} if replicas else {}
        )
        topic = NewTopic(name, partitions, config=config, **placement)
        self.admin.create_topics([topic])[name].result()
        wait_for(lambda: self.partitions(name), name)
        return name

    def leader(self, topic: str, partition: int = 0) -> str | None:
        broker = self.admin.list_topics().topics[topic].partitions[partition].leader
        return f"broker{broker}" if broker > 0 else None

    def allow(self, user: str, kind: str, name: str, *operations: str) -> None:
        """Adds ACLs, as in allow("alice", "TOPIC", "calls", "READ")."""
        resource = ResourceType[kind], name, ResourcePatternType.LITERAL
        rules = [
            AclBinding(*resource, f"User:{user}", "*", AclOperation[each], AclPermissionType.ALLOW)
            for each in operations
        ]
        for done in self.admin.create_acls(rules).values():
            done.result()

    # HBase.

    def up_hbase(self) -> None:
        """Also brings back any server that was stopped."""
        hbase.configure(self.site, self._kdc)
        self._launch(*(["kdc"] if self._kdc else []), "zookeeper")
        self.start("namenode", "datanode", "zookeeper")
        self.start("master", *hbase.REGION_SERVERS, "gateway")
        self.wait_for_master()
        for table in ["hbase:quota", *(["hbase:acl"] if self._kdc else [])]:
            self.until_available(table)

    def store_url(self, name: str) -> str:
        """Of a gateway, or with "rpc" of the masters."""
        if name == "rpc":
            return self.rpc
        return f"hbase{'+http' if name.endswith('http') else ''}://localhost:{self.port(name)}"

    def get_java_command(self, user: str = hbase.SUPERUSER) -> list[str]:
        """Returns the start of a command that runs a Java class as `user` on HDFS and HBase."""
        settings = [f"STACK_DIR={self.folder}"]
        if self._kdc:
            cache = self._kdc.keytab(user).with_suffix(".cache")
            self._kdc.kinit(user, cache)
            settings.append(f"KRB5CCNAME={cache}")
        return ["env", *settings, *hbase.java(self.site, self._kdc)]

    def region_server_of(self, table: str) -> str:
        """The one that has its first region."""
        port = int(self.run_admin_command("get-first-region-port", table))
        return next(name for name in hbase.REGION_SERVERS if self.port(name) == port)

    def until_available(self, table: str) -> None:
        wait_for(lambda: self.run_admin_command("is-available", table) == "true", table)

    def wait_for_master(self) -> None:
        wait_for(lambda: self.run_admin_command("is-master-ready") == "true", "the master")

    def wait_for_region_transitions(self, seconds: float = 120) -> None:
        def is_stable() -> bool:
            return self.run_admin_command("count-in-transition") == "0"

        wait_for(is_stable, "the end of all region transitions", seconds)


@contextmanager
def running_cluster(kerberos: bool) -> Iterator[Cluster]:
    """Removes it afterwards. With CLUSTER_DIR set, uses a folder inside that one and leaves it."""
    if kept := os.environ.get("CLUSTER_DIR"):
        folder = Path(kept, "kerberos" if kerberos else "plain")
    else:
        folder = Path(tempfile.mkdtemp(prefix="calllog-"))
    cluster = Cluster(folder, kerberos)
    with nullcontext() if kept else cluster.guard():
        yield cluster
