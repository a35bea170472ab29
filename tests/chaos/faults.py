"""Each fault begins under churn, lasts for some changes, and ends. What follows is the product's to do."""

import base64
import errno
import json
import os
import re
import signal
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta

from chaos.churn import NAMESPACE
from chaos.world import World
from harness import network, pki, tools, wait
from harness.agent import Agent
from harness.haproxy import Processes, has_unread_input
from harness.process import Process

type Fault = Callable[[World], None]
FAULTS: list[Fault] = []

_BRIEF_LIFE = timedelta(seconds=3)


def fault(function: Fault) -> Fault:
    FAULTS.append(function)
    return function


@contextmanager
def _paused(*pids: int) -> Iterator[None]:
    try:
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)


@contextmanager
def _dropping(*matches: str) -> Iterator[None]:
    """Packets vanish on arrival, so that no sender learns of it."""
    rules = "".join(f"{match} drop; " for match in matches)
    tools.output("nft", f"table inet chaos {{ chain lost {{ type filter hook input priority 0; {rules}}}; }}")
    try:
        yield
    finally:
        tools.output("nft", "delete table inet chaos")


def _last(world: World, longest: float) -> None:
    """For a fault whose length matters, or during which nothing can be written."""
    time.sleep(world.dice.uniform(0.2, longest))


def _restart_controller(world: World, by: signal.Signals) -> None:
    controller = world.some_controller()
    status = controller.process.stop(by)
    assert status == (0 if by == signal.SIGTERM else -by), f"{controller.name} ended with {status}"
    world.carry_on()
    controller.start(world.fleet.config.reference)


def _wait_for_the_api(world: World) -> None:
    wait.until(lambda: world.cluster.api.request("GET", "/readyz"), what="the API server", timeout=120)
    world.carry_on()


def _running(process: Process | None) -> Process:
    assert process
    return process


def _pause_control_plane(world: World, part: Process | None) -> None:
    with _paused(_running(part).pid):
        _last(world, 5)
    _wait_for_the_api(world)


@fault
def kill_controller(world: World) -> None:
    _restart_controller(world, signal.SIGKILL)


@fault
def restart_controller(world: World) -> None:
    _restart_controller(world, signal.SIGTERM)


@fault
def kill_all_controllers(world: World) -> None:
    for controller in world.fleet.controllers:
        controller.process.stop(signal.SIGKILL)
    world.carry_on()
    for controller in world.fleet.controllers:
        controller.launch(world.fleet.config.reference)


@fault
def pause_controller(world: World) -> None:
    """Sometimes for longer than its lease."""
    with world.some_controller().paused():
        _last(world, 6)
    world.carry_on()


@fault
def kill_agent(world: World) -> None:
    pod = world.some_pod()
    pod.process.stop(signal.SIGKILL)
    world.carry_on()
    pod.launch()


@fault
def kill_agent_in_mid_apply(world: World) -> None:
    """Its commands wait in the socket of a paused worker, which runs them when the agent is gone."""
    pod = world.some_pod()
    with _worker_paused(pod) as worker:
        wait.until(lambda: has_unread_input(worker), what="the agent's next command", timeout=5)
        pod.process.stop(signal.SIGKILL)
    world.carry_on()
    pod.launch()


@fault
def restart_pod(world: World) -> None:
    with world.traffic.sparing(pod := world.some_pod()):
        assert pod.process.stop() == 0
        world.carry_on()
        pod.launch()


@fault
def pause_agent(world: World) -> None:
    with world.some_pod().paused():
        _last(world, 5)


def _settled_worker(pod: Agent) -> int:
    return wait.until(lambda: pod.haproxy.processes().workers, lambda found: len(found) == 1, what="one worker")[0]


@contextmanager
def _worker_paused(pod: Agent) -> Iterator[int]:
    """Not within a reload: HAProxy then gives up on the old listeners, and on the connections in their queues."""
    with ExitStack() as stack:
        with pod.paused():
            stack.enter_context(_paused(worker := _settled_worker(pod)))
        yield worker


def _end_haproxy(world: World, victims: Callable[[Processes], list[int]]) -> None:
    def is_replaced() -> bool:
        """A reload may retire the worker just before its end, and the master then lives on."""
        found = pod.haproxy.processes()
        for pid in victims(found) if found.master == master else []:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        return found.master != master

    with world.traffic.sparing(pod := world.some_pod()):
        master = pod.haproxy.processes().master
        wait.until(is_replaced, what="a new HAProxy")
    world.carry_on()


@fault
def kill_haproxy_worker(world: World) -> None:
    _end_haproxy(world, lambda found: found.workers)


@fault
def kill_haproxy(world: World) -> None:
    _end_haproxy(world, lambda found: [found.master, *found.workers, *found.old_workers])


@fault
def pause_haproxy_worker(world: World) -> None:
    with _worker_paused(world.some_pod()):
        _last(world, 5)


@fault
def reload_haproxy_unasked(world: World) -> None:
    """It then runs the files, which may lag behind."""
    os.kill(world.some_pod().haproxy.processes().master, signal.SIGUSR2)
    world.carry_on()


@fault
def edit_haproxy_state(world: World) -> None:
    """The stray entry stays whatever the churn does. The other edit may find its target gone."""
    pod, site = world.some_pod(), world.dice.choice([site for site in world.churn.sites if not site.guarded])
    backend = f"{NAMESPACE}_{site.name}_80"
    edit = world.dice.choice(
        (
            f"del map maps/routes.map {site.host}/",
            f"set server {backend}/{site.pod}:8080 state maint",
            f"set server {backend}/{site.pod}:8080 addr {network.new_pod()}",
            f"add server {backend}/stray {network.new_pod()}:8080; @1 enable server {backend}/stray",
        )
    )
    commands = f"@1 {edit}; @1 add map maps/routes.map stray.test/ {backend}; @1 show map maps/routes.map"
    wait.until(lambda: "stray.test/" in pod.haproxy.command(commands), what="the edit")
    world.carry_on()


@fault
def kill_api_server(world: World) -> None:
    world.cluster.stop_api_server()
    world.cluster.start_api_server()
    world.carry_on()


@fault
def pause_api_server(world: World) -> None:
    _pause_control_plane(world, world.cluster.api_server)


@fault
def restart_etcd(world: World) -> None:
    _running(world.cluster.etcd).stop(world.dice.choice((signal.SIGKILL, signal.SIGTERM)))
    world.cluster.start_etcd()
    _wait_for_the_api(world)


@fault
def pause_etcd(world: World) -> None:
    _pause_control_plane(world, world.cluster.etcd)


@fault
def compact_etcd(world: World) -> None:
    """Behind a paused controller. The API server then starts afresh, so that it has no history either."""

    def call(method: str, **body: object) -> dict[str, dict[str, str]]:
        with urllib.request.urlopen(f"{world.cluster.etcd_url}/v3/kv/{method}", json.dumps(body).encode()) as reply:
            return dict(json.load(reply))

    with world.some_controller().paused():
        world.carry_on()
        revision = call("range", key=base64.b64encode(b"/").decode())["header"]["revision"]
        call("compaction", revision=revision, physical=True)
        kill_api_server(world)


@fault
def black_hole_watches(world: World) -> None:
    """Its present connections to the API server stay dead until it has given them all up."""

    def ports() -> set[str]:
        listing = tools.output("ss", "-Htnp", "state", "established", "dport", str(world.cluster.port))
        return set(re.findall(rf"^\d+ +\d+ +\S+:(\d+) .*pid={pid},", listing, re.MULTILINE))

    pid = world.some_controller().process.pid
    dead = ports()
    listed, server = f"{{ {', '.join(dead)} }}", world.cluster.port
    with _dropping(f"tcp sport {listed} tcp dport {server}", f"tcp dport {listed} tcp sport {server}"):
        wait.until(lambda: not ports() & dead, what="it to notice", timeout=40)


@fault
def cut_agent_off(world: World) -> None:
    """Sometimes for longer than a connection may be silent."""
    pod = world.some_pod()
    with _dropping(f"ip daddr {pod.address} tcp dport {pod.port}", f"ip saddr {pod.address} tcp sport {pod.port}"):
        _last(world, 13)


@fault
def fill_agents_disk(world: World) -> None:
    pod = world.some_pod()
    complaints = pod.process.log().count(os.strerror(errno.ENOSPC))
    with (pod.folder / "filler").open("wb", buffering=0) as filler:

        def is_felt() -> bool:
            try:
                while filler.write(bytes(65536)):
                    pass
            except OSError as error:
                assert error.errno == errno.ENOSPC  # noqa: PT017
            return pod.process.log().count(os.strerror(errno.ENOSPC)) > complaints

        wait.until(is_felt, what="a failed write")
        world.carry_on()
    (pod.folder / "filler").unlink()


@fault
def expire_token(world: World) -> None:
    controller = world.some_controller()
    world.tokens.expire(controller)
    world.carry_on()
    world.tokens.renew(controller)


def _outlive(world: World, identity: pki.Identity) -> None:
    wait.until(lambda: datetime.now(UTC) > identity.certificate.not_valid_after_utc, what="its end")
    world.carry_on()


@fault
def expire_agents_certificate(world: World) -> None:
    pod, authority = world.some_pod(), world.fleet.authority
    pod.mount(pki.credentials(brief := pki.agent(authority, _BRIEF_LIFE), authority))
    _outlive(world, brief)
    restart_controller(world)  # So that it has to shake hands.
    pod.mount(pki.credentials(pki.agent(authority), authority))


@fault
def expire_controllers_certificate(world: World) -> None:
    authority = world.fleet.authority
    world.fleet.write_credentials(pki.credentials(brief := pki.controller(authority, _BRIEF_LIFE), authority))
    _outlive(world, brief)
    kill_agent(world)  # Likewise.
    world.fleet.write_credentials(pki.credentials(pki.controller(authority), authority))


CAUSES_OF_DRIFT = (edit_haproxy_state, reload_haproxy_unasked)
