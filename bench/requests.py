"""The CPU that a proxy spends on a request."""

import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from bench import shapes, usage
from bench.contenders import Contender, NetworkedContender, TraefikContender
from bench.routes import Route, create_all, objects_of
from bench.targets import Targets
from harness import manifests, tools
from harness.lab import Lab

_WRK_SCRIPT = """\
local requests, at = {{}}, 0
function init() for i, host in ipairs({{{hosts}}}) do requests[i] = wrk.format("GET", "/", {{Host = host}}) end end
function request() at = at % #requests + 1 return requests[at] end
"""


@dataclass(frozen=True)
class _Side:
    subject: Contender
    # Asks for each of its routes in turn.
    script: Path

    def seconds_per_request(self) -> float:
        pids, proxy = self.subject.pids(), self.subject.proxy
        workers = pids.get("haproxy") or pids["traefik"]
        before = usage.cpu_seconds(workers)
        report = tools.output(
            "wrk", "-t1", "-c16", "-d1s", "-s", self.script, f"http://{proxy.address}:{proxy.http_port}"
        )
        assert not re.search("Non-2xx|Socket errors", report), report
        return (usage.cpu_seconds(workers) - before) / int(re.findall(r"(\d+) requests in", report)[0])


def _side(lab: Lab, subject: Contender, routes: Sequence[Route]) -> _Side:
    script = lab.new_folder("wrk") / "hosts.lua"
    script.write_text(_WRK_SCRIPT.format(hosts=", ".join(f'"{route.host}"' for route in routes)))
    return _Side(subject, script)


def _median_costs(lab: Lab, size: int, rounds: int) -> Mapping[str, float]:
    """The sides take turns."""
    plain = [Route.plain(f"route{number}") for number in range(size)]
    annotated = [
        shapes.annotated(replace(route, name=f"annotated{number}", host=f"annotated{number}.test"), number)
        for number, route in enumerate(plain[: 1 + size // 10])
    ]
    create_all(lab.cluster, objects_of(plain + annotated))
    # With no IngressClass of its own, Tactile goes by the name.
    lab.cluster.api.create(manifests.ingress_class(controller=TraefikContender.controller))
    by_name = {"templatingSettings": {"extraContext": {"shadowedClasses": [manifests.CLASS]}}}
    with ExitStack() as stack:
        subjects: list[Contender] = [
            stack.enter_context(closing(NetworkedContender(lab, by_name))),
            stack.enter_context(closing(NetworkedContender(lab, shapes.hand_written()))),
            stack.enter_context(closing(TraefikContender(lab))),
        ]
        for each in subjects:
            each.launch().wait_until(lambda: each.proxy.get(plain[-1].host).status == 200, "it serves")  # noqa: B023
        tactile, bare, traefik = subjects
        sides = {
            "Tactile": _side(lab, tactile, plain),
            "Tactile, annotated": _side(lab, tactile, annotated),
            "one map lookup": _side(lab, bare, plain),
            "Traefik": _side(lab, traefik, plain),
        }
        costs = [[side.seconds_per_request() for side in sides.values()] for _ in range(1 + rounds)][1:]
    return dict(zip(sides, map(median, zip(*costs, strict=True)), strict=True))


def compare(lab: Lab, size: int, rounds: int, targets: Targets) -> None:
    costs = _median_costs(lab, size, rounds)
    print(f"\nCPU for a request, {size} routes, µs: " + ", ".join(f"{n} {s * 1e6:.1f}" for n, s in costs.items()))
    for peer, limit in (("Traefik", 0.5), ("one map lookup", 1.3)):
        targets.at_most(f"Proxy CPU per request at {size}", costs["Tactile"] / costs[peer], limit, f"× {peer}")
