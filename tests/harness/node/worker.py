"""containerd, the kubelet and kube-proxy.

None of them is to lower its OOM score or raise a limit, which takes a capability that root in a container lacks.
"""

import json
import resource
from pathlib import Path

from harness import tools
from harness.node import images, layout
from harness.node.control_plane import ControlPlane
from harness.process import Process

_POD_NETWORK = {
    "cniVersion": "1.0.0",
    "name": "pods",
    "plugins": [
        {
            "type": "bridge",
            "isDefaultGateway": True,
            "hairpinMode": True,
            "ipam": {"type": "host-local", "subnet": layout.PODS},
        },
        {"type": "portmap", "capabilities": {"portMappings": True}},
    ],
}

_CONTAINERD = """\
version = 2
grpc.address = "{socket}"
disabled_plugins = ["io.containerd.internal.v1.opt"]  # It would write to the host's /opt.

[plugins."io.containerd.grpc.v1.cri"]
cni = {{ bin_dir = "/usr/lib/cni", conf_dir = "{networks}" }}
restrict_oom_score_adj = true
sandbox_image = "{pause}"
"""


def import_command(folder: Path) -> list[str]:
    """Takes an image archive as its last argument. It works from outside the node too."""
    return [
        str(tools.node("ctr")),
        f"--address={folder / layout.RUNTIME_SOCKET}",
        "--namespace=k8s.io",
        "images",
        "import",
    ]


def start_containerd(folder: Path) -> Process:
    networks, socket, config = folder / "networks", folder / layout.RUNTIME_SOCKET, folder / "containerd.toml"
    networks.mkdir()
    (networks / "pods.conflist").write_text(json.dumps(_POD_NETWORK))
    config.write_text(_CONTAINERD.format(socket=socket, networks=networks, pause=images.pause().name))
    containerd = Process([tools.node("containerd"), f"--config={config}"], folder / "containerd.log")
    containerd.wait_until(socket.exists, "it listens")
    return containerd


def start_kubelet(folder: Path, control_plane: ControlPlane) -> Process:
    config = folder / "kubelet.json"
    settings = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "authentication": {"x509": {"clientCAFile": str(control_plane.authority_file)}},
        "containerRuntimeEndpoint": f"unix://{folder / layout.RUNTIME_SOCKET}",
        "clusterDNS": [layout.DNS_SERVICE],
        "clusterDomain": "cluster.local",
        "resolvConf": "",
        "failCgroupV1": False,
        "failSwapOn": False,
        "makeIPTablesUtilChains": False,
        "maxOpenFiles": resource.getrlimit(resource.RLIMIT_NOFILE)[1],
        "oomScoreAdj": _oom_score(),
        "protectKernelDefaults": True,
        "volumePluginDir": "/var/lib/volume-plugins",
        # No image can be pulled again, however full the host's disk is.
        "imageGCHighThresholdPercent": 100,
        "evictionHard": {"memory.available": "100Mi"},
    }
    config.write_text(json.dumps(settings))
    return control_plane.start_client("kubelet", f"--config={config}", f"--node-ip={layout.ADDRESS}")


def start_kube_proxy(control_plane: ControlPlane) -> Process:
    # Zero leaves the host's connection tracking as it is.
    conntrack = ("max-per-core", "tcp-timeout-established", "tcp-timeout-close-wait")
    return control_plane.start_client(
        "kube-proxy",
        "--proxy-mode=nftables",
        f"--cluster-cidr={layout.PODS}",
        f"--oom-score-adj={_oom_score()}",
        *(f"--conntrack-{setting}=0" for setting in conntrack),
    )


def _oom_score() -> int:
    return int(Path("/proc/self/oom_score_adj").read_text())
