"""Usage: python -m harness.node.boot FOLDER

The node's main program, which the keeper runs inside the namespaces. It ends if a program that it watches does.
"""

import sys
import time
from pathlib import Path

from harness import tools
from harness.node import dns, images, layout, sandbox, worker
from harness.node.balancer import Balancer
from harness.node.control_plane import ControlPlane

_ROUND = 0.25


def _boot(folder: Path) -> None:
    sandbox.enter(folder)
    containerd = worker.start_containerd(folder)
    for image in (images.pause(), images.coredns()):
        tools.output(*worker.import_command(folder), image.archive)

    control_plane = ControlPlane((folder / layout.KUBECONFIG).parent)
    control_plane.start()
    api = control_plane.api
    kubelet = worker.start_kubelet(folder, control_plane)
    programs = [containerd, kubelet, *control_plane.start_controllers()]
    kubelet.wait_until(lambda: api.items("v1", "Node"), "the node is registered")
    programs.append(worker.start_kube_proxy(control_plane))

    def check_programs() -> None:
        for program in programs:
            assert program.running, f"{program.name} ended:\n{program.log_tail()}"

    coredns = dns.deploy(api)

    def dns_is_ready() -> object:
        check_programs()
        return api.get(coredns)["status"].get("readyReplicas")

    # That pod proves all the parts: it is scheduled and started, and reaches the API server through a Service.
    kubelet.wait_until(dns_is_ready, "cluster DNS is ready", timeout=120)
    (folder / layout.READY).touch()

    balancer = Balancer(api)
    while True:
        check_programs()
        balancer.assign()
        time.sleep(_ROUND)


if __name__ == "__main__":
    _boot(Path(sys.argv[1]))
