"""Load and random faults for SOAK_MINUTES, outside CI. Then each view must equal the model."""

import itertools
import os
import random
import threading
import time
from collections import Counter
from signal import Signals

from tests import model
from tests.system.programs import QUICK_GROUP
from tests.system.secure_table import SecureJob
from tools.stack.cluster.hbase import REGION_SERVERS
from tools.stack.cluster.kafka import BROKERS
from tools.stack.servers import listening, wait_for


class Soak:
    """Two consumers of a job, which take their options from `options` in turn."""

    def __init__(self, job, *options):
        self.job, self.options = job, itertools.cycle(options)
        seed = int(os.environ.get("SOAK_SEED", time.time()))
        self.rng = random.Random(seed)
        print(f"\nSOAK_SEED={seed}")
        self.deadline = time.monotonic() + 60 * float(os.environ.get("SOAK_MINUTES", 30))
        self.bad, self.peaks = [], []
        self.members = [self.start(), self.start()]

    def start(self):
        return self.job.start("--timeout=5s", "--dead-letter-file=letters", *next(self.options))

    def load(self):
        while time.monotonic() < self.deadline:
            make = model.records if len(self.bad) % 2 else model.calls
            self.job.send(1000, make, message_timeout_ms="0")
            self.bad.append(f"bad {len(self.bad)}")
            self.job.send_raw(self.bad[-1:], message_timeout_ms="0")
            time.sleep(2)

    def freeze(self, send_signal):
        send_signal("STOP")
        time.sleep(self.rng.uniform(1, 12))
        send_signal("CONT")

    def freeze_member(self):
        process = self.rng.choice(self.members).process
        self.freeze(lambda name: process.send_signal(Signals["SIG" + name]))

    def replace_member(self, how):
        member = self.members.pop(self.rng.randrange(len(self.members)))
        assert member.process.poll() is None, member.log
        self.peaks.append(member.peak_mebibytes())
        member.process.send_signal(how)
        member.process.wait()
        self.members.append(self.start())

    def run(self, server_faults, revive=lambda: None):
        """Each fault comes once, in a random order, before any comes again.

        `revive` starts the servers that have ended by themselves.
        """
        faults = server_faults | {
            "consumer killed": lambda: self.replace_member(Signals.SIGKILL),
            "consumer stopped": lambda: self.replace_member(Signals.SIGTERM),
            "consumer frozen": self.freeze_member,
        }
        counts = Counter(dict.fromkeys(faults, 0))
        loader = threading.Thread(target=self.load, daemon=True)
        loader.start()
        while time.monotonic() < self.deadline:
            time.sleep(self.rng.uniform(5, 25))
            name = self.rng.choice(
                [name for name in faults if counts[name] == min(counts.values())]
            )
            counts[name] += 1
            revive()
            print(time.strftime("%T", time.gmtime()), name, flush=True)
            faults[name]()
        loader.join()
        revive()

        job = self.job
        job.until_committed()
        self.peaks += [member.peak_mebibytes() for member in self.members]
        job.finish(*self.members)
        job.calllog("verify", *job.where)
        assert {letter["raw"] for letter in job.calllog.letters("letters")} == set(self.bad)
        print(f"{len(job.calls)} good and {len(self.bad)} bad records")
        print(f"peak {max(self.peaks):.0f} MiB; {counts.total()} faults: {dict(counts)}")


def test_one_server_through_gateways_and_by_rpc(stack, calllog, job, gateway):
    doors = [gateway(), gateway("thrift2", "-f", "-c")]
    calllog("init", *job.where, "--timezone=UTC")
    tables = [job.name, job.name + ".companion"]
    soak = Soak(job, [f"--store={doors[0].store},{doors[1].address}"], [f"--store={stack.rpc}"])
    pick = soak.rng.choice

    def restart_gateway():
        door = pick(doors)
        door.signal("KILL")
        door.start()

    def restart_broker():
        stack.script("signal", "kafka", "TERM")
        stack.script("start", "kafka")
        wait_for(lambda: listening(stack.port("kafka")), "the broker")

    def disable(table):
        stack.run_admin_command("disable", table)
        stack.run_admin_command("enable", table)

    soak.run(
        {
            "gateway killed": restart_gateway,
            "gateway frozen": lambda: soak.freeze(pick(doors).signal),
            "HBase frozen": lambda: soak.freeze(lambda name: stack.script("signal", "hbase", name)),
            "broker restarted": restart_broker,
            "table disabled": lambda: disable(pick(tables)),
            "regions moved": lambda: stack.run_admin_command("reassign", pick(tables)),
        }
    )


def test_the_cluster_with_kerberos_by_rpc(brokers, hbase, table):
    job = SecureJob(table, table.create().user("RW", "rpc", ticket_seconds=60))
    tables = [table.name, table.companion]
    soak = Soak(job, QUICK_GROUP)
    pick = soak.rng.choice

    def restart(server):
        hbase.signal("KILL", server)
        hbase.start(server)
        for name in tables:
            hbase.until_available(name)

    def restart_master():
        """A new master can ask again for a region that its server has opened already. HBase 2.6.1
        ignores that request, and the region stays in transition until its server restarts."""
        hbase.signal("KILL", "master")
        hbase.start("master")
        hbase.wait_for_master()
        try:
            hbase.wait_for_region_transitions(seconds=60)
        except TimeoutError:
            print("regions are stuck, so their servers are restarted", flush=True)
            for server in REGION_SERVERS:
                hbase.signal("KILL", server)
            hbase.up_hbase()

    def freeze(server):
        soak.freeze(lambda name: hbase.signal(name, server))

    soak.run(
        {
            "region server killed": lambda: restart(pick(list(REGION_SERVERS))),
            "region server frozen": lambda: freeze(pick(list(REGION_SERVERS))),
            "master killed": restart_master,
            "broker killed": lambda: restart(pick(BROKERS)),
            "regions moved": lambda: hbase.run_admin_command(
                "distribute", pick(tables), pick([0, 1])
            ),
        },
        revive=hbase.up_hbase,  # a server ends some time after its session has expired
    )
