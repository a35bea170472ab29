"""Two controllers and three pods: every pod gets every change, whatever the others do."""

import os
import signal
import time
from pathlib import Path
from statistics import median

import pytest

from fleet_checks import directive, flawless_traffic, publish, stamp, time_a_move, wait_for_address, wait_for_stamp
from harness import network, pki, tools, wait
from harness.client import UnfinishedRequest
from harness.haproxy import has_unread_input


def wait_for_equal_files(pods):
    def differing():
        first, *others = (pod.files() for pod in pods)
        return {name for other in others for name in first.keys() | other.keys() if first.get(name) != other.get(name)}

    wait.equal(differing, set())


def test_routes_endpoints_and_certificates_reach_every_pod(fleet, tenant, measured):
    def rotate():
        identity = pki.server(host)
        start = time.perf_counter()
        tenant.secret("new", identity)
        for pod in fleet.pods:
            pod.proxy.wait_for_certificate(host, identity.certificate)
        return time.perf_counter() - start

    host = f"new.{tenant.host}"
    tenant.site()
    fleet.start()
    before = [each.reloads for each in fleet.processes()]
    measured("an endpoint change on three pods, median", median(time_a_move(tenant, fleet.pods) for _ in range(9)))

    with flawless_traffic(fleet.pods, tenant.host):
        fleet.wait_for({host: tenant.site("new", host, secret="new")})
        time_a_move(tenant, fleet.pods)
        rotate()
    measured("a certificate rotation on three pods, median", median(rotate() for _ in range(9)))
    # Each pod does the best that its own HAProxy can with the new backend.
    reloads = [now.reloads - then for now, then in zip(fleet.processes(), before, strict=True)]
    assert reloads == [{"3.0": 1, "3.4": 0}[pod.series] for pod in fleet.pods]

    fallback = fleet.pods[0].proxy.certificate(None)
    tenant.delete("Ingress", "new")
    fleet.wait_for({host: 404})
    for pod in fleet.pods:
        pod.proxy.wait_for_certificate(host, fallback)
    wait_for_equal_files(fleet.pods)


def test_a_file_arrives_with_the_line_that_needs_it_and_goes_when_unused(fleet, tenant):
    def motto(text):
        line = 'http-request return content-type text/plain file {{ path("file", "motto.txt") }} if { path /motto }'
        return directive(line) | {"files": {"motto.txt": {"template": text}}}

    def mottos():
        return {pod.proxy.get("any.test", "/motto").body for pod in fleet.pods}

    tenant.site()
    fleet.start()
    before = fleet.processes()
    with flawless_traffic(fleet.pods, tenant.host):
        for text in ("first", "second"):
            fleet.configure(motto(text))
            wait.equal(mottos, {text.encode()})
        assert all("files/motto.txt" in pod.files() for pod in fleet.pods)
        fleet.configure()
        wait.until(lambda: b"second" not in mottos(), what="the line to go")
    wait.until(lambda: not any("files/motto.txt" in pod.files() for pod in fleet.pods), what="the file to go")
    # A reload that came before its file would have failed, and failed ones count too.
    assert [each.reloads for each in fleet.processes()] == [each.reloads + 3 for each in before]


def test_a_new_pod_is_ready_only_once_it_serves_everything(fleet, tenant, measured):
    routes = {f"site{n}.{tenant.host}": tenant.site(f"site{n}", f"site{n}.{tenant.host}") for n in range(20)}
    identity = pki.server(tenant.host)
    tenant.secret("web", identity)
    tenant.site(secret="web")
    fleet.start()

    new = fleet.new_pod()
    new.launch()
    new.wait_healthy()
    fleet.register(new, {"app": "other"})
    routes[tenant.host] = tenant.move()
    fleet.wait_for(routes)
    assert new.probe("/readyz") == 503
    with pytest.raises(ConnectionRefusedError):
        new.proxy.connect()

    before = fleet.processes()
    start = time.perf_counter()
    fleet.register(new)
    new.wait_ready()
    measured("from a new Pod to its readiness", time.perf_counter() - start)
    new.proxy.wait_for(routes, timeout=0)
    assert new.proxy.certificate(tenant.host) == identity.certificate
    time_a_move(tenant, [new, *fleet.pods])
    assert fleet.processes() == before


def test_a_pod_whose_agent_starts_late_is_tried_again(fleet, tenant):
    tenant.site()
    fleet.start()
    late = fleet.new_pod()
    fleet.register(late)
    route = {tenant.host: tenant.move()}
    fleet.wait_for(route)
    late.launch()
    late.wait_ready()
    late.proxy.wait_for(route, timeout=0)


def test_a_removed_pod_serves_on_and_gets_no_more_changes(fleet, tenant):
    route = {tenant.host: tenant.site()}
    fleet.start()
    removed = fleet.pods.pop()
    fleet.home.delete("Pod", removed.name)
    # One watch brings both, so once the new pod is served the removal has been seen.
    new = fleet.new_pod()
    new.launch()
    fleet.register(new)
    new.wait_ready()

    for _ in range(3):
        time_a_move(tenant, [new, *fleet.pods])
    removed.proxy.wait_for(route, timeout=0)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name)
def test_a_restarted_agent_catches_up(fleet, tenant, number):
    route = {tenant.host: tenant.site()}
    fleet.start()
    *restarted, other = fleet.pods
    before = fleet.processes()
    for pod in restarted:
        pod.process.stop(number)
    if number == signal.SIGKILL:
        fleet.wait_for(route, timeout=0)

    route = {tenant.host: tenant.move()}
    other.proxy.wait_for(route)
    for pod in restarted:
        pod.launch()
    for pod in restarted:
        pod.wait_ready()
        pod.proxy.wait_for(route, timeout=0)
    if number == signal.SIGKILL:
        assert fleet.processes() == before


def test_a_restarted_haproxy_comes_back_with_the_changes_made_at_run_time(fleet, tenant):
    tenant.site()
    fleet.start()
    route = {tenant.host: tenant.move()}
    fleet.wait_for(route)

    crashed = {pod.haproxy.kill() for pod in fleet.pods}
    wait.until(lambda: crashed.isdisjoint(each.master for each in fleet.processes()), what="new HAProxy processes")
    fleet.wait_ready()
    fleet.wait_for(route, timeout=0)
    time_a_move(tenant, fleet.pods)


def test_a_pod_is_unready_while_it_restarts_an_haproxy_that_died_under_a_command(new_fleet, tenant, tmp_path):
    fleet = new_fleet(series=["3.4"], replicas=1)
    (pod,), gate, held = fleet.pods, tmp_path / "gate", tmp_path / "held"
    slow = tmp_path / "haproxy"
    slow.write_text(
        f'#!/bin/sh\nwhile [ -e {gate} ]; do touch {held}; sleep 0.01; done\nexec {tools.haproxy("3.4")} "$@"\n'
    )
    slow.chmod(0o755)
    pod.options["--haproxy"] = slow
    tenant.site()
    fleet.start()

    gate.touch()
    haproxy = pod.haproxy.processes()
    os.kill(haproxy.workers[0], signal.SIGSTOP)
    route = {tenant.host: tenant.move()}
    wait.until(lambda: has_unread_input(haproxy.workers[0]), what="the command")
    for pid in (haproxy.master, *haproxy.workers):
        os.kill(pid, signal.SIGKILL)
    try:
        wait.until(held.exists, what="the restart")
        assert pod.probe("/readyz") == 503
    finally:
        gate.unlink()
    pod.wait_ready()
    fleet.wait_for(route, timeout=0)


def test_a_frozen_pod_delays_no_other_and_catches_up(fleet, api, tenant, measured):
    # More than the socket buffers hold, so that sending to the frozen pod has to wait.
    ballast = {"files": {f"ballast{n}": {"template": f'{{{{ "{n}" * 1000000 }}}}'} for n in range(16)}}
    host = f"new.{tenant.host}"
    tenant.site()
    fleet.start()
    frozen, *others = fleet.pods

    with frozen.frozen():
        fleet.configure(stamp("meanwhile"), publish("192.0.2.1"), ballast)
        wait_for_stamp(others, "meanwhile")
        delays = [time_a_move(tenant, others) for _ in range(9)]
        measured("an endpoint change beside a frozen pod, median", median(delays))
        assert measured("an endpoint change beside a frozen pod, longest", max(delays)) < 1
        routes = {tenant.host: tenant.move(), host: tenant.app("new")}
        wait_for_address(api, tenant.expose("new", host), "192.0.2.1")
        for pod in others:
            pod.proxy.wait_for(routes)

    start = time.perf_counter()
    frozen.proxy.wait_for(routes)
    measured("from thawing a pod to its catching up", time.perf_counter() - start)
    wait_for_stamp([frozen], "meanwhile", timeout=0)
    wait_for_equal_files(fleet.pods)


def test_drift_is_repaired(fleet, tenant, measured):
    def break_server(pod):
        pod.haproxy.command(f"@1 set server {backend}/{server} addr {network.new_pod()}")

    def disable_server(pod):
        pod.haproxy.command(f"@1 set server {backend}/{server} state maint")

    def clear_routes(pod):
        pod.haproxy.command("@1 clear map maps/routes.map")

    route = {tenant.host: tenant.site()}
    for pod in fleet.pods:
        pod.options["--drift-interval"] = "1s"
    fleet.start()
    states = fleet.pods[0].haproxy.command("@1 show servers state").splitlines()
    (fields,) = (line.split() for line in states if f" {route[tenant.host]} " in line)
    backend, server = fields[1], fields[3]

    for pod, spoil in zip(fleet.pods, (clear_routes, break_server, disable_server), strict=True):
        with pod.paused():  # Or it might repair the damage before that is seen.
            spoil(pod)
            assert pod.proxy.get(tenant.host).outcome != route[tenant.host]
    start = time.perf_counter()
    fleet.wait_for(route)
    measured("from drift to its repair, checking every second", time.perf_counter() - start)
    time_a_move(tenant, fleet.pods)


def test_a_respawned_agent_takes_over_its_haproxy(new_fleet, tenant):
    def agents():
        children = Path(f"/proc/{pod.process.pid}/task/{pod.process.pid}/children").read_text().split()
        return [int(pid) for pid in children if int(pid) != before.master]

    fleet = new_fleet(replicas=1, series=["3.4"])
    (pod,) = fleet.pods
    pod.options |= {"--respawn": None, "--stop-timeout": "30s"}
    tenant.site()
    fleet.start()
    before = pod.haproxy.processes()
    with flawless_traffic(fleet.pods, tenant.host):
        for _ in range(2):
            (agent,) = agents()
            os.kill(agent, signal.SIGKILL)
            time_a_move(tenant, fleet.pods)
            assert agents() != [agent]
    assert pod.haproxy.processes().master == before.master

    request = UnfinishedRequest(pod.proxy, tenant.host)
    pod.process.send(signal.SIGTERM)
    pod.wait_for_log("stopping")
    assert request.finish()
    assert pod.process.wait() == 0
    assert not Path(f"/proc/{before.master}").exists()


def test_respawning_does_not_hide_a_start_that_fails(new_fleet):
    pod = new_fleet(replicas=0, series=["3.4"]).pods[0]
    pod.options |= {"--respawn": None, "--stop-timeout": "soon"}
    pod.launch()
    assert pod.process.wait() == 1
    assert "--stop-timeout: 'soon'" in pod.process.log()
