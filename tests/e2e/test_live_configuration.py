"""A configuration in a ConfigMap or an HAProxyTemplateConfig: good changes apply at once, and bad ones never."""

import base64
import json
import re
import socket
import time

import pytest

from fleet_checks import directive, flawless_traffic, stamp, time_a_move, wait_for_stamp
from harness import manifests, network, tools, wait
from harness.fleet import merged
from harness.stored_config import CONFIG_MAP, CUSTOM_RESOURCE, StoredConfig, install_definition

THREE_MISTAKES = {
    "controller": {"debounceInterval": "soon"},
    "watchedResources": {"notes": {"apiVersion": "v1", "resources": "configmaps", "indexBy": ["data[broken"]}},
    "maps": {"notes.map": {"template": "first line\n{% iff second %}\n"}},
}
REFUSED_BY_HAPROXY = directive("option sideways")


@pytest.fixture(scope="module", autouse=True)
def _definition(lab):
    install_definition(lab.cluster)


@pytest.fixture(params=[CONFIG_MAP, CUSTOM_RESOURCE])
def kind(request):
    return request.param


@pytest.fixture
def fleet(new_fleet, kind):
    return new_fleet(kind=kind)


@pytest.fixture
def config(lab, tenant, kind):
    return StoredConfig(lab.cluster, tenant.name, kind)


def complaint(config, spec, cause, field, line_in_template=None):
    """A pattern for an error: its place, and then its cause. An object has no lines, so there the field is named."""
    if config.kind == CONFIG_MAP:
        line = config.text(spec).partition(cause)[0].count("\n") + 1
        # A quoted text's first line has its exact place in the file.
        line_in_template = line_in_template != 1 and line_in_template
        place = rf":{line}:\d+" + (r" \(text\)" if line_in_template else "")
    else:
        place = rf"[: ]+(spec\.)?{re.escape(field)}"
    within = f":{line_in_template}" if line_in_template else ""
    return rf"{config.reference}[^:]*?{place}{within}:.*{re.escape(cause)}"


def wait_for_report(fleet, api, *complaints):
    """In the log of each controller, in an Event and, where the kind has one, in the condition."""

    def missing(text):
        return [each for each in complaints if not re.search(each, text)]

    def events():
        about = ("Warning", "InvalidConfiguration", fleet.config.kind)
        found = api.items("v1", "Event", fleet.home.name)
        return "\n".join(e["message"] for e in found if (e["type"], e["reason"], e["involvedObject"]["kind"]) == about)

    for controller in fleet.controllers:
        for each in complaints:
            controller.wait_for_log('"level":"error"', each)
    wait.until(events, lambda text: not missing(text), what=f"Events with {complaints}")
    if fleet.config.kind == CUSTOM_RESOURCE:
        message = fleet.config.wait_for_verdict("False")["message"]
        assert not missing(message), message


def test_a_good_change_applies_under_load(fleet, tenant, measured):
    tenant.site()
    fleet.start(stamp("first"))
    with flawless_traffic(fleet.pods, tenant.host):
        start = time.perf_counter()
        fleet.configure(stamp("second"))
        wait_for_stamp(fleet.pods, "second")
        measured(
            f"a change to the {fleet.config.kind} that reloads three pods, under load", time.perf_counter() - start
        )
        time_a_move(tenant, fleet.pods)
    if fleet.config.kind == CUSTOM_RESOURCE:
        fleet.config.wait_for_verdict("True")

    # The follower has the new one too.
    before = [each.reloads for each in fleet.processes()]
    assert fleet.leader_and_follower()[0].process.stop() == 0
    time_a_move(tenant, fleet.pods)
    wait_for_stamp(fleet.pods, "second", timeout=0)
    assert [each.reloads for each in fleet.processes()] == before


def test_a_new_watch_starts_without_a_restart(local, config, spec, tenant):
    def note(value):
        tenant.apply(manifests.manifest("v1", "ConfigMap", tenant.name, "note", data={"value": value}))

    note("before")
    config.write(spec())
    local.start(config.reference)
    watch = {"watchedResources": {"notes": {"apiVersion": "v1", "resources": "configmaps"}}}
    config.write(spec() | watch | stamp(f'{{{{ resources.notes.get("{tenant.name}", "note").data.value }}}}'))
    wait_for_stamp([local], "before")
    note("after")
    wait_for_stamp([local], "after")


def test_a_bad_change_is_reported_in_full_and_the_running_one_stays(fleet, api, tenant):
    tenant.site()
    fleet.start(stamp("good"))
    config, before = fleet.config, fleet.processes()

    with flawless_traffic(fleet.pods, tenant.host, lambda reply: reply.headers["x-stamp"] == "good"):
        bad = fleet.spec(THREE_MISTAKES)
        config.write(bad)
        wait_for_report(
            fleet,
            api,
            complaint(config, bad, "soon", "controller.debounceInterval"),
            complaint(config, bad, "data[broken", "watchedResources.notes.indexBy[0]"),
            complaint(config, bad, "iff", "maps.notes.map.template", 2),
        )
        time_a_move(tenant, fleet.pods)

        bad = fleet.spec(REFUSED_BY_HAPROXY)
        config.write(bad)
        field = "templateSnippets.frontend-directives-test.template"
        wait_for_report(fleet, api, complaint(config, bad, "sideways", field, 1))
        time_a_move(tenant, fleet.pods)
    assert fleet.processes() == before
    assert [each.probe("/readyz") for each in fleet.programs] == [200] * 5

    fleet.configure(stamp("mended"))
    wait_for_stamp(fleet.pods, "mended")
    if config.kind == CUSTOM_RESOURCE:
        config.wait_for_verdict("True")


def test_with_none_at_start_it_waits(fleet, api, tenant):
    def probes():
        return {(each.probe("/healthz"), each.probe("/readyz")) for each in fleet.programs}

    route = {tenant.host: tenant.site()}
    fleet.start_pods()
    for controller in fleet.controllers:
        controller.launch(fleet.config.reference)
    for controller in fleet.controllers:
        controller.wait_for_log(fleet.config.reference, "(?i)wait")
    wait.equal(probes, {(200, 503)})

    bad = fleet.spec(THREE_MISTAKES)
    fleet.config.write(bad)
    wait_for_report(fleet, api, complaint(fleet.config, bad, "soon", "controller.debounceInterval"))
    assert probes() == {(200, 503)}

    fleet.configure()
    fleet.wait_ready()
    fleet.wait_for(route, timeout=0)


def test_deleting_it_changes_nothing(fleet, tenant):
    tenant.site()
    fleet.start(stamp("kept"))
    before = fleet.processes()
    fleet.config.delete()
    for controller in fleet.controllers:
        controller.wait_for_log('"level":"(warn|error)"', fleet.config.reference)
    time_a_move(tenant, fleet.pods)
    wait_for_stamp(fleet.pods, "kept", timeout=0)
    assert fleet.processes() == before
    assert [each.probe("/readyz") for each in fleet.programs] == [200] * 5

    fleet.configure(stamp("again"))
    wait_for_stamp(fleet.pods, "again")


BAD = pytest.mark.parametrize(
    ("mistakes", "cause"), [(THREE_MISTAKES, "soon"), (REFUSED_BY_HAPROXY, "sideways")], ids=["invalid", "refused"]
)


@BAD
def test_a_fleet_restarted_on_a_bad_one_serves_the_last_valid_one(fleet, api, tenant, mistakes, cause):
    def kept():
        data = api.get(manifests.manifest("v1", "Secret", fleet.home.name, "tactile-state"))["data"]
        return base64.b64decode(json.loads(base64.b64decode(data.get("last-valid.json", "e30="))).get("text", ""))

    tenant.site()
    fleet.start(stamp("first"))
    fleet.configure(stamp("last"))
    wait_for_stamp(fleet.pods, "last")
    wait.until(lambda: b"X-Stamp last" in kept(), what="the pods' acknowledgement to be kept")
    reloads = [each.reloads for each in fleet.processes()]
    fleet.configure(mistakes)
    for controller in fleet.controllers:
        controller.wait_for_log(cause)
    for controller in fleet.controllers:
        assert controller.process.stop() == 0

    new = fleet.new_pod()
    new.launch()
    fleet.register(new)
    for controller in fleet.controllers:
        controller.start(fleet.config.reference)
        controller.wait_for_log('"level":"error"', cause)
    time_a_move(tenant, [new, *fleet.pods])
    wait_for_stamp([new, *fleet.pods], "last", timeout=0)
    assert [each.reloads for each in fleet.processes()] == reloads
    if fleet.config.kind == CUSTOM_RESOURCE:
        fleet.config.wait_for_verdict("False")


@BAD
@pytest.mark.parametrize("in_file", [True, False], ids=["file", CONFIG_MAP])
def test_one_host_restarted_on_a_bad_one_serves_the_last_valid_one(local, lab, spec, tenant, in_file, mistakes, cause):
    def start(addition):
        content = merged(spec(), addition)
        config.write(content)
        local.start(content if in_file else config.reference)

    config = StoredConfig(lab.cluster, tenant.name)
    tenant.site()
    start(stamp("last"))
    wait.until((local.folder / "state/last-valid.json").exists, what="it to be kept")
    assert local.process.stop() == 0
    start(mistakes)
    local.wait_for_log('"level":"error"', cause)
    time_a_move(tenant, [local])
    wait_for_stamp([local], "last", timeout=0)


def test_both_replicas_serve_one_fallback_certificate(new_fleet, tenant):
    tenant.site()
    fleet = new_fleet()
    fleet.start()
    (fallback,) = {pod.proxy.certificate(None) for pod in fleet.pods}
    assert fleet.leader_and_follower()[0].process.stop() == 0
    time_a_move(tenant, fleet.pods)
    assert {pod.proxy.certificate(None) for pod in fleet.pods} == {fallback}


def test_one_that_the_pods_refuse_is_taken_back(new_fleet, tenant):
    tenant.site()
    fleet = new_fleet(series=["3.4"], replicas=1, kind=CUSTOM_RESOURCE)
    fleet.start(stamp("good"))
    (pod,), port = fleet.pods, network.new_port()
    with socket.create_server((pod.address, port)):
        fleet.configure(directive(f"bind {pod.address}:{port}"))
        assert "cannot bind" in fleet.config.wait_for_verdict("False")["message"]
        time_a_move(tenant, fleet.pods)
        wait_for_stamp(fleet.pods, "good", timeout=0)


def test_taking_over_takes_back_no_route(local, lab, spec, tenant):
    slow = local.scratch / "haproxy"
    slow.write_text(
        "#!/bin/sh\n"
        f'[ "$1" = -c ] && grep -q X-Stamp haproxy.cfg && touch {slow}.checking && sleep 1\n'
        f'exec {tools.haproxy(local.series)} "$@"\n'
    )
    slow.chmod(0o755)
    local.options["--haproxy"] = slow
    config, host = StoredConfig(lab.cluster, tenant.name), f"new.{tenant.host}"
    config.write(spec())
    local.start(config.reference)

    config.write(spec() | stamp("new"))
    wait.until(slow.with_suffix(".checking").exists, what="the check")
    local.proxy.wait_for({host: tenant.site("new", host)})
    with flawless_traffic([local], host):
        # This one needs a reload, and so a further check.
        tenant.apply(manifests.external_service(tenant.name, "far", "192.0.2.1"))
        tenant.expose("far")
        wait_for_stamp([local], "new")


def test_another_selector_sends_nothing_more_to_the_pods_it_leaves(new_fleet, tenant):
    fleet = new_fleet(series=["3.4"], replicas=1)
    fleet.start(stamp("blue"))
    green = fleet.new_pod()
    green.launch()
    fleet.register(green, {"app": "green"})
    fleet.configure(stamp("green"), {"podSelector": {"matchLabels": {"app": "green"}}})
    wait_for_stamp([green], "green")
    wait_for_stamp(fleet.pods, "blue", timeout=0)
