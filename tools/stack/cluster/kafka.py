"""Three brokers, and a controller by itself, so that any number of brokers can be down."""

import secrets
from functools import partial

from tools.stack.cluster.kdc import REALM, Kdc
from tools.stack.cluster.site import Server, Site, as_lines
from tools.stack.servers import SMALL_JVM, STACK

BROKERS = ["broker1", "broker2", "broker3"]  # the digit is the broker's id
CONTROLLER_ID = 9


def servers(site: Site, kdc: Kdc | None) -> dict[str, Server]:
    java = [str(STACK), "kafka-java", *SMALL_JVM, *(kdc.java if kdc else [])]
    return {
        name: Server(
            [*java, "kafka.Kafka", site.folder / f"{name}.properties"],
            site.port(name),
            partial(_configure, site, kdc, name),
        )
        for name in ["controller", *BROKERS]
    }


def _configure(site: Site, kdc: Kdc | None, name: str) -> None:
    """Only for the first start, so that a test can edit the file."""
    if (site.folder / name).exists():
        return
    node = CONTROLLER_ID if name == "controller" else int(name[-1])
    settings = {
        "node.id": node,
        "log.dirs": site.folder / name,
        "controller.quorum.voters": f"{CONTROLLER_ID}@{site.address('controller')}",
        "controller.listener.names": "CONTROLLER",
        "listener.security.protocol.map": (
            "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,KERBEROS:SASL_PLAINTEXT"
        ),
        "num.partitions": 6,
        "default.replication.factor": 3,
        "offsets.topic.num.partitions": 1,
        "group.initial.rebalance.delay.ms": 0,
        "group.min.session.timeout.ms": 1000,
        "broker.heartbeat.interval.ms": 500,
        "broker.session.timeout.ms": 4000,
        "replica.lag.time.max.ms": 5000,
        "log.cleaner.dedupe.buffer.size": 4 << 20,
    }
    if name == "controller":
        settings |= {"process.roles": "controller"}
        settings |= {"listeners": f"CONTROLLER://{site.address(name)}"}
    else:
        settings |= {"process.roles": "broker", "listeners": f"PLAINTEXT://{site.address(name)}"}
    if kdc:
        # Brokers and the tests' own clients use the plain listener, and may do anything.
        settings["authorizer.class.name"] = (
            "org.apache.kafka.metadata.authorizer.StandardAuthorizer"
        )
        settings["super.users"] = "User:ANONYMOUS"
    if kdc and name in BROKERS:
        settings |= {
            "listeners": f"{settings['listeners']},KERBEROS://{kerberos_address(site, name)}",
            "sasl.kerberos.service.name": "kafka",
            "listener.name.kerberos.gssapi.sasl.jaas.config": (
                "com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true "
                f'storeKey=true keyTab="{kdc.keytab("kafka/localhost")}" '
                f'principal="kafka/localhost@{REALM}";'
            ),
        }
    site.write(f"{name}.properties", as_lines(settings))
    _format(site, name)


def kerberos_address(site: Site, broker: str) -> str:
    return f"localhost:{site.port(broker + '-kerberos')}"


def _format(site: Site, name: str) -> None:
    identity = site.folder / "kafka-cluster-id"
    if not identity.exists():
        identity.write_text(secrets.token_hex(10) + "AA")
    tool = [str(STACK), "kafka-java", *SMALL_JVM, "kafka.tools.StorageTool", "format"]
    site.run([*tool, "-t", identity.read_text(), "-c", site.folder / f"{name}.properties"])
