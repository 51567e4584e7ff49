"""HBase as it runs in production: on HDFS and ZooKeeper, with a process for each server."""

import socket
from collections.abc import Mapping
from xml.sax.saxutils import escape

from tools.stack.cluster.kdc import REALM, Kdc
from tools.stack.cluster.site import Server, Site, as_lines
from tools.stack.servers import SMALL_JVM, STACK

MASTERS = ["master", "master2"]  # only the first starts with the rest
# Each one's protections under Kerberos. With a master's authentication, a client meets all three.
REGION_SERVERS = {
    "region1": "authentication,privacy",
    "region2": "authentication,integrity",
}
SUPERUSER = "hbase/localhost"  # of HBase and of HDFS

# Each one's package, and its SASL protection under Kerberos. Only the first starts with the rest.
GATEWAYS = {
    "gateway": ("thrift2", "privacy"),
    "gateway-integrity": ("thrift2", "integrity"),
    "gateway-authentication": ("thrift2", "authentication"),
    "gateway-thrift1": ("thrift", "privacy"),
    "gateway-http": ("thrift2", "authentication"),
}

HDFS = "org.apache.hadoop.hdfs.server"
HBASE = "org.apache.hadoop.hbase"


def java(site: Site, kdc: Kdc | None, subcommand: str = "java") -> list[str]:
    """With the settings in the folder conf, which the stack script puts first on the class path."""
    settings = [f"-Djdk.net.hosts.file={site.folder}/hosts", "-Dstack.session=300000"]
    settings += ["-Dstack.rpc=authentication", f"-Dstack.master.port={site.port('master')}"]
    return [str(STACK), subcommand, *SMALL_JVM, *settings, *(kdc.java if kdc else [])]


def servers(site: Site, kdc: Kdc | None) -> dict[str, Server]:
    jvm = java(site, kdc)
    found = {
        "zookeeper": Server(
            [*jvm, "org.apache.zookeeper.server.ZooKeeperServerMain", site.folder / "conf/zoo.cfg"],
            site.port("zookeeper"),
        ),
        "namenode": Server(
            [*jvm, f"{HDFS}.namenode.NameNode"], site.port("namenode"), lambda: _format(site, jvm)
        ),
        "datanode": Server([*jvm, f"{HDFS}.datanode.DataNode"], site.port("datanode-ipc")),
    }
    for name in MASTERS:
        port = site.port(name)
        main = [f"-Dstack.master.port={port}", f"{HBASE}.master.HMaster", "start"]
        found[name] = Server([*jvm, *main], port)
    for name, protections in REGION_SERVERS.items():
        port = site.port(name)
        settings = [f"-Dstack.regionserver.port={port}", "-Dstack.session=12000"]
        settings.append(f"-Dstack.rpc={protections}")
        main = [f"{HBASE}.regionserver.HRegionServer", "start"]
        found[name] = Server([*jvm, *settings, *main], port)
    gateway_jvm = java(site, kdc, "gateway-java")
    for name, (package, protection) in GATEWAYS.items():
        port, http = site.port(name), str(name.endswith("http")).lower()
        settings = [f"-Dstack.http={http}", f"-Dstack.protection={protection}"]
        main = [f"{HBASE}.{package}.ThriftServer", "-b", "127.0.0.1", "--infoport", "-1"]
        found[name] = Server([*gateway_jvm, *settings, *main, "-p", port, "start"], port)
    return found


def configure(site: Site, kdc: Kdc | None) -> None:
    """Only for the first start, so that a test can edit the files."""
    if (site.folder / "conf").exists():
        return
    # Principals hold a server's own name, which is then localhost on any machine.
    site.write("hosts", f"127.0.0.1 localhost {socket.gethostname()}\n")
    zookeeper = {
        "dataDir": site.folder / "zookeeper",
        "clientPortAddress": "127.0.0.1",
        "clientPort": site.port("zookeeper"),
        "admin.enableServer": "false",
        "forceSync": "no",
        "tickTime": 1000,
        "maxSessionTimeout": 300_000,
    }
    site.write("conf/zoo.cfg", as_lines(zookeeper))
    hadoop, hbase = _hadoop_settings(site), _hbase_settings(site) | _tls(site)
    if kdc:
        hadoop |= _hadoop_security(kdc)
        hbase |= _hbase_security(kdc)
    site.write("conf/core-site.xml", _as_xml(hadoop))
    site.write("conf/hdfs-site.xml", _as_xml(hadoop))
    site.write("conf/hbase-site.xml", _as_xml(hbase))
    # HDFS insists on the folders of its web pages, which its jars lack.
    for pages in ("hdfs", "datanode", "static"):
        (site.folder / "conf/webapps" / pages).mkdir(parents=True)


def _hadoop_settings(site: Site) -> dict[str, object]:
    return {
        "fs.defaultFS": f"hdfs://localhost:{site.port('namenode')}",
        "hadoop.tmp.dir": site.folder / "hdfs",
        # The users are not this machine's, and need no groups.
        "hadoop.security.group.mapping": "org.apache.hadoop.security.NullGroupsMapping",
        "dfs.replication": 1,
        "dfs.heartbeat.interval": 1,
        "dfs.namenode.safemode.extension": 0,
        "dfs.namenode.http-address": site.address("webhdfs"),
        "dfs.datanode.address": site.address("datanode"),
        "dfs.datanode.ipc.address": site.address("datanode-ipc"),
        "dfs.datanode.http.address": site.address("datanode-http"),
        "dfs.datanode.hostname": "localhost",
        "ipc.client.connect.retry.interval": 200,
        "ipc.client.connect.max.retries": 300,
    }


def _hbase_settings(site: Site) -> dict[str, object]:
    return {
        "hbase.cluster.distributed": "true",
        "hbase.rootdir": f"hdfs://localhost:{site.port('namenode')}/hbase",
        "hbase.tmp.dir": site.folder / "hbase",
        "hbase.wal.provider": "filesystem",
        # It takes 2 MiB of the small heap for each family of each region.
        "hbase.hregion.memstore.mslab.enabled": "false",
        "hbase.server.thread.wakefrequency": 1000,
        "hbase.zookeeper.quorum": site.address("zookeeper"),
        "zookeeper.session.timeout": "${stack.session}",  # how soon a dead server is noticed
        "hbase.master.ipc.address": "127.0.0.1",
        "hbase.master.hostname": "localhost",
        "hbase.master.port": "${stack.master.port}",
        "hbase.master.info.port": -1,
        "hbase.master.wait.on.regionservers.mintostart": len(REGION_SERVERS),
        "hbase.master.wait.on.regionservers.interval": 100,
        "hbase.master.wait.on.regionservers.timeout": 100,
        "hbase.regionserver.ipc.address": "127.0.0.1",
        "hbase.unsafe.regionserver.hostname": "localhost",
        "hbase.regionserver.port": "${stack.regionserver.port}",
        "hbase.regionserver.info.port": -1,
        "hbase.regionserver.msginterval": 500,
        "hbase.regionserver.thrift.http": "${stack.http}",
        "hbase.procedure.remote.dispatcher.delay.msec": 10,
        "hbase.assignment.dispatch.wait.msec": 10,
        "hbase.lease.recovery.first.pause": 500,
        "hbase.quota.enabled": "true",
        "hbase.quota.refresh.period": 1000,
    }


def _tls(site: Site) -> dict[str, object]:
    """The servers also take clients without TLS. One certificate serves them and their clients."""
    key, certificate = site.folder / "key.pem", site.folder / "certificate.pem"
    store, trusted = site.folder / "keystore.p12", site.folder / "trusted.p12"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
    names = ["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    site.run(["openssl", *request.split(), *names, "-keyout", key, "-out", certificate])
    export = ["pkcs12", "-export", "-passout", "pass:local-only"]
    site.run(["openssl", *export, "-inkey", key, "-in", certificate, "-out", store])
    trust = ["keytool", "-importcert", "-noprompt", "-storepass", "local-only"]
    site.run([*trust, "-file", certificate, "-keystore", trusted])
    return {
        "hbase.server.netty.tls.enabled": "true",
        "hbase.rpc.tls.useOpenSsl": "false",
        "hbase.rpc.tls.keystore.location": store,
        "hbase.rpc.tls.keystore.password": "local-only",
        "hbase.rpc.tls.truststore.location": trusted,
        "hbase.rpc.tls.truststore.password": "local-only",
    }


def _identity(kdc: Kdc, name: str) -> tuple[str, str]:
    return f"{name}@{REALM}", str(kdc.keytab(name))


def _hadoop_security(kdc: Kdc) -> dict[str, object]:
    settings: dict[str, object] = {
        "hadoop.security.authentication": "kerberos",
        "dfs.block.access.token.enable": "true",
        "ignore.secure.ports.for.testing": "true",  # or the data node would need root
    }
    for server in ("namenode", "datanode"):
        keys = f"dfs.{server}.kerberos.principal", f"dfs.{server}.keytab.file"
        settings.update(zip(keys, _identity(kdc, SUPERUSER), strict=True))
    keys = "dfs.web.authentication.kerberos.principal", "dfs.web.authentication.kerberos.keytab"
    settings.update(zip(keys, _identity(kdc, "HTTP/localhost"), strict=True))
    return settings | {"hadoop.proxyuser.hbase.hosts": "*", "hadoop.proxyuser.hbase.users": "*"}


def _hbase_security(kdc: Kdc) -> dict[str, object]:
    access = f"{HBASE}.security.access.AccessController"
    settings: dict[str, object] = {
        "hbase.security.authentication": "kerberos",
        "hbase.security.authorization": "true",
        "hbase.coprocessor.master.classes": access,
        "hbase.coprocessor.region.classes": f"{HBASE}.security.token.TokenProvider,{access}",
        "hbase.coprocessor.regionserver.classes": access,
        "hbase.rpc.protection": "${stack.rpc}",
        "hbase.thrift.security.qop": "${stack.protection}",
    }
    for server in ("master", "regionserver", "thrift"):
        keys = f"hbase.{server}.kerberos.principal", f"hbase.{server}.keytab.file"
        settings.update(zip(keys, _identity(kdc, SUPERUSER), strict=True))
    keys = "hbase.thrift.spnego.principal", "hbase.thrift.spnego.keytab.file"
    settings.update(zip(keys, _identity(kdc, "HTTP/localhost"), strict=True))
    return settings


def _as_xml(settings: Mapping[str, object]) -> str:
    lines = (
        f"  <property><name>{name}</name><value>{escape(str(value))}</value></property>\n"
        for name, value in settings.items()
    )
    return f"<configuration>\n{''.join(lines)}</configuration>\n"


def _format(site: Site, jvm: list[str]) -> None:
    if not (site.folder / "hdfs/dfs/name").exists():
        site.run([*jvm, f"{HDFS}.namenode.NameNode", "-format"])
