"""Controllers and HAProxy pods in a Kubernetes namespace of their own, with what an installation puts there."""

import itertools
from collections.abc import Mapping, Sequence

from harness import manifests, network, pki, rbac, tools, wait
from harness.agent import LISTEN_ADDRESS, Agent
from harness.api import Object
from harness.client import Proxy
from harness.haproxy import Processes
from harness.lab import Lab
from harness.program import Program
from harness.stored_config import CONFIG_MAP, StoredConfig
from harness.tactile import Controller
from harness.tenant import Tenant

MIXED_SERIES = (*tools.HAPROXY_SERIES, tools.HAPROXY_SERIES[-1])
CREDENTIALS = "tactile-credentials"

_LABELS = {"app": "haproxy"}
_numbers = itertools.count(1)


def merged(below: Object, above: Object) -> Object:
    """Mappings merge key by key, at any depth."""
    both = [key for key in above if isinstance(below.get(key), dict) and isinstance(above[key], dict)]
    return below | above | {key: merged(below[key], above[key]) for key in both}


class Fleet:
    """Making one starts nothing. Each controller has a service account of its own, for the audit log to tell apart."""

    def __init__(
        self, lab: Lab, series: Sequence[str] = MIXED_SERIES, replicas: int = 2, kind: str = CONFIG_MAP
    ) -> None:
        self._lab = lab
        self._api = lab.cluster.api
        self._ports = Proxy(network.new_port(), network.new_port())
        self._agent_port = network.new_port()
        self.home = Tenant(self._api, f"fleet{next(_numbers)}")
        self.config = StoredConfig(lab.cluster, self.home.name, kind)
        self.authority = pki.authority("fleet")
        self.programs: list[Program] = []
        self.pods = [self.new_pod(each) for each in series]
        # Templates see the version of the controller's HAProxy, so that is the oldest.
        self.controllers = [self._new_controller(f"controller{n}", min(series)) for n in range(1, replicas + 1)]
        self.write_credentials(pki.credentials(pki.controller(self.authority), self.authority))

    def spec(self, *additions: Object) -> Object:
        """What any configuration of this fleet needs, with the additions laid over it."""
        options = {
            "httpPort": self._ports.http_port,
            "httpsPort": self._ports.https_port,
            "listenAddresses": [LISTEN_ADDRESS],
            "accessLog": False,
        }
        spec: Object = {
            "podSelector": {"matchLabels": _LABELS},
            "credentialsSecretRef": {"name": CREDENTIALS},
            "dataplane": {"port": self._agent_port},
            "controller": {"debounceInterval": "10ms"},
            "templatingSettings": {"extraContext": options},
        }
        for addition in additions:
            spec = merged(spec, addition)
        return spec

    def configure(self, *additions: Object) -> None:
        self.config.write(self.spec(*additions))

    def start(self, *additions: Object) -> None:
        self.configure(*additions)
        self.start_pods()
        for controller in self.controllers:
            controller.launch(self.config.reference)
        self.wait_ready()

    def start_pods(self) -> None:
        for pod in self.pods:
            pod.launch()
        for pod in self.pods:
            pod.wait_healthy()
            self.register(pod)

    def wait_ready(self) -> None:
        for program in (*self.controllers, *self.pods):
            program.wait_ready()

    def new_pod(self, series: str = tools.HAPROXY_SERIES[-1]) -> Agent:
        """Neither started nor registered."""
        pod = Agent(self._lab, f"haproxy{len(self.programs) + 1}", series, self._ports, self._agent_port)
        pod.mount(pki.credentials(pki.agent(self.authority), self.authority))
        self.programs.append(pod)
        return pod

    def register(self, pod: Agent, labels: Mapping[str, str] = _LABELS) -> None:
        """Writes its Pod, which never turns Ready, as no kubelet runs."""
        obj = manifests.pod(self.home.name, pod.name, labels)
        self.home.apply(obj)
        self._api.patch_status(obj, {"phase": "Running", "podIP": pod.address, "podIPs": [{"ip": pod.address}]})

    def write_credentials(self, files: Mapping[str, str], secret: str = CREDENTIALS) -> None:
        data = {name: manifests.encode(content) for name, content in files.items()}
        self.home.apply(manifests.manifest("v1", "Secret", self.home.name, secret, data=data))

    def lease(self) -> Object:
        """Its spec."""
        lease = manifests.manifest("coordination.k8s.io/v1", "Lease", self.home.name, "tactile-leader")
        return dict(self._api.get(lease)["spec"])

    def leader_and_follower(self) -> tuple[Controller, Controller]:
        holder = wait.until(lambda: self.lease().get("holderIdentity"), what="a leader")
        (leader,) = (each for each in self.controllers if each.name == holder)
        (follower,) = (each for each in self.controllers if each is not leader)
        return leader, follower

    def requests(self, controller: Controller) -> list[Object]:
        """Its entries in the API server's audit log."""
        user = f"system:serviceaccount:{self.home.name}:{controller.name}"
        return [entry for entry in self._lab.cluster.audit_log() if entry["user"]["username"] == user]

    def wait_for(self, routes: Mapping[str, str | int], timeout: float = 20) -> None:
        """`Proxy.wait_for`, on every pod."""
        for pod in self.pods:
            pod.proxy.wait_for(routes, timeout)

    def processes(self) -> list[Processes]:
        return [pod.haproxy.processes() for pod in self.pods]

    def close(self) -> None:
        for program in reversed(self.programs):
            program.close()
        self.home.clear()

    def _new_controller(self, name: str, series: str) -> Controller:
        controller = Controller(self._lab, name, series)
        token = rbac.grant(self._api, self.home, name)
        controller.kubeconfig = self._lab.cluster.write_kubeconfig(controller.scratch / "kubeconfig", {"token": token})
        controller.options |= {"--namespace": self.home.name, "--identity": name}
        self.programs.append(controller)
        return controller
