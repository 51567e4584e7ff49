"""Builds the images without a Docker engine, and runs each service of compose.yaml on loopback.

It needs root, and the ports of compose.yaml free. BUILDAH_FLAGS go to `buildah bud`.
"""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pymysql
import pytest
import yaml

from tests import model
from tools.stack.servers import ROOT, fetch, wait_for

BASE, COMPILER = "debian:13-slim", "gcc:16-trixie"
BUILDAH = ["buildah", "--storage-driver=vfs"]


def buildah(*args):
    return subprocess.check_output([*BUILDAH, *map(str, args)], text=True).strip()


def make_base_images(root):
    """Stand-ins for the two public images, where those are missing. The second needs micromamba."""

    def missing(image):
        return subprocess.run([*BUILDAH, "inspect", image], capture_output=True).returncode != 0

    def commit(image):
        container = buildah("from", "scratch")
        buildah("add", container, root, "/")
        buildah("commit", "--rm", container, image)

    if not missing(BASE) and not missing(COMPILER):
        return
    subprocess.run(["debootstrap", "--variant=minbase", "trixie", root], check=True)
    commit(BASE)
    create = ["micromamba", "create", "-y", "-q", "-c", "conda-forge", "--relocate-prefix=/opt/gcc"]
    subprocess.run([*create, "-p", root / "opt/gcc", "gxx=16"], check=True)
    (root / "usr/local/bin/c++").write_text('#!/bin/sh\nexec /opt/gcc/bin/g++ --sysroot=/ "$@"\n')
    (root / "usr/local/bin/c++").chmod(0o755)
    (root / "etc/ld.so.conf.d/0-gcc.conf").write_text("/opt/gcc/lib\n")
    commit(COMPILER)


class Deployment:
    """What Compose would do, with every address and host name turned into loopback."""

    def __init__(self, folder):
        self.folder = folder
        config = subprocess.check_output(
            ["docker-compose", "--profile=monitoring", "config"], cwd=ROOT / "docker", text=True
        )
        self.services = yaml.safe_load(config.replace("0.0.0.0", "127.0.0.1").replace("$$", "$"))[
            "services"
        ]
        self.containers, self.processes = {}, {}

    def build(self):
        hosts = self.folder / "hosts"
        hosts.write_text(f"127.0.0.1 localhost {' '.join(self.services)}\n")
        flags = shlex.split(os.environ.get("BUILDAH_FLAGS", ""))
        for target in sorted({service["build"]["target"] for service in self.services.values()}):
            where = [
                "-f",
                ROOT / "docker/Dockerfile",
                "--target",
                target,
                "-t",
                f"calllog/{target}",
            ]
            buildah("bud", "--isolation=chroot", "--pull-never", "--layers", *flags, *where, ROOT)
            self.containers[target] = buildah("from", "--pull-never", f"calllog/{target}")
            buildah("copy", self.containers[target], hosts, "/etc/hosts")

    def inside(self, name, *command):
        service = self.services[name]
        flags = ["--isolation=chroot", "--hostname=localhost", "--no-hosts"]
        flags += [f"--env={key}={value}" for key, value in service.get("environment", {}).items()]
        for volume in service.get("volumes", []):
            path = self.folder / volume.partition(":")[0]
            path.mkdir(exist_ok=True)
            shutil.chown(path, 10001)
            flags.append(f"--volume={self.folder}/{volume}")
        if name == "prometheus":  # there is no DNS server to ask for the replicas
            config = yaml.safe_load((ROOT / "docker/prometheus.yml").read_text())
            config["scrape_configs"] = [
                {"job_name": "consumer", "static_configs": [{"targets": ["127.0.0.1:9464"]}]}
            ]
            (self.folder / "static.yml").write_text(yaml.dump(config))
            flags.append(f"--volume={self.folder}/static.yml:/etc/prometheus/prometheus.yml:ro")
        return [
            *BUILDAH,
            "run",
            *flags,
            self.containers[service["build"]["target"]],
            "--",
            *command,
        ]

    def output(self, name, *command):
        return subprocess.check_output(self.inside(name, *command), text=True)

    def start(self, name):
        service = self.services[name]
        for other, need in service.get("depends_on", {}).items():
            if other not in self.processes:
                self.start(other)
            if need["condition"] == "service_healthy":
                self.until_healthy(other)
            if need["condition"] == "service_completed_successfully":
                assert self.processes[other].wait() == 0
        inspected = buildah("inspect", self.containers[service["build"]["target"]])
        image = json.loads(inspected)["OCIv1"]["config"]
        assert image["User"] == "calllog"
        command = service.get("entrypoint", image.get("Entrypoint", []))
        command = [*command, *service.get("command", image.get("Cmd", []))]
        self.processes[name] = subprocess.Popen(
            self.inside(name, *command), stdin=subprocess.DEVNULL
        )

    def until_healthy(self, name):
        check = self.inside(name, *self.services[name]["healthcheck"]["test"][1:])
        wait_for(lambda: subprocess.run(check, capture_output=True).returncode == 0, name, 300)

    def up(self):
        for name in self.services:
            if name not in self.processes:
                self.start(name)

    def down(self):
        """SIGTERM to each service's own command, which is the first process below buildah's."""
        for process in reversed(self.processes.values()):
            family = [process.pid]
            for pid in family:
                for children in Path(f"/proc/{pid}/task").glob("*/children"):
                    family += map(int, children.read_text().split())
            for pid in family:
                with contextlib.suppress(OSError):
                    if not Path(f"/proc/{pid}/cmdline").read_text().startswith("buildah"):
                        os.kill(pid, signal.SIGTERM)
                        break
            process.wait(200)
        self.processes = {}


@pytest.fixture
def deployment(tmp_path):
    make_base_images(tmp_path / "base")
    deployment = Deployment(tmp_path)
    try:
        deployment.build()
        yield deployment
    finally:
        deployment.down()
        for container in deployment.containers.values():
            buildah("rm", container)


def test_a_generated_call_goes_all_the_way_and_survives_a_restart(deployment, tmp_path):
    def until_stored(line):
        rows = set(model.rows_of(line))
        wait_for(
            lambda: rows <= set(deployment.output("web", "calllog", "scan").splitlines()), line
        )

    def published():
        password = (tmp_path / "secrets/mariadb").read_text().strip()
        with pymysql.connect(host="127.0.0.1", user="calllog", password=password) as database:
            with contextlib.suppress(pymysql.ProgrammingError):
                return database.query("SELECT * FROM db_telecom.tb_call")
            return 0

    deployment.up()
    calls = tmp_path / "calls/calls.csv"
    first = calls.read_text().splitlines()[0]
    until_stored(first)
    wait_for(published, "totals in MariaDB")
    for name in ("web", "prometheus"):
        deployment.until_healthy(name)
    token = {"Authorization": "Bearer " + (tmp_path / "secrets/web").read_text().strip()}
    assert fetch("127.0.0.1:8080", "/api/overview")[0] == 401
    wait_for(lambda: "made_at" in fetch("127.0.0.1:8080", "/api/overview", token)[1], "the report")
    wait_for(
        lambda: "consumer" in fetch("127.0.0.1:9091", "/api/v1/query?query=calllog_calls_total")[1],
        "a scrape",
    )
    assert "CallsLost" in fetch("127.0.0.1:9091", "/api/v1/rules")[1]

    deployment.down()
    deployment.up()
    until_stored(first)
    until_stored(calls.read_text().splitlines()[-1])
