"""Changes under load: what they may cost in reloads, and that they cost no request."""

import os
import signal
import time
from contextlib import ExitStack

import pytest

from harness import manifests, network, pki, wait
from harness.client import UnfinishedRequest
from harness.haproxy import has_unread_input
from harness.load import Load
from harness.manifests import path, rule

MOST_OLD_WORKERS = 16


def alive(websocket):
    websocket.send("ping")
    return websocket.recv(10) == "ping"


@pytest.fixture
def force_reload(tactile, spec, tenant):
    """Starts Tactile on the tenant's site. Each call then changes the `global` section, which takes a reload."""
    snippet = f"""\
{{% for change in resources.changes.fetch("{tenant.name}") %}}
  setenv {{{{ change.metadata.name }}}} 1
{{% endfor %}}
"""
    additions = {
        "watchedResources": {"changes": {"apiVersion": "v1", "resources": "configmaps"}},
        "templateSnippets": {"global-directives-changes": {"template": snippet}},
    }
    tenant.site()
    tactile.start(spec() | additions)

    def reload():
        before = tactile.haproxy.processes()
        tenant.apply(manifests.manifest("v1", "ConfigMap", tenant.name, f"change{before.reloads}"))
        wait.until(tactile.haproxy.processes, lambda now: now.workers not in ([], before.workers), what="a new worker")

    return reload


def rotate(tactile, tenant, secret, host):
    identity = pki.server(host)
    tenant.secret(secret, identity)
    tactile.proxy.wait_for_certificate(host, identity.certificate)


def test_routes_endpoints_and_certificates_change_under_load(tactile, spec, series, tenant):
    proxy = tactile.proxy
    tenant.secret("web", pki.server(tenant.host))
    pods = {tenant.site(secret="web")}
    tactile.start(spec())
    reloads, fallback = tactile.haproxy.reloads, proxy.certificate(None)

    with (
        proxy.websocket(tenant.host) as websocket,
        Load(proxy, tenant.host, lambda reply: reply.outcome in pods) as load,
    ):
        for name in ("passing1", "passing2", "passing3"):
            host = f"{name}.{tenant.host}"
            pod = tenant.site(name, host, secret=name)
            proxy.wait_for({host: pod})
            rotate(tactile, tenant, name, host)

            # The route under load moves to the new Service and back, and meanwhile gets new pods and a new certificate.
            replacement = network.new_pod()
            pods |= {pod, replacement}
            tenant.ingress("web", rule(tenant.host, path("/", name)), tls={"web": [tenant.host]})
            proxy.wait_for({tenant.host: pod})
            load.advance()
            tenant.endpoints(name, replacement)
            proxy.wait_for({tenant.host: replacement})
            rotate(tactile, tenant, "web", tenant.host)
            load.advance()
            tenant.expose(secret="web")
            wait.until(lambda: proxy.get(tenant.host).outcome, replacement.__ne__, what="the route to move back")

            for kind, suffix in (("Ingress", ""), ("Secret", ""), ("Service", ""), ("EndpointSlice", "-1")):
                tenant.delete(kind, name + suffix)
            proxy.wait_for({host: 404})
            proxy.wait_for_certificate(host, fallback)

        if series == "3.4":
            wait.until(lambda: "passing" not in tactile.haproxy.command("@1 show backend"), what="the backends to go")
            assert tactile.haproxy.reloads == reloads
        assert alive(websocket)
    assert load.failures == []


def test_changes_within_running_backends_need_no_reload_on_any_series(tactile, tenant):
    proxy, host = tactile.proxy, f"new.{tenant.host}"
    tenant.site()
    tactile.start()
    before = tactile.haproxy.processes()

    with Load(proxy, tenant.host) as load:
        for _ in range(10):
            pod = network.new_pod()
            tenant.endpoints("web", pod)
            proxy.wait_for({tenant.host: pod})
            load.advance(2)
        tenant.ingress("new", rule(host, path("/", "web")), tls={"new": [host]})
        proxy.wait_for({host: pod})
        rotate(tactile, tenant, "new", host)
        rotate(tactile, tenant, "new", host)
        tenant.delete("Ingress", "new")
        proxy.wait_for({host: 404})
    assert load.failures == []
    assert tactile.haproxy.processes() == before


def test_a_burst_of_new_ingresses_is_paced(tactile, series, tenant):
    tenant.site()
    apps = {f"burst{number}": tenant.app(f"burst{number}") for number in range(200)}
    tactile.start()
    reloads = tactile.haproxy.reloads

    with Load(tactile.proxy, tenant.host) as load:
        # Spread over the 5 s, as writing them all at once would be the easy case.
        start = time.monotonic()
        for number, name in enumerate(apps):
            time.sleep(max(0, start + 4.5 * number / len(apps) - time.monotonic()))
            tenant.expose(name, f"{name}.{tenant.host}")
        assert time.monotonic() - start < 5, "the API server is too slow for this test"
        tactile.proxy.wait_for({f"{name}.{tenant.host}": apps[name]})
        tactile.proxy.wait_for({f"{name}.{tenant.host}": pod for name, pod in apps.items()})
    assert load.failures == []
    assert tactile.haproxy.reloads - reloads <= {"3.0": 6, "3.4": 0}[series]


def test_reloads_drop_no_request(tactile, tenant, force_reload):
    proxy = tactile.proxy
    request = UnfinishedRequest(proxy, tenant.host)
    with proxy.websocket(tenant.host) as websocket, Load(proxy, tenant.host) as load:
        for _ in range(6):
            force_reload()
            load.advance()
        assert alive(websocket)
    assert request.finish()
    assert load.failures == []
    wait.equal(lambda: tactile.haproxy.processes().old_workers, [])


def test_a_reload_waits_for_a_stalled_worker(tactile, spec, tenant):
    site = "{% for each in resources.ingresses.fetch(team) %}  http-request set-var(txn.seen) int(1)\n{% endfor %}"
    tactile.start(spec(team=tenant.name) | {"templateSnippets": {"frontend-directives-test": {"template": site}}})
    (worker,), pod = tactile.haproxy.processes().workers, tenant.app()
    os.kill(worker, signal.SIGSTOP)
    try:
        tenant.expose()
        wait.until(lambda: has_unread_input(worker), what="a question to the worker")
        assert "Reloading HAProxy" not in tactile.process.log()
    finally:
        os.kill(worker, signal.SIGCONT)
    tactile.proxy.wait_for({tenant.host: pod})
    assert tactile.haproxy.reloads == 1


def test_old_workers_do_not_pile_up(tactile, tenant, force_reload):
    with ExitStack() as stack:
        # Each WebSocket keeps one worker. Reloading by hand spares the test the pacing.
        for _ in range(MOST_OLD_WORKERS + 2):
            stack.enter_context(tactile.proxy.websocket(tenant.host))
            # The agent answers with reloads of its own, and the master drops its clients during each.
            wait.until(lambda: "Success=1" in tactile.haproxy.command("reload"), what="a reload")
        newest = stack.enter_context(tactile.proxy.websocket(tenant.host))
        force_reload()
        # An idle worker from one of the agent's own reloads counts too, and then ends by itself.
        left = range(MOST_OLD_WORKERS - 3, MOST_OLD_WORKERS + 1)
        wait.until(lambda: len(tactile.haproxy.processes().old_workers), left.__contains__, what=f"{left} old workers")
        tactile.wait_for_log('"level":"warn"', "worker")
        assert alive(newest)


def test_writes_that_change_no_output_cause_no_reload(tactile, tenant, settle):
    pod = tenant.site()
    tactile.start()
    before = tactile.haproxy.processes()

    ingress = manifests.ingress(tenant.name, "web", rule(tenant.host, path("/", "web")))
    for obj in (ingress, manifests.service(tenant.name, "web"), manifests.endpoint_slice(tenant.name, "web", [pod])):
        tenant.apply(manifests.annotated(obj, {"example.test/touched": "yes"}))
    tenant.app("unused")
    tenant.secret("unused", pki.server(tenant.host))
    tenant.ingress("foreign", rule("foreign.test", path("/", "unused")), class_name="other")
    settle(tactile.proxy)
    assert tactile.haproxy.processes() == before


def test_the_files_after_many_changes_equal_those_of_a_cold_start(tactile, new_tactile, spec, tenant):
    def stop_and_read(instance):
        assert instance.process.stop() == 0
        instance.haproxy.stop()
        files = [instance.folder / "haproxy.cfg", *(instance.folder / "maps").iterdir()]
        return {file.name: file.read_text() for file in files}

    tactile.start(spec())
    for name in ("m", "z", "a"):
        host = f"{name}.{tenant.host}"
        tactile.proxy.wait_for({host: tenant.site(name, host, secret=name)})
        rotate(tactile, tenant, name, host)
    pod = network.new_pod()
    tenant.endpoints("z", pod)
    tenant.delete("Ingress", "m")
    tactile.proxy.wait_for({f"z.{tenant.host}": pod, f"m.{tenant.host}": 404})
    incremental = stop_and_read(tactile)
    assert pod in incremental["haproxy.cfg"]

    cold = new_tactile(proxy=tactile.proxy)
    cold.start(spec())
    assert stop_and_read(cold) == incremental
