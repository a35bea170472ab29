"""Child processes that log to a file and end with their parent."""

import os
import re
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from harness import wait

_ACCESS_LOG = re.compile(r'\{"time": "[^"]*", "client"')


def tail(log: str) -> str:
    """Without HAProxy's access log, which would push out all else."""
    return "\n".join([line for line in log.splitlines() if not _ACCESS_LOG.match(line)][-60:])


class Process:
    """Start it from the main thread: the kernel signals the child when the thread that started it ends."""

    def __init__(self, command: Sequence[object], log: Path, env: Mapping[str, str] | None = None) -> None:
        self.name = log.stem
        self._log = log
        with log.open("ab") as output:
            self._log_start = output.tell()
            self._child = subprocess.Popen(
                ["setpriv", "--pdeathsig", "TERM", *map(str, command)],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env={**os.environ, **(env or {})},
                start_new_session=True,  # Ctrl-C reaches only the parent, which then stops things in order.
            )
        self.pid = self._child.pid

    @property
    def running(self) -> bool:
        return self._child.poll() is None

    def log(self) -> str:
        return self._log.read_bytes()[self._log_start :].decode(errors="replace")

    def log_tail(self) -> str:
        return tail(self.log())

    def wait_until(self, condition: Callable[[], object], what: str, timeout: float = 60) -> None:
        """Fails with the end of the log, and at once if the process ends."""

        def probe() -> object:
            assert self.running, f"it ended with status {self._child.returncode} before {what}"
            return condition()

        try:
            wait.until(probe, what=what, timeout=timeout)
        except AssertionError as error:
            raise AssertionError(f"{self.name}: {error}\n{self.log_tail()}") from None

    def send(self, number: signal.Signals) -> None:
        self._child.send_signal(number)

    def stop(self, number: signal.Signals = signal.SIGTERM) -> int:
        self.send(number)
        return self.wait()

    def wait(self) -> int:
        """Returns the exit status, which is that of SIGKILL if the process does not end in time."""
        try:
            return self._child.wait(15)
        except subprocess.TimeoutExpired:
            self._child.kill()
            return self._child.wait()
