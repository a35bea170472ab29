"""Measures the floor, Tactile on one host and with an agent, and Traefik, one at a time, on one control plane."""

import argparse
import json
import math
import os
import re
import subprocess
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from statistics import median

from bench import admission, annotated, cold_render, gateway, measure, sums
from bench.contenders import LocalContender, NetworkedContender, TraefikContender
from bench.measure import Figures
from bench.routes import Route, grow
from harness import tools
from harness.lab import Lab, open_lab

PARTS = ("changes", "gateway", "admission", "sums", "render", "annotations")
ROW = "{:<14}" + "{:>10}{:>8}" * 3 + "{:>13}   {}"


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


def median_and_p99(seconds: Sequence[float]) -> list[str]:
    p99 = sorted(seconds)[math.ceil(len(seconds) * 0.99) - 1]
    return [f"{value * 1000:.1f}" for value in (median(seconds), p99)]


def print_row(name: str, figures: Figures) -> None:
    start = f"{median(figures.cold_start) * 1000:.0f}" if figures.cold_start else ""
    memory = " + ".join(f"{mib:.0f} {program}" for program, mib in figures.resident_mib.items())
    delays = [cell for seconds in figures.delays().values() for cell in median_and_p99(seconds)]
    print(ROW.format(name, *delays, start, memory).rstrip(), flush=True)


def compare(lab: Lab, routes: Sequence[Route], samples: int) -> None:
    changes = Figures().delays()
    print(f"\n{len(routes)} Ingresses, {samples} samples; times in ms")
    print(f"{'':<14}{''.join(f'{change:>18}' for change in changes)}{'cold start':>13}   resident memory")
    print(ROW.format("", *["median", "p99"] * len(changes), "median", "MiB"), flush=True)
    print_row("API write", measure.floor(lab, routes, samples))
    results = {}
    for kind in (LocalContender, NetworkedContender, TraefikContender):
        results[kind.name] = measure.contender(lab, kind, routes, samples)
        print_row(kind.name, results[kind.name])
    theirs = results.pop(TraefikContender.name).delays()
    for name, ours in results.items():
        ratios = (f"{change} {median(times) / median(theirs[change]):.3f}" for change, times in ours.delays().items())
        print(f"Median of {name}, over Traefik's: {', '.join(ratios)}")


def compare_http_routes(lab: Lab, sizes: Sequence[int], samples: int) -> None:
    medians: list[dict[str, float]] = []
    with closing(gateway.Arena(lab)) as arena:
        for size in sizes:
            arena.grow(size)
            print(f"\n{size} HTTPRoutes, {samples} samples; median and p99 in ms")
            rows = {
                "API write": arena.floor,
                NetworkedContender.name: arena.tactile,
                TraefikContender.name: arena.traefik,
            }
            for name, run in rows.items():
                delays = run(samples).by_name()
                cells = (f"{change} {' '.join(median_and_p99(times))}" for change, times in delays.items())
                print(f"{name:<16}{', '.join(cells)}", flush=True)
                if name == NetworkedContender.name:
                    medians.append({change: median(times) for change, times in delays.items()})
    growth = (f"{change} {seconds / medians[0][change]:.2f}" for change, seconds in medians[-1].items())
    print(f"Tactile's median at {sizes[-1]} HTTPRoutes, over that at {sizes[0]}: {', '.join(growth)}")


def print_pair(what: str, base: float, ours: float) -> None:
    print(f"{what}: {base * 1000:.1f} and {ours * 1000:.1f} ms, {ours / base:.2f} times", flush=True)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("sizes", type=positive, nargs="*", default=[100, 1000], help="numbers of routes")
    parser.add_argument("--samples", type=positive, default=100, help="changes of each kind to time")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="what to measure")
    parser.add_argument("--sums", type=positive, default=1000, help="Sums for the library's controller")
    parser.add_argument("--rendered", type=positive, default=5000, help="Ingresses for the cold render")
    arguments = parser.parse_args()

    with open_lab() as lab:
        print(describe_machine(lab))
        if "render" in arguments.parts:
            times = cold_render.median_times(lab.new_folder("render"), arguments.rendered, min(arguments.samples, 15))
            print_pair(f"A cold render of {arguments.rendered} Ingresses, by Tactile and by Jinja2", *times)
        if "sums" in arguments.parts:
            what = f"{arguments.sums} statuses, {sums.CONCURRENCY} at once, written bare and by the Sum controller"
            print_pair(what, *sums.median_times(lab, arguments.sums))
        sizes = sorted(set(arguments.sizes))
        if "annotations" in arguments.parts:
            bare, ours = annotated.median_costs(lab, sizes[-1], min(arguments.samples, 21))
            what = f"CPU for a request on a plain route, beside {sizes[-1]} plain and annotated ones"
            print(f"{what}: {bare * 1e6:.1f} and {ours * 1e6:.1f} µs, {ours / bare:.2f} times", flush=True)
        if "gateway" in arguments.parts:
            compare_http_routes(lab, sizes, arguments.samples)
        routes: list[Route] = []
        for size in sizes if {"changes", "admission"} & set(arguments.parts) else ():
            grow(lab.cluster.api, routes, size)
            if "changes" in arguments.parts:
                compare(lab, routes, arguments.samples)
            for series in tools.HAPROXY_SERIES if "admission" in arguments.parts else ():
                what = f"A write beside {size} Ingresses on {series}, without the webhook and with it"
                print_pair(what, *admission.median_writes(lab, series, arguments.samples))


if __name__ == "__main__":
    main()
