"""The controller's CPU for one change to many agents."""

from contextlib import closing

from bench import usage
from bench.shapes import Scene
from bench.targets import Targets
from harness import manifests, tools
from harness.fleet import Fleet
from harness.lab import Lab

_ROUTES = 100


def _seconds_per_change(lab: Lab, scene: Scene, agents: int, samples: int) -> float:
    with closing(Fleet(lab, tools.HAPROXY_SERIES[-1:] * agents, replicas=1)) as fleet:
        fleet.start()
        controller = [fleet.controllers[0].process.pid]
        usage.wait_until_quiet(controller)
        before = usage.cpu_seconds(controller)
        for number in range(samples):
            route = scene.routes[number % len(scene.routes)]
            lab.cluster.api.replace(route.service.move())
            usage.wait_until_quiet(controller + [pod.process.pid for pod in fleet.pods])
        spent = usage.cpu_seconds(controller) - before
        for pod in fleet.pods:
            assert pod.proxy.get(route.host).outcome in route.pods, f"{pod.name} missed the last change"
    return spent / samples


def compare(lab: Lab, agents: int, samples: int, targets: Targets) -> None:
    scene = Scene("plain")
    scene.grow(lab.cluster, _ROUTES)
    lab.cluster.api.create(manifests.ingress_class())
    one, all_of_them = (1000 * _seconds_per_change(lab, scene, count, samples) for count in (1, agents))
    print(f"\nThe controller's CPU for an endpoint change: {one:.2f} ms with 1 agent, {all_of_them:.2f} with {agents}")
    targets.at_most(f"Controller CPU for one change to {agents} agents", all_of_them / agents, 0.1, "ms per agent")
