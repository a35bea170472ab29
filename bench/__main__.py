"""Measures Tactile beside the floor and Traefik, and ends with a table of each figure and its target."""

import argparse
import json
import os
import re
import subprocess
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from bench import admission, cold_render, commands, fan_out, gateway, origin, plot, requests, scaling, sums
from bench.shapes import Scene
from bench.targets import Targets
from harness import tools
from harness.lab import Lab, open_lab

# The targets for one size are at these numbers of routes. A run with smaller sizes uses its nearest.
USUAL_SIZE = 5000
REQUESTS_SIZE = 1000


def describe_machine(lab: Lab) -> str:
    def version(*command: Path | str) -> str:
        return str(re.findall(r"\d+\.\d+\.\d+", subprocess.check_output(command, text=True))[0])

    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [os.uname().machine]
    kubernetes = json.loads(lab.cluster.api.request("GET", "/version"))["gitVersion"]
    return (
        f"{len(os.sched_getaffinity(0))} cores of {models[0]}, load average {os.getloadavg()[0]:.1f}\n"
        f"Kubernetes {kubernetes}, HAProxy {version(tools.haproxy(tools.HAPROXY_SERIES[-1]), '-v')}, "
        f"Traefik {version(tools.traefik(), 'version')}"
    )


def print_pair(what: str, base: float, ours: float) -> None:
    print(f"{what}: {base * 1000:.1f} and {ours * 1000:.1f} ms, {ours / base:.2f} times", flush=True)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


class Benchmark:
    """Each public method is a part, which starts on an empty cluster."""

    def __init__(self, lab: Lab, arguments: argparse.Namespace, targets: Targets) -> None:
        self._lab, self._arguments, self._targets = lab, arguments, targets
        self._samples: int = arguments.samples
        self._sizes: list[int] = sorted(set(arguments.sizes))
        self._usual = self._size_near(USUAL_SIZE)

    def changes(self) -> None:
        results = scaling.by_size(self._lab, self._sizes, self._usual, self._samples, self._targets)
        plot.draw(results, self._arguments.plot)

    def shapes(self) -> None:
        scaling.by_shape(self._lab, self._usual, min(self._samples, 50), self._targets)

    def gateway(self) -> None:
        sizes = sorted({self._sizes[0], self._usual})
        gateway.compare(self._lab, sizes, min(self._samples, 25), self._targets)

    def requests(self) -> None:
        requests.compare(self._lab, self._size_near(REQUESTS_SIZE), min(self._samples, 11), self._targets)

    def commands(self) -> None:
        commands.compare(self._lab.new_folder("commands"), self._usual, min(self._samples, 7), self._targets)

    def agents(self) -> None:
        fan_out.compare(self._lab, self._arguments.agents, self._samples, self._targets)

    def admission(self) -> None:
        Scene("plain").grow(self._lab.cluster, self._usual)
        for series in tools.HAPROXY_SERIES:
            what = f"A write beside {self._usual} Ingresses on {series}, without the webhook and with it"
            print_pair(what, *admission.median_writes(self._lab, series, min(self._samples, 25)))

    def sums(self) -> None:
        what = f"{self._arguments.sums} statuses, {sums.CONCURRENCY} at once, written bare and by the Sum controller"
        print_pair(what, *sums.median_times(self._lab, self._arguments.sums))

    def render(self) -> None:
        times = cold_render.median_times(self._lab.new_folder("render"), self._usual, min(self._samples, 15))
        print_pair(f"A cold render of {self._usual} Ingresses, by Tactile and by Jinja2", *times)

    def _size_near(self, wanted: int) -> int:
        return min(self._sizes, key=lambda size: abs(size - wanted))


PARTS: dict[str, Callable[[Benchmark], None]] = {
    name: part for name, part in vars(Benchmark).items() if not name.startswith("_")
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("sizes", type=positive, nargs="+", help="numbers of routes")
    parser.add_argument("--samples", type=positive, required=True, help="changes of each kind to time")
    parser.add_argument("--parts", nargs="*", choices=PARTS, help="what to measure; by default, all")
    parser.add_argument("--sums", type=positive, required=True, help="Sums for the library's controller")
    parser.add_argument("--agents", type=positive, required=True, help="agents that one change goes to")
    parser.add_argument("--plot", type=Path, required=True, help="the SVG file for delay against routes")
    arguments = parser.parse_args()

    targets = Targets()
    with open_lab() as lab, ExitStack() as stack:
        stack.callback(origin.start(lab).stop)
        print(describe_machine(lab))
        for number, name in enumerate(arguments.parts or PARTS):
            if number > 0:
                lab.cluster.wipe()
            PARTS[name](Benchmark(lab, arguments, targets))
    print(f"\n{targets.table()}")


if __name__ == "__main__":
    main()
