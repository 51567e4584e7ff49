"""The time from a produce until both rows are readable, idle CPU, and gaps in reading."""

import argparse
import random
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

from confluent_kafka import Producer

from tests import model
from tools.bench import harness
from tools.bench.harness import CALLLOG
from tools.stack.servers import (
    Stack,
    cpu_seconds,
    fetch,
    free_port,
    listening,
    running_stack,
    unique,
    wait_for,
)

IDLE_SECONDS = 20
BACKLOG = 600_000


def millis_until_readable(producer: Producer, topic: str, where: list[str], line: str) -> float:
    """Includes starting `calllog scan`. It waits for the mirror, which is written last."""
    mirror = model.rows_of(line)[1].partition("\t")[0]
    start = time.perf_counter()
    producer.produce(topic, line)
    time.sleep(0.09)  # within the linger, so polling would only take CPU from the servers
    while not subprocess.check_output([CALLLOG, "scan", *where, "--prefix", mirror]):
        pass
    return 1000 * (time.perf_counter() - start)


def longest_standstill_millis(stack: Stack) -> float:
    """Reads more slowly than Kafka sends, which is when librdkafka can doze for a second."""
    topic, port = stack.create_topic(unique("backlog")), free_port()
    stack.produce(topic, model.calls(1000) * (BACKLOG // 1000))
    changes: dict[float, float] = {}
    with tempfile.TemporaryDirectory() as store:
        command = [
            CALLLOG,
            "consume",
            "--store",
            store,
            "--brokers",
            stack.brokers,
            "--topic",
            topic,
        ]
        command += ["--group", topic, "--rate=100000", f"--metrics-listen=127.0.0.1:{port}"]
        with subprocess.Popen(command) as consumer:

            def all_read() -> bool:
                text = fetch(f"127.0.0.1:{port}", "/metrics")[1]
                read = float(text.partition("\ncalllog_records_total ")[2].split()[0])
                changes.setdefault(read, time.perf_counter())
                return read == BACKLOG

            try:
                wait_for(lambda: listening(port), "the metrics")
                wait_for(all_read, "the backlog")
            finally:
                consumer.terminate()
    times = [at for read, at in changes.items() if read > 0]
    return 1000 * max(later - earlier for earlier, later in pairwise(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=300)
    records = parser.parse_args().records
    with running_stack() as stack:
        topic = stack.create_topic(unique("live"))
        where = ["--store", stack.store, "--table", topic]
        options = ["--timezone=UTC", "--brokers", stack.brokers, "--topic", topic, "--group", topic]
        subprocess.run([CALLLOG, "init", *where, "--timezone=UTC"], check=True)
        producer = Producer({"bootstrap.servers": stack.brokers})
        lines = model.calls(records + 10)
        with subprocess.Popen([CALLLOG, "consume", *where, *options]) as consumer:
            try:
                for line in lines[:10]:
                    millis_until_readable(producer, topic, where, line)
                with ThreadPoolExecutor() as pool:
                    waits = []
                    for line in lines[10:]:
                        waits.append(
                            pool.submit(millis_until_readable, producer, topic, where, line)
                        )
                        time.sleep(random.uniform(0.1, 0.3))
                before = cpu_seconds(consumer.pid)
                time.sleep(IDLE_SECONDS)
                idle = (cpu_seconds(consumer.pid) - before) / IDLE_SECONDS
            finally:
                consumer.terminate()
        producer.flush()
        stack.run_admin_command("drop", topic)
        standstill = longest_standstill_millis(stack)
    cuts = statistics.quantiles([wait.result() for wait in waits], n=100)
    harness.print_table(
        f"{records} records at five a second",
        ["Median, ms", "p99, ms", "Idle, share of a core", "Longest gap in a backlog, ms"],
        [[f"{cuts[49]:.0f}", f"{cuts[98]:.0f}", f"{idle:.2%}", f"{standstill:.0f}"]],
    )


if __name__ == "__main__":
    main()
