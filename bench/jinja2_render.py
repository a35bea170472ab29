"""Usage: jinja2_render.py FOLDER

Renders FOLDER's configuration and objects with Jinja2, into FOLDER/jinja2.cfg. Prints the seconds, without the reading.
"""

import json
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2

Object = dict[str, Any]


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


def main(folder: Path) -> None:
    source = json.loads((folder / "config.json").read_text())["haproxyConfig"]["template"]
    objects = defaultdict(list)
    for obj in json.loads((folder / "objects.json").read_text())["items"]:
        objects[obj["kind"]].append(obj)

    start = time.perf_counter()
    environment = jinja2.Environment(
        trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True, undefined=jinja2.ChainableUndefined
    )
    resources = {
        "ingresses": _Resource(objects["Ingress"], lambda metadata: metadata["name"]),
        "services": _Resource(objects["Service"], lambda metadata: metadata["name"]),
        "endpointslices": _Resource(
            objects["EndpointSlice"], lambda metadata: metadata["labels"]["kubernetes.io/service-name"]
        ),
    }
    text = environment.from_string(source).render(resources=resources)
    print(time.perf_counter() - start)
    (folder / "jinja2.cfg").write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
