"""etcd and kube-apiserver. No controller manager runs, so callers write EndpointSlices themselves."""

import json
import os
import secrets
import signal
import subprocess
from pathlib import Path

from harness import manifests, network, pki, tools
from harness.api import Api, Object
from harness.process import Process

_ADMINS = "system:masters"
_AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [{"level": "Metadata", "userGroups": ["system:serviceaccounts"]}],
}


class Cluster:
    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.folder = folder
        self.port = network.new_port()
        self.authority = pki.authority("cluster")
        self.admin = pki.client("admin", _ADMINS, self.authority)
        self.token = secrets.token_hex(16)
        self.api = self.connect()
        self.authority_file, _ = self.authority.write(folder / "authority")
        self._etcd_url = f"http://127.0.0.1:{network.new_port()}"
        self._etcd: Process | None = None
        self._api_server: Process | None = None
        self._serving = pki.server("127.0.0.1", "localhost", issuer=self.authority).write(folder / "serving")
        (folder / "tokens.csv").write_text(f"{self.token},admin,admin,{_ADMINS}\n")
        (folder / "audit-policy.json").write_text(json.dumps(_AUDIT_POLICY))
        certificate, key = self.admin.write(folder / "admin")
        self.kubeconfig = self.write_kubeconfig(
            folder / "kubeconfig", {"client-certificate": str(certificate), "client-key": str(key)}
        )

    def connect(self) -> Api:
        """A further client, for another thread."""
        return Api(self.port, self.authority.certificate_pem, self.token)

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

    def environment(self) -> dict[str, str]:
        """This process's environment, with kubectl on PATH and pointed at the cluster."""
        return os.environ | {
            "KUBECONFIG": str(self.kubeconfig),
            "KUBECACHEDIR": str(self.folder / "kubectl-cache"),
            "PATH": f"{tools.kubernetes('kubectl').parent}:{os.environ['PATH']}",
        }

    def kubectl(self, *arguments: object, stdin: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
        command = [str(word) for word in (tools.kubernetes("kubectl"), *arguments)]
        done = subprocess.run(command, input=stdin, env=self.environment(), capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done

    def audit_log(self) -> list[Object]:
        """The requests of service accounts, oldest first."""
        return [json.loads(line) for line in (self.folder / "audit.log").read_text().split("\n")[:-1]]

    def pids(self) -> list[int]:
        return [process.pid for process in (self._etcd, self._api_server) if process]

    def start(self) -> None:
        peer = f"http://127.0.0.1:{network.new_port()}"
        command = [
            tools.kubernetes("etcd"),
            f"--data-dir={self.folder / 'etcd'}",
            f"--listen-client-urls={self._etcd_url}",
            f"--advertise-client-urls={self._etcd_url}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
            "--unsafe-no-fsync",  # The data is thrown away, and the disk's speed stays out of the timings.
        ]
        self._etcd = Process(command, self.folder / "etcd.log")
        self.start_api_server()

    def start_api_server(self) -> None:
        certificate, key = self._serving
        command = [
            tools.kubernetes("kube-apiserver"),
            f"--etcd-servers={self._etcd_url}",
            "--bind-address=127.0.0.1",
            f"--advertise-address={network.PODS[1]}",
            f"--secure-port={self.port}",
            f"--tls-cert-file={certificate}",
            f"--tls-private-key-file={key}",
            f"--client-ca-file={self.authority_file}",
            f"--token-auth-file={self.folder / 'tokens.csv'}",
            "--authorization-mode=RBAC",
            f"--audit-policy-file={self.folder / 'audit-policy.json'}",
            f"--audit-log-path={self.folder / 'audit.log'}",
            "--disable-admission-plugins=ServiceAccount",  # No controller manager makes the one that Pods default to.
            "--service-account-issuer=https://kubernetes.default.svc",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--endpoint-reconciler-type=none",
            "--permit-address-sharing",
        ]
        self._api_server = Process(command, self.folder / "kube-apiserver.log")
        self._api_server.wait_until(lambda: self.api.request("GET", "/readyz"), "it is ready", timeout=120)

    def stop_api_server(self) -> None:
        self.api.close()
        if self._api_server:
            self._api_server.stop(signal.SIGKILL)  # On SIGTERM it waits a minute for open watches.

    def stop(self) -> None:
        self.stop_api_server()
        if self._etcd:
            self._etcd.stop(signal.SIGKILL)
