"""What processes use, read from /proc."""

import re
import resource
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

_QUIET_WINDOW = 0.02
_QUIET_SHARE = 0.1


def resident_mib(pids: Sequence[int]) -> float:
    statuses = (Path(f"/proc/{pid}/status").read_text() for pid in pids)
    return sum(int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) for status in statuses) / 1024


def descriptors(pids: Sequence[int]) -> int:
    return sum(len(list(Path(f"/proc/{pid}/fd").iterdir())) for pid in pids)


def cpu_seconds(pids: Sequence[int]) -> float:
    """With that of threads that have ended, but not of children."""
    # That is the number of a process's CPU clock, as clock_getcpuclockid(3) makes it.
    return sum(time.clock_gettime(~pid << 3 | 2) for pid in pids)


def cpu_seconds_of(command: Sequence[str | Path], environment: Mapping[str, str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _demand_seconds(pids: Sequence[int]) -> float:
    """The time spent on a CPU or waiting for one, so that a starved process does not pass for an idle one."""
    nanoseconds = 0
    for pid in pids:
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with suppress(FileNotFoundError, ProcessLookupError):
                nanoseconds += sum(map(int, (thread / "schedstat").read_text().split()[:2]))
    return nanoseconds / 1e9


def wait_until_quiet(pids: Sequence[int], timeout: float = 120) -> None:
    """Returns after 20 ms in which the processes did next to nothing, so that no sample pays for the one before."""
    deadline = time.monotonic() + timeout
    after = _demand_seconds(pids)
    while time.monotonic() < deadline:
        time.sleep(_QUIET_WINDOW)
        before, after = after, _demand_seconds(pids)
        if abs(after - before) < _QUIET_WINDOW * _QUIET_SHARE:
            return
    raise TimeoutError(f"processes {pids} were still busy after {timeout:g} s")
