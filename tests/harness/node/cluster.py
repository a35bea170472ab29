"""A cluster with real pods as a test sees it: a kubeconfig, and a way to load images."""

import base64
import json
import os
import secrets
import shlex
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from harness import manifests, network, tools
from harness.api import Api, Object
from harness.commands import Commands
from harness.node import cgroups, images, layout, worker
from harness.process import Process

_ALTERNATIVE = (
    "To use an existing cluster instead, set TEST_KUBECONFIG to its kubeconfig and TEST_LOAD_IMAGE to a command "
    "that loads an image archive into it, such as `kind load image-archive`."
)


class PodCluster(Commands):
    def __init__(self, folder: Path, kubeconfig: Path, load_command: Sequence[str]) -> None:
        super().__init__(folder, kubeconfig)
        self._load_command = load_command
        self._loaded: set[Path] = set()
        self.api = self.connect()

    def connect(self) -> Api:
        """A further client, for another thread."""
        config = json.loads(self.kubectl("config", "view", "--minify", "--flatten", "--output=json").stdout)
        cluster, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
        address, authority = urlsplit(cluster["server"]).netloc, _decode(cluster["certificate-authority-data"])
        if "token" in user:
            return Api(address, authority, user["token"])
        assert "client-key-data" in user, f"the user of {self.kubeconfig} needs a token or a client certificate"
        certificate = self.folder / "client.pem"
        certificate.write_text(f"{_decode(user['client-certificate-data'])}\n{_decode(user['client-key-data'])}")
        return Api(address, authority, certificate=certificate)

    def environment(self) -> dict[str, str]:
        named = {"TEST_KUBECONFIG": str(self.kubeconfig), "TEST_LOAD_IMAGE": shlex.join(self._load_command)}
        return super().environment() | named

    def load_image(self, archive: Path) -> None:
        """Once per run."""
        if archive not in self._loaded:
            self.run(*self._load_command, archive)
            self._loaded.add(archive)

    def pods(self, namespace: str, selector: str) -> list[Object]:
        """Includes those that are stopping."""
        path = f"/api/v1/namespaces/{namespace}/pods?labelSelector={selector}"
        return [pod | {"apiVersion": "v1", "kind": "Pod"} for pod in json.loads(self.api.request("GET", path))["items"]]

    def wait_for_rollout(self, namespace: str, workload: str) -> None:
        """`workload` is KIND/NAME. The old pods may still be stopping afterwards."""
        self.kubectl("rollout", "status", "--namespace", namespace, workload, "--timeout=120s")

    def describe(self, namespace: str) -> str:
        """The states of its pods, and its Warning Events."""
        questions = (("pods", "--output=wide"), ("events", "--field-selector=type=Warning"))
        return "".join(self.kubectl("get", "--namespace", namespace, *each, check=False).stdout for each in questions)

    def restrict(self, namespace: str) -> None:
        """Makes the namespace if need be, and enforces the `restricted` Pod Security level in it."""
        obj = manifests.namespace(namespace)
        obj["metadata"]["labels"] = {"pod-security.kubernetes.io/enforce": "restricted"}
        self.api.apply(obj)


def unique(prefix: str) -> str:
    """A name that no other run has used."""
    return f"{prefix}-{secrets.token_hex(3)}"


def open_cluster() -> AbstractContextManager[PodCluster]:
    """The cluster that TEST_KUBECONFIG names, or else a fresh one."""
    kubeconfig = os.environ.get("TEST_KUBECONFIG")
    return _existing_cluster(Path(kubeconfig).absolute()) if kubeconfig else start_cluster()


@contextmanager
def start_cluster() -> Iterator[PodCluster]:
    """Once per process, before it has threads. The process stays in the node's network, which leads nowhere else."""
    if os.geteuid() != 0:
        raise PermissionError(f"The built-in cluster needs root. {_ALTERNATIVE}")
    if not (cgroups.ROOT / "memory").is_dir():
        raise OSError(f"The built-in cluster needs cgroup v1, and this host has v2. {_ALTERNATIVE}")
    for build in (images.pause, images.coredns, images.app):
        build()  # While packages can still be fetched.
    network.isolate(*layout.LINKS)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tactile-node-")))
        command = [sys.executable, "-m", "harness.node.keeper", folder]
        keeper = Process(command, folder / "node.log", {"PYTHONPATH": str(tools.ROOT / "tests")})
        stack.callback(keeper.stop)
        keeper.wait_until((folder / layout.READY).exists, "it is ready", timeout=300)
        yield PodCluster(folder, folder / layout.KUBECONFIG, worker.import_command(folder))


@contextmanager
def _existing_cluster(kubeconfig: Path) -> Iterator[PodCluster]:
    load_command = shlex.split(os.environ.get("TEST_LOAD_IMAGE", ""))
    if not load_command:
        raise ValueError(f"TEST_LOAD_IMAGE is not set. {_ALTERNATIVE}")
    with tempfile.TemporaryDirectory(prefix="tactile-") as folder:
        yield PodCluster(Path(folder), kubeconfig, load_command)


def _decode(data: str) -> str:
    return base64.b64decode(data).decode()
