"""What an operator sees: the log, metrics, debug endpoints and `tactile status`."""

import json
import re
import subprocess

import pytest

from fleet_checks import stamp, time_a_move, wait_for_stamp
from harness import manifests, network, pki, tools, wait
from harness.client import Proxy

REFUSE_BAD = {
    "templateSnippets": {
        "ingress-checks-test": {
            "template": '{% if ingress.metadata.name == "bad" %}{% do fail("too bad") %}{% endif %}'
        }
    }
}


def test_each_cycle_has_one_line_with_its_cause_and_times(fleet, tenant):
    def lines(cause):
        return [record for record in leader.records() if record.get("cause") == cause]

    tenant.site()
    fleet.start()
    leader, follower = fleet.leader_and_follower()
    time_a_move(tenant, fleet.pods)
    (line,) = wait.until(lambda: lines(f"endpointslices {tenant.name}/web-1"), what="the cycle's line")
    assert (line["msg"], line["pods"]) == ("applied at run time", "3/3")
    assert 0 < line["render_ms"] + line["parse_ms"] + line["deploy_ms"] <= line["total_ms"]

    fleet.configure(stamp("new"))
    line = wait.until(
        lambda: lines("the configuration")[-1:],
        lambda found: found and "reason" in found[0] and "frontend" in found[0]["reason"],
        what="the reload's line",
    )[0]
    assert (line["msg"], line["pods"]) == ("reloaded HAProxy", "3/3")
    assert line["check_ms"] > 0
    assert not [record for record in follower.records() if "total_ms" in record]


def test_metrics_and_status_show_the_state_of_things(fleet, tenant):
    identity = pki.server(tenant.host)
    tenant.secret("web", identity)
    tenant.site(secret="web")
    tenant.site("bad", f"bad.{tenant.host}")
    fleet.start(REFUSE_BAD)
    leader, follower = fleet.leader_and_follower()
    fleet.configure(REFUSE_BAD, stamp("new"))
    wait_for_stamp(fleet.pods, "new")
    wait.equal(lambda: leader.metrics().get('tactile_reloads_total{reason="section"}'), 3)

    before = leader.metrics()
    time_a_move(tenant, fleet.pods)
    count = "tactile_propagation_seconds_count"
    after = wait.until(leader.metrics, lambda found: found[count] > before[count], what="a further sample")
    expected = {
        "tactile_leader": 1,
        "tactile_config_valid": 1,
        "tactile_pods": 3,
        "tactile_pods_behind": 0,
        "tactile_dropped_events_total": 0,
        'tactile_rejected_objects{resource="ingresses"}': 1,
        'tactile_rejected_objects{resource="services"}': 0,
        f'tactile_certificate_expiry_timestamp_seconds{{file="ssl/{tenant.name}_web.pem"}}': (
            identity.certificate.not_valid_after_utc.timestamp()
        ),
    }
    assert {name: after.get(name) for name in expected} == expected
    for stage in ("render", "parse", "check", "deploy"):
        assert after[f'tactile_stage_seconds_sum{{stage="{stage}"}}'] > 0
    staleness = 'tactile_watch_staleness_seconds{{resource="{}"}}'.format
    assert after[staleness("endpointslices")] < after[staleness("ingressclasses")]
    assert follower.metrics()["tactile_leader"] == 0

    frozen = fleet.pods[0]
    fleet.configure(REFUSE_BAD, {"unknown": 1})
    with frozen.frozen():
        tenant.move()
        wait.equal(lambda: leader.metrics()["tactile_pods_behind"], 1)
        text = leader.status()
    for pattern in (
        rf"Config: +{fleet.config.reference} \(last valid\)\n .*unknown field",
        rf"Leader: +{leader.name} \(this replica\)",
        rf"{frozen.name} +{frozen.address} +3\.0\.\d+ +behind",
        rf"{fleet.pods[1].name} .* 3\.4\.\d+ +in step",
        rf"ingresses {tenant.name}/bad: .*too bad",
    ):
        assert re.search(pattern, text), text
    assert leader.metrics()["tactile_config_valid"] == 0
    assert json.loads(follower.status("--json"))["leader"] == leader.name

    tenant.delete("Ingress", "bad")
    tenant.delete("Ingress", "web")
    wait.equal(lambda: [name for name in leader.metrics() if tenant.name in name], [])
    wait.equal(lambda: json.loads(leader.status("--json"))["rejections"], [])


def test_debug_endpoints_are_on_loopback_only_and_show_no_key(local, spec, tenant):
    identity = pki.server(tenant.host)
    tenant.secret("web", identity)
    tenant.site(secret="web")
    local.start(spec())
    pages = {
        name: Proxy(local.debug_port, 0).get("localhost", f"/debug/{name}").body
        for name in ("status", "cycles", "files")
    }
    assert json.loads(pages["files"])[f"ssl/{tenant.name}_web.pem"] > 0
    assert json.loads(pages["cycles"])[0]["renderMs"] > 0
    assert not any(identity.key_pem.splitlines()[1].encode() in page for page in pages.values())

    outside = network.new_pod()
    assert Proxy(local.metrics_port, 0, outside).get("localhost", "/metrics").status == 200
    assert Proxy(local.metrics_port, 0, outside).get("localhost", "/debug/status").status == 404
    with pytest.raises(ConnectionRefusedError):
        Proxy(local.debug_port, 0, outside).connect()


def test_status_says_when_no_controller_answers(lab):
    address = f"127.0.0.1:{network.new_port()}"
    done = subprocess.run([tools.tactile(), "status", "--address", address], capture_output=True, text=True)
    assert done.returncode == 1
    assert f"no controller answers at {address}" in done.stderr


def test_the_access_log_is_json_that_names_the_route(tactile, spec, tenant):
    def logged(path):
        return wait.until(lambda: [each for each in tactile.records() if each.get("path") == path], what=path)[0]

    tenant.site()
    tactile.start(spec())
    tactile.proxy.get(tenant.host, '/a"b\\?token=hush')
    tactile.proxy.get('x"}{"y', "/nowhere")
    record = logged("/a#22b\\")
    assert {key: record[key] for key in ("route", "backend", "host", "status", "client", "method")} == {
        "route": f"{tenant.name}/web",
        "backend": f"{tenant.name}_web_80",
        "host": tenant.host,
        "status": 200,
        "client": "127.0.0.1",
        "method": "GET",
    }
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", record["time"])
    assert (logged("/nowhere")["status"], logged("/nowhere")["route"]) == (404, "")
    tactile.proxy.get(tenant.host, "/" + "x" * 8000)
    wait.equal(lambda: [each["status"] for each in tactile.records() if each.get("path", "").startswith("/xxx")], [200])
    assert "hush" not in tactile.process.log()
    with pytest.raises(ConnectionError):
        Proxy(tactile.proxy.https_port, 0).get(tenant.host)
    wait.until(lambda: [each for each in tactile.records() if "handshake" in each.get("error", "")], what="its line")


def test_haproxy_exports_its_own_metrics(tactile, spec, tenant):
    exporter = Proxy(network.new_port(), 0)
    tenant.site()
    tactile.start(spec(haproxyMetricsPort=exporter.http_port))
    tactile.proxy.get(tenant.host)
    series = f'haproxy_backend_http_requests_total{{proxy="{tenant.name}_web_80"}} 1'
    wait.until(lambda: series in exporter.get("localhost", "/metrics").body.decode(), what=series)
    assert exporter.get(tenant.host).status == 404


def test_no_message_quotes_a_secret(local, spec, tenant):
    value = f'resources.secrets.get("{tenant.name}", "hush").data.token | b64decode'
    snippets = {
        "ingress-checks-test": f"""
            {{% if ingress.metadata.name == "failed" %}}{{% do fail("bad value " ~ {value}) %}}{{% endif %}}
            {{% if ingress.metadata.name == "warned" %}}{{% do warn(ingress, "odd value " ~ {value}) %}}{{% endif %}}
        """,
        "backend-directives-test": f"""
            {{% if backend.target.service == "refused" %}}
              option {{{{ {value} | safe }}}}
            {{% endif %}}
""",
    }
    tenant.apply(manifests.manifest("v1", "Secret", tenant.name, "hush", stringData={"token": "sesame"}))
    names = ("failed", "warned", "refused")
    for name in names:
        tenant.site(name, f"{name}.{tenant.host}")
    local.start(spec() | {"templateSnippets": {name: {"template": text} for name, text in snippets.items()}})
    for name in names:
        tenant.wait_for_warning("Ingress", name, "<secret>")
    assert "sesame" not in local.process.log() + local.status()
