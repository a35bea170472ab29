"""Rearranges the node's private mounts, so that its programs change nothing on the host."""

import os
import socket
from pathlib import Path

from harness import tools
from harness.node import cgroups, layout

# The kubelet either writes these or insists on them. They hold for the whole host, so it is shown copies.
_KUBELET_SYSCTLS = {
    "kernel/keys/root_maxbytes": 25_000_000,
    "kernel/keys/root_maxkeys": 1_000_000,
    "kernel/panic": 10,
    "kernel/panic_on_oops": 1,
    "vm/overcommit_memory": 1,
    "vm/panic_on_oom": 0,
}
# These belong to the network namespace.
_NETWORK_SWITCHES = ("net/ipv4/ip_forward", "net/bridge/bridge-nf-call-iptables")
_SYSCTLS = Path("/proc/sys")


def enter(folder: Path) -> None:
    assert os.getppid() == 1, "only the keeper may start the node"
    socket.sethostname(layout.NAME)
    _mount("-t", "tmpfs", "-o", "mode=755", "run", "/run")
    for name in ("lib", "log"):
        (folder / name).mkdir()
        _mount("--bind", folder / name, f"/var/{name}")
    _cover(Path("/etc/hosts"), f"127.0.0.1 localhost\n{layout.ADDRESS} {layout.NAME}")
    _cover(Path("/etc/resolv.conf"), f"nameserver {layout.DNS_SERVICE}")
    _mount_sys()
    _guard_sysctls()
    _mount("--make-rshared", "/")  # For the kubelet's volumes. The tie to the host's mounts was cut before.


def _mount_sys() -> None:
    """Mounted from inside the cgroup namespace, each hierarchy shows only the node's subtree."""
    hierarchies = [each for each in cgroups.hierarchies() if each.mount_point.exists()]
    tools.output("umount", "--recursive", cgroups.ROOT)
    _mount("-t", "sysfs", "-o", "ro", "sys", "/sys")
    _mount("-t", "tmpfs", "-o", "mode=755", "cgroups", cgroups.ROOT)
    for each in hierarchies:
        options = each.controllers.replace("name=", "none,name=")
        kind = ("-t", "cgroup", "-o", options) if options else ("-t", "cgroup2")
        each.mount_point.mkdir()
        _mount(*kind, "cgroup", each.mount_point)


def _guard_sysctls() -> None:
    for name in _NETWORK_SWITCHES:
        (_SYSCTLS / name).write_text("1")
    for name in ("fs", "kernel", "vm"):
        _mount("--bind", "-o", "ro", _SYSCTLS / name, _SYSCTLS / name)
    for name, value in _KUBELET_SYSCTLS.items():
        _cover(_SYSCTLS / name, str(value))


def _cover(path: Path, text: str) -> None:
    copy = Path(f"/run/cover-{path.name}")
    copy.write_text(f"{text}\n")
    _mount("--bind", "-o", "ro", copy, path)


def _mount(*arguments: object) -> None:
    tools.output("mount", *arguments)
