"""The commands that end by themselves."""

import subprocess
from pathlib import Path

import yaml

from harness import manifests, tools
from harness.api import Object


def run(*arguments: object, stdin: str = "", status: int = 0) -> subprocess.CompletedProcess[str]:
    """Runs `tactile` out of reach of the user's own cluster, and checks its exit status."""
    words = [str(word) for word in (tools.tactile(), *arguments)]
    done = subprocess.run(words, input=stdin, env={"PATH": ""}, capture_output=True, text=True, timeout=60)
    assert done.returncode == status, done.stderr
    return done


def save(path: Path, *documents: Object) -> Path:
    path.write_text(yaml.safe_dump_all(documents))
    return path


def site(namespace: str, name: str, *addresses: str, secret: str | None = None) -> list[Object]:
    """A Service, its EndpointSlice, and an Ingress for NAME.NAMESPACE.test."""
    host = f"{name}.{namespace}.test"
    rule = manifests.rule(host, manifests.path("/", name))
    return [
        manifests.service(namespace, name),
        manifests.endpoint_slice(namespace, name, addresses),
        manifests.ingress(namespace, name, rule, tls={secret: [host]} if secret else None),
    ]


def written(folder: Path) -> dict[str, str]:
    """What `render -o` wrote, but for the fallback certificate, which is new each time."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "fallback.pem")
    return {str(path.relative_to(folder)): path.read_text() for path in files}
