"""The chart's alerts and dashboard, on a real Prometheus."""

import json
from datetime import timedelta

import pytest

from breakage import BREAKABLE, FAULTS, site
from fleet_checks import directive, stamp, time_a_move, wait_for_stamp
from harness import manifests, network, pki, wait
from harness.chart import only, render
from harness.prometheus import Prometheus

MONITORING = {"monitoring": {part: {"enabled": True} for part in ("serviceMonitor", "alerts", "dashboard")}}
FAILS_ON_A_NOTE = directive("{{ fail('a note') if resources.notes.list() }}") | {
    "watchedResources": {"notes": {"apiVersion": "v1", "resources": "services", "labelSelector": "note"}}
}


@pytest.fixture
def objects(lab):
    return render(lab.cluster, "home", MONITORING)


@pytest.fixture
def watched(lab, new_fleet, objects, tenant):
    """A fleet that serves the tenant's site, what its configuration needs, and its Prometheus."""
    fleet = new_fleet(series=["3.4"], replicas=1)
    port = network.new_port()
    exporter = {"templatingSettings": {"extraContext": {"haproxyMetricsPort": port}}}
    tenant.site()
    fleet.start(exporter)
    targets = {
        "tactile-controller": f"127.0.0.1:{fleet.controllers[0].metrics_port}",
        "tactile-proxy-metrics": f"{fleet.pods[0].address}:{port}",
    }
    # The operator names a job after its Service.
    jobs = {
        only(objects, "Service", name)["metadata"]["name"]: {
            "params": only(objects, "ServiceMonitor", name)["spec"]["endpoints"][0].get("params", {}),
            "static_configs": [{"targets": [target], "labels": {"namespace": "home"}}],
        }
        for name, target in targets.items()
    }
    prometheus = Prometheus(lab, only(objects, "PrometheusRule")["spec"], jobs)
    yield fleet, exporter, prometheus
    prometheus.process.stop()


def test_every_panel_has_data_and_every_alert_its_cause(watched, objects, tenant):
    fleet, exporter, prometheus = watched
    fleet.configure(exporter, stamp("reloaded"))
    wait_for_stamp(fleet.pods, "reloaded")
    time_a_move(tenant, fleet.pods)
    (text,) = only(objects, "ConfigMap", "tactile-dashboard")["data"].values()
    queries = [target["expr"] for panel in json.loads(text)["panels"] for target in panel["targets"]]
    assert len(queries) > 9
    wait.equal(lambda: [each for each in queries if not prometheus.query(each.replace("$__rate_interval", "1m"))], [])
    wait.equal(prometheus.alerts, set())

    raised = set()

    def expect(alert):
        raised.add(alert)
        wait.equal(prometheus.alerts, raised)

    soon = timedelta(days=5)
    tenant.secret("web", pki.server(tenant.host, lifetime=soon))
    tenant.expose(secret="web")
    expect("TactileCertificateExpiring")
    fleet.write_credentials(pki.credentials(pki.controller(fleet.authority, soon), fleet.authority))
    expect("TactileCredentialsExpiring")
    fleet.configure(exporter, BREAKABLE, FAILS_ON_A_NOTE)
    tenant.apply(site(tenant, "bad", FAULTS["template"][0]))
    expect("TactileObjectsRejected")
    with fleet.pods[0].paused():
        tenant.move()
        expect("TactilePodsBehind")
        note = manifests.service(tenant.name, "note")
        tenant.apply(note | {"metadata": note["metadata"] | {"labels": {"note": "yes"}}})
        expect("TactileCycleFailing")
        fleet.configure({"unknown": 1})
        expect("TactileConfigInvalid")

    rules = {rule["alert"]: rule["expr"] for rule in only(objects, "PrometheusRule")["spec"]["groups"][0]["rules"]}
    assert set(rules) - raised == {"TactileNoLeader", "TactileWatchStale"}
    # That one takes minutes to come true.
    assert prometheus.query(rules["TactileWatchStale"].replace("> 300", "> 0"))
    fleet.controllers[0].process.stop()
    wait.equal(prometheus.alerts, {"TactileNoLeader"})
