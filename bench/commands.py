"""The offline commands, against `haproxy -c` on what they render."""

import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import yaml

from bench import shapes
from bench.routes import Route, objects_of
from bench.targets import Targets
from harness import tools
from harness.api import Object

_FIXTURES = {"Ingress": "ingresses", "Service": "services", "EndpointSlice": "endpointslices"}


def _write(path: Path, *documents: Object) -> None:
    path.write_text(yaml.dump_all(documents, Dumper=yaml.CSafeDumper))


def _write_inputs(folder: Path, size: int) -> None:
    """A tenth of the Ingresses are annotated. The second side of the diff moves one Service's endpoints."""
    routes = [Route.plain(f"route{number}") for number in range(size)]
    routes[::10] = [shapes.annotated(route, number) for number, route in enumerate(routes[::10])]
    objects = objects_of(routes)
    _write(folder / "old.yaml", *objects)
    fixtures = {key: [obj for obj in objects if obj["kind"] == kind] for kind, key in _FIXTURES.items()}
    test = {"fixtures": fixtures, "assertions": [{"type": "haproxy_valid"}]}
    _write(folder / "tested.yaml", {"validationTests": {"large": test}})
    routes[0].service.move()
    _write(folder / "new.yaml", *objects_of(routes))


def _seconds(folder: Path, command: Sequence[object]) -> float:
    start = time.perf_counter()
    subprocess.run([str(word) for word in command], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def compare(folder: Path, size: int, samples: int, targets: Targets) -> None:
    _write_inputs(folder, size)
    haproxy = tools.haproxy(tools.HAPROXY_SERIES[-1])
    arguments = {
        "render": ["-o", "out", "old.yaml"],
        "validate": ["--config", "tested.yaml"],
        "diff": ["old.yaml", "--to", "new.yaml"],
        "explain": ["service/default/route1", "old.yaml"],
        "migrate": ["old.yaml"],
    }
    commands = {name: [tools.tactile(), name, "--haproxy", haproxy, *rest] for name, rest in arguments.items()}
    commands["haproxy -c"] = [haproxy, "-c", "-C", "out", "-f", "haproxy.cfg"]
    rounds = [[_seconds(folder, command) for command in commands.values()] for _ in range(samples)]
    times = dict(zip(commands, map(median, zip(*rounds, strict=True)), strict=True))
    print(f"\nCommands on {size} routes, ms: " + ", ".join(f"{name} {s * 1000:.0f}" for name, s in times.items()))
    for name in arguments:
        checks = 1 if name == "validate" else 0
        targets.at_most(f"`{name}` at {size}", times[name] / times["haproxy -c"], 2 + checks, "× `haproxy -c`")
