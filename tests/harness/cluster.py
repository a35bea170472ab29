"""etcd and kube-apiserver. No controller manager runs, so callers write EndpointSlices themselves."""

import json
import secrets
import shutil
import signal
from ipaddress import ip_network
from pathlib import Path

from harness import manifests, network, pki, tools
from harness.api import Api, Object
from harness.commands import Commands
from harness.process import Process

SERVICES = ip_network("10.96.0.0/16")

_ADMINS = "system:masters"
_AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [{"level": "Metadata", "userGroups": ["system:serviceaccounts"]}],
}


class Cluster(Commands):
    def __init__(self, folder: Path, *names: str) -> None:
        """`names` are further names and addresses for the API server's certificate."""
        folder.mkdir()
        super().__init__(folder, folder / "kubeconfig")
        self.port = network.new_port()
        self.authority = pki.authority("cluster")
        self.admin = pki.client("admin", _ADMINS, self.authority)
        self.token = secrets.token_hex(16)
        self.api = self.connect()
        self.authority_file, _ = self.authority.write(folder / "authority")
        self.etcd_url = f"http://127.0.0.1:{network.new_port()}"
        self._etcd_peer_url = f"http://127.0.0.1:{network.new_port()}"
        self.etcd: Process | None = None
        self.api_server: Process | None = None
        self._serving = pki.server("127.0.0.1", "localhost", *names, issuer=self.authority).write(folder / "serving")
        (folder / "tokens.csv").write_text(f"{self.token},admin,admin,{_ADMINS}\n")
        (folder / "audit-policy.json").write_text(json.dumps(_AUDIT_POLICY))
        certificate, key = self.admin.write(folder / "admin")
        self.write_kubeconfig(self.kubeconfig, {"client-certificate": str(certificate), "client-key": str(key)})

    def connect(self) -> Api:
        """A further client, for another thread."""
        return Api(f"127.0.0.1:{self.port}", self.authority.certificate_pem, self.token)

    def write_kubeconfig(self, path: Path, user: Object, namespace: str = "default") -> Path:
        cluster = {
            "server": f"https://127.0.0.1:{self.port}",
            "certificate-authority-data": manifests.encode(self.authority.certificate_pem),
        }
        content = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "lab", "cluster": cluster}],
            "users": [{"name": "lab", "user": user}],
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab", "namespace": namespace}}],
            "current-context": "lab",
        }
        path.write_text(json.dumps(content, indent=2))
        return path

    def audit_log(self) -> list[Object]:
        """The requests of service accounts, oldest first."""
        return [json.loads(line) for line in (self.folder / "audit.log").read_text().split("\n")[:-1]]

    def pids(self) -> list[int]:
        return [process.pid for process in (self.etcd, self.api_server) if process]

    def start(self) -> None:
        self.start_etcd()
        self.start_api_server()

    def start_etcd(self) -> None:
        peer = self._etcd_peer_url
        command = [
            tools.kubernetes("etcd"),
            f"--data-dir={self.folder / 'etcd'}",
            f"--listen-client-urls={self.etcd_url}",
            f"--advertise-client-urls={self.etcd_url}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
            "--unsafe-no-fsync",  # The data is thrown away, and the disk's speed stays out of the timings.
        ]
        self.etcd = Process(command, self.folder / "etcd.log")

    def start_api_server(self) -> None:
        certificate, key = self._serving
        command = [
            tools.kubernetes("kube-apiserver"),
            f"--etcd-servers={self.etcd_url}",
            f"--secure-port={self.port}",
            f"--tls-cert-file={certificate}",
            f"--tls-private-key-file={key}",
            f"--client-ca-file={self.authority_file}",
            f"--token-auth-file={self.folder / 'tokens.csv'}",
            "--authorization-mode=RBAC",
            f"--audit-policy-file={self.folder / 'audit-policy.json'}",
            f"--audit-log-path={self.folder / 'audit.log'}",
            "--service-account-issuer=https://kubernetes.default.svc",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            f"--service-cluster-ip-range={SERVICES}",
            "--permit-address-sharing",
            *self._node_flags(),
        ]
        self.api_server = Process(command, self.folder / "kube-apiserver.log")
        self.api_server.wait_until(lambda: self.api.request("GET", "/readyz"), "it is ready", timeout=120)

    def _node_flags(self) -> list[str]:
        """The API server's flags that depend on whether there is a node."""
        return [
            "--bind-address=127.0.0.1",
            f"--advertise-address={network.PODS[1]}",
            "--disable-admission-plugins=ServiceAccount",  # No controller manager makes the one that Pods default to.
            "--endpoint-reconciler-type=none",
        ]

    def stop_api_server(self) -> None:
        self.api.close()
        if self.api_server:
            self.api_server.stop(signal.SIGKILL)  # On SIGTERM it waits a minute for open watches.

    def wipe(self) -> None:
        """Starts again with no objects."""
        self.stop()
        shutil.rmtree(self.folder / "etcd")
        self.start()

    def stop(self) -> None:
        self.stop_api_server()
        if self.etcd:
            self.etcd.stop(signal.SIGKILL)
