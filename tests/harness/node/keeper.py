"""Usage: python -m harness.node.keeper FOLDER

Runs the node in new namespaces, and tidies up after it. It is a process of its own so that it can still do that
when its parent is killed, which reaches it as SIGTERM.
"""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

from harness import tools
from harness.node.cgroups import Subtree

# The network namespace is the parent's. All processes of the node end with the first of its PID namespace.
_UNSHARE = ("unshare", "--mount", "--uts", "--ipc", "--cgroup", "--pid", "--mount-proc", "--kill-child")


def _keep(folder: Path) -> None:
    endings = {signal.SIGTERM, signal.SIGCHLD}
    signal.pthread_sigmask(signal.SIG_BLOCK, endings)
    cgroups = Subtree(folder.name)

    def prepare_child() -> None:
        cgroups.join()
        signal.pthread_sigmask(signal.SIG_UNBLOCK, endings)

    boot = [str(tools.node("catatonit")), "--", sys.executable, "-m", "harness.node.boot", str(folder)]
    try:
        cgroups.create()
        with subprocess.Popen(["setpriv", "--pdeathsig", "KILL", *_UNSHARE, *boot], preexec_fn=prepare_child) as node:
            ending = signal.sigwait(endings)
            node.kill()
    finally:
        cgroups.remove()
    if ending == signal.SIGCHLD:
        sys.exit("the node ended by itself")  # The parent still has to read the log.
    shutil.rmtree(folder)


if __name__ == "__main__":
    _keep(Path(sys.argv[1]))
