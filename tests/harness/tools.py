"""Where the programs are."""

import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / ".tools"
HAPROXY_SERIES = ("3.0", "3.4")


def _require(path: Path, remedy: str) -> Path:
    if not os.access(path, os.X_OK):
        raise FileNotFoundError(f"{path} is missing: run `{remedy}`")
    return path


def tactile() -> Path:
    return _require(Path(os.environ.get("TACTILE", ROOT / "build/tactile")).absolute(), "make build")


def built(name: str) -> Path:
    """Another program of the same build, by its path there."""
    return _require(tactile().resolve().parent / name, "make e2e")


def haproxy(series: str) -> Path:
    return _require(TOOLS / f"haproxy-{series}/haproxy", "scripts/setup.sh test")


def traefik() -> Path:
    return _require(TOOLS / "traefik/bin/traefik", "scripts/setup.sh bench")


def helm() -> Path:
    return _require(TOOLS / "helm/bin/helm", "scripts/setup.sh test")


def prometheus() -> Path:
    return _require(TOOLS / "prometheus/bin/prometheus", "scripts/setup.sh test")


def coredns() -> Path:
    return _require(TOOLS / "coredns/bin/coredns", "scripts/setup.sh cluster")


def gateway_api(module: str) -> Path:
    """The source of "api" or "conformance", the Gateway API's two Go modules."""
    remedy = "scripts/setup.sh " + ("test" if module == "api" else "conformance")
    return _require(TOOLS / "gateway-api" / module, remedy).resolve()


def node(program: str) -> Path:
    """A program that only the cluster with real pods needs, from Kubernetes or from the system."""
    found = shutil.which(program, path=f"{TOOLS / 'kubernetes/bin'}:{os.environ['PATH']}")
    return _require(Path(found or program), "scripts/setup.sh cluster")


def kubernetes(program: str) -> Path:
    """`etcd`, `kube-apiserver` or `kubectl`."""
    if assets := os.environ.get("KUBEBUILDER_ASSETS"):
        return _require(Path(assets).absolute() / program, "unset KUBEBUILDER_ASSETS")
    installed = TOOLS / "kubernetes/bin" / program
    return _require(
        installed if installed.exists() else Path(shutil.which(program) or program), "scripts/setup.sh test"
    )


def output(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)
