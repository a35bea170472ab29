"""Reaching the API server, and losing it."""

import json
import shutil
import signal

import pytest

from harness import manifests, network, pki, wait
from harness.api import collection_path
from harness.load import Load


def certificate_data(cluster, folder):
    return {
        "client-certificate-data": manifests.encode(cluster.admin.certificate_pem),
        "client-key-data": manifests.encode(cluster.admin.key_pem),
    }


def certificate_files(cluster, folder):
    certificate, key = cluster.admin.write(folder / "user")
    return {"client-certificate": certificate.name, "client-key": key.name}  # Relative to the kubeconfig.


def token(cluster, folder):
    return {"token": cluster.token}


def token_file(cluster, folder):
    (folder / "token").write_text(f"{cluster.token}\n")
    return {"tokenFile": str(folder / "token")}


def exec_plugin(cluster, folder):
    version = "client.authentication.k8s.io/v1"
    credential = {"apiVersion": version, "kind": "ExecCredential", "status": {"token": cluster.token}}
    plugin = {
        "apiVersion": version,
        "command": "printenv",
        "args": ["CREDENTIAL"],
        "env": [{"name": "CREDENTIAL", "value": json.dumps(credential)}],
        "interactiveMode": "Never",
    }
    return {"exec": plugin}


@pytest.mark.parametrize("user", [certificate_data, certificate_files, token, token_file, exec_plugin])
def test_each_kind_of_credential_lists_and_watches(lab, tactile, settle, user):
    cluster = lab.cluster
    tactile.kubeconfig = cluster.write_kubeconfig(tactile.scratch / "kubeconfig", user(cluster, tactile.scratch))
    tactile.start()
    settle(tactile.proxy)
    assert cluster.token not in tactile.process.log()


def test_a_refused_token_is_reported_but_not_shown(lab, tactile):
    tactile.kubeconfig = lab.cluster.write_kubeconfig(tactile.scratch / "kubeconfig", {"token": "not-the-token"})
    tactile.launch()
    tactile.wait_for_log("Unauthorized")
    wait.equal(lambda: tactile.probe("/readyz"), 503)
    assert "not-the-token" not in tactile.process.log()


def test_traffic_outlasts_the_api_server_and_changes_flow_again(lab, tactile, tenant):
    tenant.site()
    tactile.start()
    before = tactile.haproxy.processes()

    with Load(tactile.proxy, tenant.host) as load:
        lab.cluster.stop_api_server()
        try:
            load.advance(20)
            assert tactile.probe("/healthz") == 200
        finally:
            lab.cluster.start_api_server()
        pod = network.new_pod()
        tenant.endpoints("web", pod)
        tactile.proxy.wait_for({tenant.host: pod}, timeout=60)
    assert load.failures == []
    assert tactile.haproxy.processes() == before


def test_what_changed_behind_an_expired_watch_is_found_by_listing_again(lab, api, tactile, spec, tenant):
    def restart_api_server():
        lab.cluster.stop_api_server()
        lab.cluster.start_api_server()

    gone, new = f"gone.{tenant.host}", f"new.{tenant.host}"
    tenant.site()
    tenant.site("gone", gone)
    tactile.start(spec())

    tactile.process.send(signal.SIGSTOP)
    try:
        restart_api_server()  # Cuts the watches, so that they hear nothing of what follows.
        tenant.delete("Ingress", "gone")
        missed = tenant.expose("new", new)["metadata"]["resourceVersion"]
        moved = network.new_pod()
        tenant.endpoints("web", moved)
        added = tenant.app("new")
        restart_api_server()  # Empties the server's history of changes.
    finally:
        tactile.process.send(signal.SIGCONT)

    ingresses = collection_path("networking.k8s.io/v1", "Ingress")
    event = json.loads(api.request("GET", f"{ingresses}?watch=1&resourceVersion={missed}&timeoutSeconds=2"))
    assert event["object"]["code"] == 410
    tactile.proxy.wait_for({tenant.host: moved, gone: 404, new: added}, timeout=60)


def test_listing_again_with_nothing_changed_causes_no_reload(lab, tactile, spec, tenant):
    tenant.secret("web", pki.server(tenant.host))
    tenant.site(secret="web")
    tactile.start(spec())
    before = tactile.haproxy.processes()
    lab.cluster.stop_api_server()
    tactile.wait_for_log("cannot list ingresses")
    lab.cluster.start_api_server()
    tactile.proxy.wait_for({tenant.host: tenant.move()}, timeout=60)
    assert tactile.haproxy.processes() == before


def test_the_staleness_of_a_watch_grows_while_the_api_server_is_gone(lab, local, spec, tenant):
    def staleness():
        return local.metrics()['tactile_watch_staleness_seconds{resource="endpointslices"}']

    tenant.site()
    local.start(spec())
    lab.cluster.stop_api_server()
    try:
        wait.until(staleness, lambda seconds: seconds > 2, what="a stale watch")
    finally:
        lab.cluster.start_api_server()
    local.proxy.wait_for({tenant.host: tenant.move()}, timeout=60)
    assert staleness() < 2


def test_changes_flow_after_etcd_is_restored_from_a_backup(lab, local, spec, tenant, tmp_path):
    def while_stopped(source, target):
        lab.cluster.stop()
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(source, target)
        lab.cluster.start()

    backed_up, data = tenant.site(), lab.cluster.folder / "etcd"
    while_stopped(data, tmp_path / "backup")
    local.start(spec())
    for _ in range(200):
        latest = tenant.move()
    local.proxy.wait_for({tenant.host: latest})
    while_stopped(tmp_path / "backup", data)
    local.proxy.wait_for({tenant.host: backed_up}, timeout=40)
    local.proxy.wait_for({tenant.host: tenant.move()})
