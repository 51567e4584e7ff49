"""Runs a cluster by hand: python -m tools.stack.cluster FOLDER ACTION [NAME...]."""

import argparse
from pathlib import Path

from tools.stack.cluster import Cluster

parser = argparse.ArgumentParser(
    prog="python -m tools.stack.cluster",
    description="up kafka|hbase starts one half of the cluster, and down deletes all of it. "
    "start, stop and kill take the names of servers. keytab adds users.",
    epilog=Cluster.__doc__,
)
parser.add_argument("folder", type=Path, help="for the data and the logs")
parser.add_argument("action", choices=["up", "down", "start", "stop", "kill", "keytab"])
parser.add_argument("names", nargs="*")
parser.add_argument("--kerberos", action="store_true", help="when the folder is made")
given = parser.parse_args()
folder = given.folder.resolve()

# Taking a cluster down deletes its folder, so that must hold nothing else.
if any(folder.glob("*")) and not (folder / "master.port").exists():
    parser.error(f"{folder} is neither empty nor a cluster's")
cluster = Cluster(folder, given.kerberos)
match given.action, given.names:
    case "up", ["kafka"]:
        cluster.up_kafka()
        print("--brokers", cluster.brokers)
    case "up", ["hbase"]:
        cluster.up_hbase()
        print("--store", cluster.store)
    case "up", _:
        parser.error("up takes kafka or hbase")
    case "down", _:
        cluster.script("down")
    case "start", names:
        cluster.start(*names)
    case "keytab", names:
        print(*map(cluster.kdc.keytab, names), f"KRB5_CONFIG={cluster.kdc.config}", sep="\n")
    case action, names:
        cluster.signal("TERM" if action == "stop" else "KILL", *names)
