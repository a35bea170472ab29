"""The life of the process."""

import signal

import pytest

from harness import manifests, network, pki, wait
from harness.client import UnfinishedRequest
from harness.load import Load


def test_once_ready_it_serves_everything(tactile, tenant):
    routes = {f"site{n}.{tenant.host}": tenant.site(f"site{n}", f"site{n}.{tenant.host}") for n in range(20)}
    tactile.start()
    tactile.proxy.wait_for(routes | {"unknown.test": 404}, timeout=0)
    assert tactile.probe("/healthz") == 200


def test_bad_objects_do_not_stop_a_cold_start(tactile, spec, tenant, neighbour):
    key = pki.server("stranger.test").key_pem
    tenant.apply(manifests.tls_secret(tenant.name, "mismatched", pki.server(tenant.host).certificate_pem, key))
    tenant.apply(manifests.external_service(tenant.name, "outside", "nowhere.test"))
    tenant.ingress("outside", manifests.rule("outside.test", manifests.path("/", "outside", port="http")))
    identity = pki.server(neighbour.host)
    neighbour.secret("web", identity)
    routes = {tenant.host: tenant.site(secret="mismatched"), neighbour.host: neighbour.site(secret="web")}

    tactile.start(spec())
    tactile.proxy.wait_for(routes | {"outside.test": 503}, timeout=0)
    assert tactile.proxy.certificate(neighbour.host) == identity.certificate
    tenant.wait_for_warning("Ingress", "web", "mismatched")
    assert key.splitlines()[1] not in tactile.process.log()


def test_sigterm_lets_requests_finish_and_leaves_nothing_running(tactile, tenant):
    def refuses_connections():
        try:
            tactile.proxy.connect().close()
        except ConnectionRefusedError:
            return True
        return False

    tenant.site()
    tactile.start()
    request = UnfinishedRequest(tactile.proxy, tenant.host)
    tactile.process.send(signal.SIGTERM)
    wait.until(refuses_connections, what="HAProxy to stop listening")
    assert request.finish()
    assert tactile.process.wait() == 0
    assert not tactile.haproxy.running


def test_sigterm_ends_a_start_that_waits_for_its_index(tactile):
    tactile.launch({"watchedResources": {"absent": {"apiVersion": "absent.test/v1", "resources": "absents"}}})
    tactile.process.wait_until(lambda: tactile.probe("/healthz") == 200, "it is alive")
    assert tactile.process.stop() == 0


def test_a_restart_keeps_the_fallback_certificate(tactile):
    tactile.start()
    fallback = tactile.proxy.certificate(None)
    assert tactile.process.stop() == 0
    tactile.start()
    assert tactile.proxy.certificate(None) == fallback


def test_haproxy_serves_through_a_crash_and_is_adopted_without_a_reload(tactile, tenant):
    tenant.site()
    tactile.start()
    before = tactile.haproxy.processes()
    with Load(tactile.proxy, tenant.host) as load:
        tactile.process.stop(signal.SIGKILL)
        pod = network.new_pod()
        tenant.endpoints("web", pod)
        load.advance()
        tactile.start()
        tactile.proxy.wait_for({tenant.host: pod})
    assert load.failures == []
    assert tactile.haproxy.processes() == before


def test_a_crashed_haproxy_comes_back_with_the_changes_made_at_run_time(tactile, tenant):
    tenant.site()
    tactile.start()
    pod = network.new_pod()
    tenant.endpoints("web", pod)
    tactile.proxy.wait_for({tenant.host: pod})

    crashed = tactile.haproxy.kill()
    wait.until(lambda: tactile.haproxy.processes().master != crashed, what="a new HAProxy")
    tactile.proxy.wait_for({tenant.host: pod})
    tactile.wait_ready()


def test_a_slow_index_is_named_and_nothing_is_deployed_until_it_syncs(stalled, api, tenant):
    tactile, definition = stalled
    pod = tenant.site()
    tactile.wait_for_log('"level":"error"', "latecomers", "(?i)sync", timeout=45)
    assert (tactile.probe("/healthz"), tactile.probe("/readyz")) == (200, 503)
    with pytest.raises(ConnectionRefusedError):
        tactile.proxy.connect()

    api.create(definition)
    tactile.wait_ready()
    tactile.proxy.wait_for({tenant.host: pod}, timeout=0)
