"""A network namespace in which every pod address leads to this host, and nothing leads out."""

import itertools
import os
import subprocess
from ipaddress import ip_network
from pathlib import Path

PODS = ip_network("10.244.0.0/14")
PODS_V6 = ip_network("fd00:244::/64")
# Local too, so that a test can tell an address that was refused from one that is unreachable.
LINK_LOCAL = "169.254.77.1"

_addresses = itertools.count(2)
_ports = itertools.count(20000)  # Below the ephemeral range.


def isolate(*setup: str) -> None:
    """Moves this process, which must not have threads yet, into a new network namespace. Runs `ip` commands there."""
    try:
        os.unshare(os.CLONE_NEWNET)
    except PermissionError:
        user, group = os.geteuid(), os.getegid()
        try:
            os.unshare(os.CLONE_NEWUSER | os.CLONE_NEWNET)
        except OSError as error:
            error.add_note("cannot make a network namespace: run as root, or allow user namespaces")
            raise
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"0 {user} 1")
        Path("/proc/self/gid_map").write_text(f"0 {group} 1")

    subprocess.run(["ip", "-batch", "-"], input="\n".join(["link set lo up", *setup]), text=True, check=True)
    # No proxy can be reached from here.
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]


def enter() -> None:
    """`isolate`, with every pod address local."""
    isolate(
        f"address add {PODS[1]}/{PODS.prefixlen} dev lo",
        f"address add {PODS_V6[1]}/128 dev lo",
        f"route add local {PODS_V6} dev lo",
        f"address add {LINK_LOCAL}/32 dev lo",
    )


def new_pod(*, ipv6: bool = False) -> str:
    """A pod address not handed out before."""
    return str((PODS_V6 if ipv6 else PODS)[next(_addresses)])


def new_port() -> int:
    """A port not handed out before."""
    return next(_ports)
