"""The node's cgroups. They lie below the caller's, whose limits therefore cover the node too."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import wait

ROOT = Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class Hierarchy:
    controllers: str  # Empty for the v2 hierarchy that a v1 host may have as well.
    current: str

    @property
    def mount_point(self) -> Path:
        return ROOT / (self.controllers.removeprefix("name=") or "unified")


def hierarchies() -> Iterator[Hierarchy]:
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, current = line.split(":", 2)
        yield Hierarchy(controllers, current.lstrip("/"))


class Subtree:
    def __init__(self, name: str) -> None:
        self._groups = [each.mount_point / each.current / name for each in hierarchies() if each.mount_point.exists()]

    def create(self) -> None:
        for group in self._groups:
            group.mkdir()
            # A cpuset starts empty, and takes no process until it has both.
            for setting in (*group.glob("cpuset.cpus"), *group.glob("cpuset.mems")):
                setting.write_text((group.parent / setting.name).read_text())

    def join(self) -> None:
        for group in self._groups:
            (group / "cgroup.procs").write_text(str(os.getpid()))

    def remove(self) -> None:
        """Waits for the last process to leave."""

        def attempt() -> bool:
            for group in self._groups:
                for folder, _, _ in os.walk(group, topdown=False):
                    os.rmdir(folder)
            return True

        wait.until(attempt, what="the node's cgroups to empty")
