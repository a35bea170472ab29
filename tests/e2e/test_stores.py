"""Which objects are watched, and how much of them is held."""

from pathlib import Path

import pytest

from fleet_checks import publish, stamp, wait_for_stamp
from harness import manifests, pki, rbac, wait
from harness.api import collection_path

NOTES = {"apiVersion": "v1", "resources": "configmaps", "labelSelector": "note"}


def listing(**watched):
    """A spec that stamps responses with the values of the objects watched."""
    values = '{{ resources.notes.list() | map(attribute="data.value") | sort | join("+") }}'
    return {"watchedResources": {"notes": NOTES | watched}} | stamp(f"seen:{values}")


def note(tenant, name, value=None, label="note"):
    obj = manifests.manifest("v1", "ConfigMap", tenant.name, name, data={"value": value or name})
    obj["metadata"]["labels"] = {label: "yes"}
    tenant.apply(obj)


def resident_mib(program):
    status = Path(f"/proc/{program.process.pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) / 1024


@pytest.mark.parametrize("store", ["full", "on-demand"])
def test_selectors_narrow_a_watch(local, spec, new_tenant, store):
    first, second, outside = new_tenant(), new_tenant(), new_tenant()
    note(first, "a")
    note(first, "unlabelled", label="other")
    note(first, "skipped")
    note(second, "b")
    note(outside, "outside")
    selectors = {"namespaces": [first.name, second.name], "fieldSelector": "metadata.name!=skipped"}
    local.start(spec() | listing(store=store, **selectors))
    wait_for_stamp([local], "seen:a+b", timeout=0)

    note(outside, "later")
    note(second, "c")
    note(second, "b", "changed")
    note(first, "a", label="other")
    wait_for_stamp([local], "seen:c+changed")


@pytest.mark.parametrize("store", ["full", "on-demand"])
def test_a_relist_of_some_namespaces_loses_nothing(local, lab, spec, tenant, neighbour, store):
    note(tenant, "a")
    note(tenant, "gone")
    note(neighbour, "b")
    local.start(spec() | listing(store=store, namespaces=[tenant.name, neighbour.name]))
    with local.paused():
        tenant.delete("ConfigMap", "gone")
        note(neighbour, "b", "changed")
        note(neighbour, "c")
        lab.cluster.stop_api_server()
        lab.cluster.start_api_server()
    wait_for_stamp([local], "seen:a+c+changed", timeout=40)


def test_an_optional_kind_starts_when_its_definition_appears(local, spec, api, tenant):
    definition = manifests.custom_resource_definition("optional.test", "Memo")
    memo = manifests.manifest("optional.test/v1", "Memo", tenant.name, "memo", data={"value": "here"})
    local.start(spec() | listing(apiVersion="optional.test/v1", resources="memos", labelSelector="", optional=True))
    wait_for_stamp([local], "seen:", timeout=0)
    for _ in range(2):
        wait.until(lambda: api.create(definition), what="the definition")
        wait.until(lambda: api.create(memo), what="the kind")
        wait_for_stamp([local], "seen:here")
        api.delete(definition)
        wait_for_stamp([local], "seen:")
    assert local.probe("/readyz") == 200


def test_a_denial_names_the_verb_and_the_resource(local, lab, spec, api, tenant):
    local.kubeconfig = lab.cluster.write_kubeconfig(
        local.scratch / "kubeconfig", {"token": rbac.grant(api, tenant, "me")}
    )
    local.launch(spec() | listing(resources="limitranges"))
    local.wait_for_log("cannot list limitranges", "403")
    assert local.probe("/readyz") == 503


def test_only_the_secrets_that_are_read_are_fetched_and_only_once(new_fleet, tenant):
    def fetched():
        gets = [entry["objectRef"] for entry in fleet.requests(controller) if entry["verb"] == "get"]
        return [ref["name"] for ref in gets if (ref["resource"], ref.get("namespace")) == ("secrets", tenant.name)]

    fleet = new_fleet(series=["3.4"], replicas=1)
    (controller,), (pod,) = fleet.controllers, fleet.pods
    tenant.secret("unread", pki.server(tenant.host))
    tenant.secret("web", pki.server(tenant.host))
    tenant.site(secret="web")
    fleet.start(publish("192.0.2.1"))
    for _ in range(2):
        tenant.secret("unread", pki.server(tenant.host))
        identity = pki.server(tenant.host)
        tenant.secret("web", identity)
        pod.proxy.wait_for_certificate(tenant.host, identity.certificate)
    wait.equal(fetched, ["web"])
    wait.until(lambda: identity.certificate_pem.encode() in b"".join(pod.files().values()), what="the pod's files")
    assert not any("unread" in path for path in pod.files())


@pytest.mark.optimised
def test_unread_secrets_take_next_to_no_memory(request, fleet, api, tenant, measured_mib):
    def add(numbers):
        for number in numbers:
            secret = manifests.manifest("v1", "Secret", tenant.name, f"bulk{number}", data={"blob": blob})
            # As `kubectl apply` leaves it: the metadata then holds all the data again.
            copy = {"kubectl.kubernetes.io/last-applied-configuration": blob}
            api.create(manifests.annotated(secret, copy) if number % 4 == 0 else secret)

    def settle():
        """A watch keeps its order, so a later Secret shows that all have been seen."""
        identity = pki.server(tenant.host)
        tenant.secret("web", identity)
        fleet.pods[0].proxy.wait_for_certificate(tenant.host, identity.certificate)

    blob = manifests.encode("x" * 100_000)
    tenant.site(secret="web")
    fleet.start()
    settle()
    leader, follower = fleet.leader_and_follower()
    before = resident_mib(leader)
    request.addfinalizer(
        lambda: api.request("DELETE", collection_path("v1", "Secret", tenant.name) + "?fieldSelector=type=Opaque")
    )

    # These are listed first, and invite large pages.
    for number in range(100):
        api.create(manifests.manifest("v1", "Secret", tenant.name, f"a{number}"))
    add(range(2000))
    settle()
    assert measured_mib("2,000 unread Secrets of 100 KB, watched", resident_mib(leader) - before) < 20
    assert follower.process.stop() == 0
    follower.start(fleet.config.reference)
    # It gives the memory of the listing back just after it is ready.
    growth = wait.until(lambda: resident_mib(follower) - before, lambda mib: mib < 20, what="under 20 MiB more")
    measured_mib("the same, listed at a start", growth)


def test_a_secret_written_just_before_its_ingress_is_served_in_its_latest_version(local, spec, tenant):
    local.start(spec())
    tenant.app()
    identities = [pki.server(tenant.host) for _ in range(3)]
    for identity in identities:
        tenant.secret("web", identity)
    tenant.expose(secret="web")
    local.proxy.wait_for_certificate(tenant.host, identities[-1].certificate)
