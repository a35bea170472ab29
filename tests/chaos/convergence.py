"""Whether each pod equals a cold render of the cluster: in its files, in HAProxy's state and in its answers."""

import json
import re

from chaos.world import World
from harness import tools, wait
from harness.agent import Agent

# Each cold render makes a certificate of its own for unknown names.
_FALLBACK = "ssl/fallback.pem"
_TIMEOUT = 90
_ADMIN_STATE, _FORCED = 6, 0x09

type Files = dict[str, bytes]


def _cold_render(world: World) -> Files:
    folder = world.lab.new_folder("render")
    config, output = folder / "config.json", folder / "output"
    config.write_text(json.dumps(world.fleet.spec()))
    haproxy = tools.haproxy(world.fleet.controllers[0].series)
    options = ["--config", config, "--haproxy", haproxy, "--cluster", "--kubeconfig", world.cluster.kubeconfig]
    world.cluster.run(tools.tactile(), "render", *options, "-o", output)
    paths = (path for path in output.rglob("*") if path.is_file())
    return {str(path.relative_to(output)): path.read_bytes() for path in paths}


def _different_files(pod: Agent, wanted: Files) -> list[str]:
    found = pod.files()
    return [path for path in (wanted.keys() | found.keys()) - {_FALLBACK} if wanted.get(path) != found.get(path)]


def _different_maps(pod: Agent, wanted: Files) -> list[str]:
    def is_same(path: str) -> bool:
        shown = re.findall(r"^0x\S+ (.*)", pod.haproxy.command(f"@1 show map {path}"), re.MULTILINE)
        return set(shown) == set(wanted[path].decode().splitlines())

    loaded = set(re.findall(r"^-?\d+ \((.*?)\)", pod.haproxy.command("@1 show map"), re.MULTILINE))
    if "maps/routes.map" not in loaded:
        return ["its list of maps"]
    return [f"the entries of {path}" for path in loaded & wanted.keys() if not is_same(path)]


def _different_servers(pod: Agent, wanted: Files) -> list[str]:
    """Those of a removed backend may stay, since nothing leads there."""
    backends: dict[str, set[tuple[str, str]]] = {}
    for name, lines in re.findall(r"^backend (\S+_\S+).*\n((?: .*\n)*)", wanted["haproxy.cfg"].decode(), re.MULTILINE):
        backends[name] = set(re.findall(r"server (\S+) ([\d.]+):", lines))
    running: dict[str, set[tuple[str, str]]] = {name: set() for name in backends}
    for fields in map(str.split, pod.haproxy.command("@1 show servers state").splitlines()[2:]):
        if fields and fields[1] in running and not int(fields[_ADMIN_STATE]) & _FORCED:
            running[fields[1]].add((fields[3], fields[4]))
    return [f"the servers of {name}" for name in backends if backends[name] != running[name]]


def _wrong_answers(world: World, pod: Agent) -> list[str]:
    wrong = []
    for site in world.churn.sites:
        if (outcome := pod.proxy.get(site.host, tls=True).outcome) != (site.pod if site.exposed else 404):
            wrong.append(f"{site.host} gives {outcome}")
        if site.exposed and site.identity and pod.proxy.certificate(site.host) != site.identity.certificate:
            wrong.append(f"the certificate of {site.host}")
    return wrong


def wait_for(world: World) -> None:
    """While nothing changes."""

    def wait_for_pod(pod: Agent) -> None:
        def differences() -> list[str]:
            return (
                _different_files(pod, wanted)
                or _different_servers(pod, wanted)
                or _different_maps(pod, wanted)
                or _wrong_answers(world, pod)
            )

        wait.until(differences, lambda found: not found, what=f"{pod.name} to equal a cold render", timeout=_TIMEOUT)

    wanted = _cold_render(world)
    for pod in world.fleet.pods:
        wait_for_pod(pod)
    world.fleet.wait_ready()
