"""A cold render of one plain template, by `tactile render` and by Jinja2."""

import json
import re
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median

import jinja2

from bench.routes import NAMESPACE, Route
from harness import manifests, tools
from harness.api import Object

_TEMPLATE = Path(__file__).with_name("plain.cfg.j2").read_text()
_SERVICE_LABEL = "kubernetes.io/service-name"
_WATCHED = {
    "ingresses": {"apiVersion": "networking.k8s.io/v1", "resources": "ingresses"},
    "services": {"apiVersion": "v1", "resources": "services"},
    "endpointslices": {
        "apiVersion": "discovery.k8s.io/v1",
        "resources": "endpointslices",
        "indexBy": ["metadata.namespace", f"metadata.labels['{_SERVICE_LABEL}']"],
    },
}


class _Resource:
    """What `resources.NAME` is to a template."""

    def __init__(self, objects: list[Object], name_of: Callable[[Object], str]) -> None:
        self._all = sorted(objects, key=lambda obj: (obj["metadata"]["namespace"], obj["metadata"]["name"]))
        self._index: dict[tuple[str, ...], list[Object]] = defaultdict(list)
        for obj in self._all:
            self._index[obj["metadata"]["namespace"], name_of(obj["metadata"])].append(obj)

    def fetch(self, *key: str) -> list[Object]:
        return self._index[key]

    def get(self, *key: str) -> Object | None:
        return next(iter(self._index[key]), None)

    def list(self) -> list[Object]:
        return self._all


def write_inputs(folder: Path, size: int) -> dict[str, list[Object]]:
    routes = [Route(f"route-{number}") for number in range(size)]
    objects = {
        "ingresses": [route.ingress() for route in routes],
        "services": [manifests.service(NAMESPACE, route.name) for route in routes],
        "endpointslices": [route.move() for route in routes],
    }
    items = [obj for each in objects.values() for obj in each]
    (folder / "objects.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    config = {"libraries": [], "watchedResources": _WATCHED, "haproxyConfig": {"template": _TEMPLATE}}
    (folder / "config.json").write_text(json.dumps(config))
    return objects


def _by_jinja2(objects: dict[str, list[Object]]) -> tuple[float, str]:
    start = time.perf_counter()
    environment = jinja2.Environment(
        trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True, undefined=jinja2.ChainableUndefined
    )
    resources = {
        "ingresses": _Resource(objects["ingresses"], lambda metadata: metadata["name"]),
        "services": _Resource(objects["services"], lambda metadata: metadata["name"]),
        "endpointslices": _Resource(objects["endpointslices"], lambda metadata: metadata["labels"][_SERVICE_LABEL]),
    }
    text = environment.from_string(_TEMPLATE).render(resources=resources)
    return time.perf_counter() - start, text


def _by_tactile(folder: Path) -> tuple[float, str]:
    options = ["--profile", "--config", folder / "config.json", "-o", folder / "out", folder / "objects.json"]
    done = subprocess.run([tools.tactile(), "render", *map(str, options)], capture_output=True, text=True, check=True)
    (milliseconds,) = re.findall(r"^profile: render ([\d.]+) ms$", done.stderr, re.MULTILINE)
    return float(milliseconds) / 1000, (folder / "out/haproxy.cfg").read_text()


def median_times(folder: Path, size: int, samples: int) -> tuple[float, float]:
    """Tactile's and Jinja2's, from objects in memory to the text: compiling, indexing and rendering."""
    objects = write_inputs(folder, size)
    pairs = []
    for _ in range(samples):
        (theirs, expected), (ours, text) = _by_jinja2(objects), _by_tactile(folder)
        assert text == expected, "the two texts differ"
        assert text.count("\n  server ") == 2 * size
        pairs.append((ours, theirs))
    return median(ours for ours, _ in pairs), median(theirs for _, theirs in pairs)
