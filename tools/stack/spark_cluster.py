"""A standalone Spark master with two workers, on loopback."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from tools.stack.servers import ROOT, TIED_TO_US, free_port, listening, wait_for


def run_spark_script(command: str) -> str:
    return subprocess.check_output([ROOT / "tools/stack/spark", command], text=True).strip()


class SparkCluster:
    """Each worker has one core. `env` and `arguments` are for spark-submit."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.home, port = folder, Path(run_spark_script("home")), free_port()
        self.env = {
            "SPARK_HOME": str(self.home),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_DIRS": str(folder / "scratch"),
        }
        self.url = f"spark://127.0.0.1:{port}"
        self.hbase_jars = run_spark_script("jars")
        self.arguments = [f"--master={self.url}", f"--jars={self.hbase_jars}"]
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self._start("master", "master.Master", "--port", port)
        wait_for(lambda: listening(port), "Spark's master")
        self.start_workers()

    def start_workers(self) -> None:
        """Starts those that do not run."""
        for name in {"worker1", "worker2"} - self.processes.keys():
            work = ["--work-dir", self.folder / name]
            self._start(name, "worker.Worker", "-c", 1, "-m", "2g", *work, self.url)
        for name in ("worker1", "worker2"):
            wait_for(partial(self._registered, name), name)

    def _registered(self, name: str) -> bool:
        return "Successfully registered" in (self.folder / f"{name}.log").read_text()

    def kill(self, name: str) -> None:
        """A worker's executors die with it."""
        process = self.processes.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def _start(self, name: str, main: str, *options: object) -> None:
        java = [self.home / "bin/spark-class", f"org.apache.spark.deploy.{main}"]
        command = [*TIED_TO_US, *java, "--host", "127.0.0.1", "--webui-port", "0", *options]
        env = os.environ | self.env | {"SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false"}
        with (self.folder / f"{name}.log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                list(map(str, command)), env=env, stdout=log, stderr=log, start_new_session=True
            )


@contextmanager
def running_spark() -> Iterator[SparkCluster]:
    with tempfile.TemporaryDirectory() as folder:
        cluster = SparkCluster(Path(folder))
        try:
            yield cluster
        finally:
            for name in list(cluster.processes):
                cluster.kill(name)
