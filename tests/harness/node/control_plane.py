"""The control plane of the end-to-end tests, opened to a node and its pods."""

from pathlib import Path

from harness import tools
from harness.cluster import Cluster
from harness.node import layout
from harness.process import Process

_API_NAMES = ("kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local")


class ControlPlane(Cluster):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, layout.ADDRESS, layout.API_SERVICE, *_API_NAMES)

    def start_controllers(self) -> list[Process]:
        alone = ("--leader-elect=false", "--secure-port=0")
        manager = (f"--root-ca-file={self.authority_file}", "--flex-volume-plugin-dir=/var/lib/volume-plugins")
        return [
            self.start_client("kube-controller-manager", *alone, *manager),
            self.start_client("kube-scheduler", *alone),
        ]

    def start_client(self, program: str, *flags: str) -> Process:
        """One of Kubernetes' own programs, with the administrator's rights."""
        return Process([tools.node(program), f"--kubeconfig={self.kubeconfig}", *flags], self.folder / f"{program}.log")

    def _node_flags(self) -> list[str]:
        return [
            f"--advertise-address={layout.ADDRESS}",
            f"--kubelet-client-certificate={self.folder / 'admin.crt'}",
            f"--kubelet-client-key={self.folder / 'admin.key'}",
            "--kubelet-preferred-address-types=InternalIP",
        ]
