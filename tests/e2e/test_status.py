"""`status.loadBalancer` of Ingresses."""

from harness import manifests, wait
from harness.manifests import path, rule


def wait_for_addresses(api, ingress, *expected):
    def published():
        return sorted(api.get(ingress)["status"]["loadBalancer"].get("ingress", []), key=str)

    wait.equal(published, sorted(expected, key=str))


def test_given_addresses_are_published_on_our_ingresses_only(tactile, spec, api, tenant):
    theirs = {"loadBalancer": {"ingress": [{"ip": "192.0.2.99"}]}}
    foreign = api.patch_status(
        tenant.ingress("foreign", rule("foreign.test", path("/", "web")), class_name="x"), theirs
    )
    before = tenant.expose()
    tactile.start(spec(publishAddresses=["192.0.2.10", "2001:db8::10", "edge.example.test"]))
    after = tenant.expose("after", f"after.{tenant.host}")

    for ours in (before, after):
        wait_for_addresses(api, ours, {"ip": "192.0.2.10"}, {"ip": "2001:db8::10"}, {"hostname": "edge.example.test"})
    assert api.get(foreign) == foreign


def test_the_addresses_of_a_service_are_followed(tactile, spec, api, tenant):
    service = tenant.apply(manifests.service(tenant.name, "edge", type="LoadBalancer"))
    ingress = tenant.expose()
    tactile.start(spec(publishService=f"{tenant.name}/edge"))
    for address in ({"ip": "192.0.2.20"}, {"hostname": "edge.example.test"}):
        api.patch_status(service, {"loadBalancer": {"ingress": [address]}})
        wait_for_addresses(api, ingress, address)


def test_status_survives_a_stop(tactile, spec, api, tenant):
    ingress = tenant.expose()
    tactile.start(spec(publishAddresses=["192.0.2.30"]))
    wait_for_addresses(api, ingress, {"ip": "192.0.2.30"})
    written = api.get(ingress)
    assert tactile.process.stop() == 0
    assert api.get(ingress) == written
