"""How delays, CPU and memory follow the number of routes, and the shape of the cluster."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from statistics import median

from bench import churn, measure, shapes, usage
from bench.contenders import NetworkedContender, TraefikContender
from bench.measure import CHANGES, Changes, Delays, Figures, Running, Turns
from bench.observer import Observer
from bench.shapes import Scene
from bench.targets import Targets
from harness import tools
from harness.lab import Lab

_ROW = "{:<34}" + "{:>10}{:>9}" * 3 + "{:>12}   {}"
_PROGRAMS = ("controller", "agent")
_MOST_MIB = {"controller": 100, "agent": 30}
# Once Traefik takes this long for a change, further rounds would only take time.
_SETTLED_SECONDS = 0.05


@dataclass
class Results:
    """At one size."""

    floor: Figures = field(default_factory=Figures)
    ours: Figures = field(default_factory=Figures)
    theirs: Figures = field(default_factory=Figures)
    under_churn: Delays = field(default_factory=dict)
    after_churn_mib: dict[str, float] = field(default_factory=dict)
    # Seconds, by program.
    cpu_per_change: dict[str, float] = field(default_factory=dict)
    idle_share: dict[str, float] = field(default_factory=dict)


def p99(seconds: Sequence[float]) -> float:
    return sorted(seconds)[math.ceil(len(seconds) * 0.99) - 1]


def _print_heading(title: str) -> None:
    print(f"\n{title:<34}{''.join(f'{change:>19}' for change in CHANGES)}{'cold start':>12}   resident")
    print(_ROW.format("times in ms", *["median", "p99"] * len(CHANGES), "median", "MiB"), flush=True)


def _print_row(name: str, figures: Figures) -> None:
    start = f"{median(figures.cold_starts) * 1000:.0f}" if figures.cold_starts else ""
    memory = ", ".join(f"{program} {mib:.1f}" for program, mib in figures.resident_mib.items())
    delays = (figures.delays.get(change) for change in CHANGES)
    cells = [f"{summary(times) * 1000:.1f}" if times else "" for times in delays for summary in (median, p99)]
    print(_ROW.format(name, *cells, start, memory).rstrip(), flush=True)


def _cpu_seconds(tactile: Running) -> dict[str, float]:
    pids = tactile.subject.pids()
    return {program: usage.cpu_seconds(pids[program]) for program in _PROGRAMS}


def _cpu_since(before: Mapping[str, float], tactile: Running, divisor: float) -> dict[str, float]:
    return {program: (seconds - before[program]) / divisor for program, seconds in _cpu_seconds(tactile).items()}


def _idle_share(tactile: Running, seconds: float) -> dict[str, float]:
    """After a sixth of that time, in which the last change's files are written."""
    time.sleep(seconds / 6)
    before = _cpu_seconds(tactile)
    time.sleep(seconds)
    return _cpu_since(before, tactile, seconds)


def _audits_share(tactile: Running) -> float:
    """Of a core, for the `haproxy -c` behind runtime changes. It runs too seldom to wait for: once a minute per MiB."""
    assert isinstance(tactile.subject, NetworkedContender)
    pod = tactile.subject.pod
    seconds = usage.cpu_seconds_of(
        [tools.haproxy(pod.series), "-c", "-C", pod.folder, "-f", "haproxy.cfg"], pod.environment
    )
    return seconds / (60 * min(max(1, sum(map(len, pod.files().values())) / 2**20), 10))


def _under_churn(lab: Lab, tactile: Running, changes: Changes, samples: int, results: Results) -> None:
    """With 100 samples, CPU is counted for over 30 s, so that it includes a round of the agent's drift check."""
    with closing(churn.Churn(lab.cluster)) as stream:
        usage.wait_until_quiet(tactile.observer.pids)
        before = _cpu_seconds(tactile)
        count = stream.run(lambda made: made < 16 * samples)
        results.cpu_per_change = _cpu_since(before, tactile, count)
        results.cpu_per_change["audits"] = _audits_share(tactile) / churn.RATE
        with stream.in_background():
            results.under_churn = changes.time(replace(tactile.observer, pids=()), 2 * samples)
    results.after_churn_mib = tactile.resident_mib()


def _at_one_size(lab: Lab, scene: Scene, samples: int, watches_idle: bool) -> Results:
    results = Results()
    with closing(Changes(lab.cluster, scene)) as changes:
        turns = Turns(lab, scene, changes, samples)
        for left in reversed(range(turns.rounds)):
            turns.of_floor(results.floor)
            with turns.of(NetworkedContender(lab), results.ours) as tactile:
                if not left and watches_idle:
                    results.idle_share = _idle_share(tactile, min(0.6 * samples, 31))
                if not left:
                    _under_churn(lab, tactile, changes, samples, results)
            if max(results.theirs.medians().values(), default=0) < _SETTLED_SECONDS:
                with turns.of(TraefikContender(lab), results.theirs):
                    pass
        with closing(churn.Churn(lab.cluster)) as stream, stream.in_background():
            floor_under_churn = changes.time(Observer(()), 2 * samples)

    _print_heading(f"{len(scene.routes)} Ingresses")
    _print_row("API write", results.floor)
    _print_row("  under churn", Figures(floor_under_churn))
    _print_row(NetworkedContender.name, results.ours)
    _print_row("  under churn", Figures(results.under_churn, resident_mib=results.after_churn_mib))
    _print_row(TraefikContender.name, results.theirs)
    fewest = min(map(len, results.theirs.delays.values()))
    costs = (f"{program} {seconds * 1000:.2f} ms" for program, seconds in results.cpu_per_change.items())
    print(f"CPU for a change: {', '.join(costs)}; Traefik's fewest samples: {fewest}")
    return results


def _worst(targets: Targets, what: str, ratios: Iterable[tuple[float, str]], limit: float, unit: str) -> None:
    ratio, where = max(ratios)
    targets.at_most(f"{what}; worst {where}", ratio, limit, unit)


def _judge_delays(by_size: Mapping[int, Results], targets: Targets) -> None:
    for change in CHANGES:
        floor = {size: each.floor.medians()[change] for size, each in by_size.items()}
        ours = {size: each.ours.medians()[change] for size, each in by_size.items()}
        ratios = ((ours[size] / floor[size], f"at {size}") for size in by_size)
        _worst(targets, f"Median, {change}", ratios, 2.5, "× the write")
        ratios = ((ours[size] / each.theirs.medians()[change], f"at {size}") for size, each in by_size.items())
        _worst(targets, f"Median, {change}", ratios, 0.5, "× Traefik")
        ratios = ((p99(each.under_churn[change]) / floor[size], f"at {size}") for size, each in by_size.items())
        _worst(targets, f"p99 under {churn.RATE} changes a second, {change}", ratios, 10, "× the write")


def by_size(lab: Lab, sizes: Sequence[int], usual: int, samples: int, targets: Targets) -> dict[int, Results]:
    """`usual` is the one of `sizes` at which memory, the start and idling have their targets."""
    scene, results = Scene("plain"), {}
    for size in sizes:
        scene.grow(lab.cluster, size)
        results[size] = _at_one_size(lab, scene, samples, size == usual)

    largest = sizes[-1] * 5 // 2
    scene.grow(lab.cluster, largest)
    with measure.running(lab, NetworkedContender(lab), scene) as tactile:
        usage.wait_until_quiet(tactile.observer.pids)
        at_largest = Figures(cold_starts=[tactile.cold_start], resident_mib=tactile.resident_mib())
    _print_heading(f"{largest} Ingresses")
    _print_row(NetworkedContender.name, at_largest)

    _judge_delays(results, targets)
    first, last = (sum(results[size].cpu_per_change.values()) for size in (sizes[0], sizes[-1]))
    targets.at_most(f"Controller and agent CPU per change at {sizes[-1]}", last / first, 1.5, f"× that at {sizes[0]}")
    ours, theirs = results[usual].ours, results[usual].theirs
    targets.at_most(f"Cold start at {usual}", median(ours.cold_starts) / median(theirs.cold_starts), 0.5, "× Traefik")
    for program in _PROGRAMS:
        mib = max(ours.resident_mib[program], results[usual].after_churn_mib[program])
        targets.at_most(f"Resident memory at {usual}, {program}", mib, _MOST_MIB[program], "MiB")
        growth = at_largest.resident_mib[program] / mib
        targets.at_most(f"Resident memory at {largest}, {program}", growth, largest / usual, f"× that at {usual}")
        targets.at_most(f"Idle CPU at {usual}, {program}", 100 * results[usual].idle_share[program], 0.2, "% of a core")
    return results


def by_shape(lab: Lab, size: int, samples: int, targets: Targets) -> None:
    _print_heading("Shapes")
    ratios: dict[str, list[tuple[float, str]]] = {change: [] for change in CHANGES}
    for scene, routes in shapes.varied(size):
        lab.cluster.wipe()
        scene.grow(lab.cluster, routes)
        floor, ours = Figures(), Figures()
        with closing(Changes(lab.cluster, scene)) as changes:
            turns = Turns(lab, scene, changes, samples)
            for _ in range(turns.rounds):
                turns.of_floor(floor)
                with turns.of(NetworkedContender(lab, scene.config), ours):
                    pass
        _print_row(scene.name, ours)
        _print_row("  API write", floor)
        for change, seconds in ours.medians().items():
            ratios[change].append((seconds / floor.medians()[change], f"with {scene.name}"))
    for change, found in ratios.items():
        _worst(targets, f"Median, {change}", found, 2.5, "× the write")
