"""Runs a large cluster under churn and traffic, and fails unless memory, descriptors and workers stay flat."""

import argparse
import sys
import time
from contextlib import ExitStack, closing

from bench import churn, measure, origin, usage
from bench.contenders import NetworkedContender
from bench.shapes import Scene
from bench.targets import Targets
from harness import tools, wait
from harness.lab import open_lab
from harness.load import Load

type Sample = dict[str, float]

_SAMPLES = 80
_PAUSE = 0.2
# How far the peak of the last quarter may lie above that of the second, by unit. The first is for warming up.
_ALLOWANCE = {"MiB": 3, "descriptors": 4, "workers": 1}


def _sample(subject: NetworkedContender) -> Sample:
    """Of HAProxy, the memory and descriptors are those of the master and the current worker."""
    haproxy, pids = subject.pod.haproxy.processes(), subject.pids()
    return (
        {f"{program} MiB": usage.resident_mib(own) for program, own in pids.items()}
        | {f"{program} descriptors": usage.descriptors(own) for program, own in pids.items()}
        | {"haproxy workers": len(haproxy.workers + haproxy.old_workers)}
    )


def _watch(subject: NetworkedContender, minutes: float) -> list[Sample]:
    samples: list[Sample] = []
    start = time.monotonic()
    for number in range(1, _SAMPLES + 1):
        time.sleep(max(0, start + 60 * minutes * number / _SAMPLES - time.monotonic()))
        samples.append(wait.until(lambda: _sample(subject), what="a sample"))
        if number % 4 == 0:
            figures = ", ".join(f"{name} {value:.4g}" for name, value in samples[-1].items())
            print(f"{minutes * number / _SAMPLES:4.1f} min: {figures}", flush=True)
    return samples


def _judge(samples: list[Sample]) -> Targets:
    quarter, targets = len(samples) // 4, Targets()
    for name in samples[0]:
        early, late = (
            max(each[name] for each in part) for part in (samples[quarter : 2 * quarter], samples[-quarter:])
        )
        unit = name.split()[1]
        targets.at_most(f"{name}, from {early:.4g}", late - early, _ALLOWANCE[unit], "more")
    return targets


def main() -> None:
    parser = argparse.ArgumentParser(prog="soak", description=__doc__)
    parser.add_argument("--routes", type=int, required=True)
    parser.add_argument("--minutes", type=float, required=True)
    parser.add_argument("--series", choices=tools.HAPROXY_SERIES, required=True, help="of HAProxy")
    arguments = parser.parse_args()

    with open_lab() as lab, ExitStack() as stack:
        stack.callback(origin.start(lab).stop)
        scene = Scene("plain")
        scene.grow(lab.cluster, arguments.routes)
        subject = NetworkedContender(lab, series=arguments.series)
        stack.enter_context(measure.running(lab, subject, scene))
        stream = stack.enter_context(closing(churn.Churn(lab.cluster)))
        with stream.in_background(), Load(subject.proxy, scene.routes[0].host, pause=_PAUSE) as load:
            targets = _judge(_watch(subject, arguments.minutes))
        targets.at_most(f"Failures among {load.requests} requests", len(load.failures), 0, "")
        print(f"\n{targets.table()}\nHAProxy reloaded {subject.pod.haproxy.reloads} times.")
    sys.exit(0 if targets.all_met() else 1)


if __name__ == "__main__":
    main()
