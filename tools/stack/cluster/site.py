"""What the parts of a cluster share: a folder, ports by name, and a way to describe a server."""

import os
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.stack.servers import free_port, listening


@dataclass(frozen=True)
class Server:
    command: Sequence[object]
    port: int  # it has started when this one listens
    prepare: Callable[[], object] = lambda: None  # before each start

    def listening(self) -> bool:
        return listening(self.port)


class Site:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.env = {**os.environ, "STACK_DIR": str(folder)}

    def port(self, name: str) -> int:
        """A free port at first, and the same one ever after."""
        file = self.folder / f"{name}.port"
        if not file.exists():
            file.write_text(str(free_port()))
        return int(file.read_text())

    def address(self, name: str) -> str:
        return f"127.0.0.1:{self.port(name)}"

    def write(self, name: str, text: str) -> Path:
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def run(self, command: Sequence[object], env: Mapping[str, str] | None = None) -> str:
        words = list(map(str, command))
        done = subprocess.run(
            words, env={**self.env, **(env or {})}, capture_output=True, text=True
        )
        if done.returncode != 0:
            raise RuntimeError(f"{words}: {done.stderr[-3000:]}")
        return done.stdout


def as_lines(settings: Mapping[str, object]) -> str:
    return "".join(f"{key}={value}\n" for key, value in settings.items())
