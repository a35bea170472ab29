"""A running HAProxy, seen through its master socket."""

import os
import re
import signal
import socket
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness import tools, wait


@dataclass(frozen=True)
class Processes:
    master: int
    reloads: int
    workers: list[int]
    old_workers: list[int]


class Master:
    def __init__(self, path: Path) -> None:
        self._path = path

    def command(self, line: str) -> str:
        """A line that starts with `@1` goes to the current worker."""
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(10)
            connection.connect(str(self._path))
            connection.sendall(f"{line}\n".encode())
            connection.shutdown(socket.SHUT_WR)
            with connection.makefile() as reply:
                return reply.read()

    def processes(self) -> Processes:
        # The master drops its clients while it reloads.
        text = wait.until(lambda: self.command("show proc"), lambda text: "# workers" in text, what="HAProxy's master")
        master, reloads = re.findall(r"^(\d+) +master +(\d+)", text, re.MULTILINE)[0]
        current, old = (
            [int(pid) for pid in re.findall(r"^(\d+) +worker", part, re.MULTILINE)]
            for part in text.partition("# old workers")[::2]
        )
        return Processes(int(master), int(reloads), current, old)

    @property
    def reloads(self) -> int:
        """Failed ones too."""
        return self.processes().reloads

    def wait_for_handover(self) -> None:
        """For a moment after a reload, the old worker still accepts connections too."""
        for pid in self.processes().old_workers:
            wait.until(
                partial(self.command, f"@!{pid} show info"),
                lambda info: "Stopping: 0" not in info,
                what="the old worker to stop listening",
            )

    @property
    def running(self) -> bool:
        with socket.socket(socket.AF_UNIX) as connection:
            return connection.connect_ex(str(self._path)) == 0

    def kill(self) -> int:
        """Returns the pid that the master had."""
        found = self.processes()
        for pid in (found.master, *found.workers, *found.old_workers):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        return found.master

    def stop(self) -> None:
        if self.running:
            self.kill()
            wait.until(lambda: not self.running, what="HAProxy to end")


def has_unread_input(pid: int) -> bool:
    """On a Unix socket, as a paused worker has once its agent has sent a command."""
    sockets = tools.output("ss", "--unix", "--processes", "--no-header", "state", "connected").splitlines()
    return any(f"pid={pid}," in line and line.split()[2] != "0" for line in sockets)
