"""What templates write to the cluster with `apply` and `status`."""

import pytest

from fleet_checks import publish, wait_for_address
from harness import manifests, wait

MIRROR = """
{% for ingress in resources.ingresses.fetch(team) %}
  {% do apply({
    "apiVersion": "v1", "kind": "ConfigMap",
    "metadata": {"namespace": team, "name": "mirror-" ~ ingress.metadata.name},
    "data": {"host": ingress.spec.rules[0].host},
  }) %}
{% endfor %}
"""
CONDITIONS = """
{% for job in resources.jobs.list() %}
  {% do status(job, {"conditions": [{"type": "Done", "status": job.spec.done, "message": job.spec.note}]}) %}
{% endfor %}
"""


@pytest.fixture
def mirroring(local, spec, tenant):
    local.options["--namespace"] = tenant.name
    return spec(team=tenant.name) | {"tables": {"mirror": {"template": MIRROR}}}


def mirrors(api, tenant):
    found = api.items("v1", "ConfigMap", tenant.name)
    return {each["metadata"]["name"]: each["data"]["host"] for each in found if "host" in each["data"]}


def test_applied_objects_follow_the_templates(local, mirroring, api, tenant):
    mirror = manifests.manifest("v1", "ConfigMap", tenant.name, "mirror-web")
    tenant.expose()
    local.start(mirroring)
    wait.equal(lambda: mirrors(api, tenant), {"mirror-web": tenant.host})
    tenant.expose(host="changed.test")
    wait.equal(lambda: mirrors(api, tenant), {"mirror-web": "changed.test"})

    api.apply(mirror | {"data": {"host": "edited.test"}})
    wait.equal(lambda: mirrors(api, tenant), {"mirror-web": "changed.test"})
    api.delete(mirror)
    wait.equal(lambda: mirrors(api, tenant), {"mirror-web": "changed.test"})

    # A restart finds nothing to write.
    written = api.get(mirror)
    local.close()
    local.start(mirroring)
    tenant.expose("other", "other.test")
    wait.equal(lambda: set(mirrors(api, tenant)), {"mirror-web", "mirror-other"})
    assert api.get(mirror) == written

    tenant.delete("Ingress", "web")
    wait.equal(lambda: mirrors(api, tenant), {"mirror-other": "other.test"})


def test_objects_go_with_their_template_even_across_a_restart(local, mirroring, spec, api, tenant):
    tenant.expose()
    local.start(mirroring)
    wait.equal(lambda: mirrors(api, tenant), {"mirror-web": tenant.host})
    local.close()
    local.start(spec())
    wait.equal(lambda: api.items("v1", "ConfigMap", tenant.name), [])


def test_someone_elses_object_is_neither_taken_nor_removed(local, mirroring, api, tenant):
    theirs = tenant.apply(manifests.manifest("v1", "ConfigMap", tenant.name, "mirror-web", data={"host": "theirs"}))
    tenant.expose()
    local.start(mirroring)
    local.wait_for_log("mirror-web", "isn't ours")
    tenant.delete("Ingress", "web")
    tenant.expose("other", "other.test")
    wait.equal(lambda: mirrors(api, tenant), {"mirror-web": "theirs", "mirror-other": "other.test"})
    assert api.get(theirs) == theirs


def test_a_condition_gets_a_new_time_only_when_its_status_changes(local, spec, api, tenant):
    def condition(done, note):
        tenant.apply(job | {"spec": {"done": done, "note": note}})
        return wait.until(
            lambda: api.get(job).get("status", {}).get("conditions", [{}])[0],
            lambda found: found.get("message") == note,
            what=f"the condition with {note}",
        )

    definition = manifests.custom_resource_definition("writers.test", "Job")
    definition["spec"]["versions"][0]["subresources"] = {"status": {}}
    api.apply(definition)
    job = manifests.manifest("writers.test/v1", "Job", tenant.name, "job")
    watched = {"jobs": {"apiVersion": "writers.test/v1", "resources": "jobs", "ignoreFields": ["status"]}}
    local.start(spec() | {"watchedResources": watched, "tables": {"conditions": {"template": CONDITIONS}}})

    long_ago = "2001-01-01T00:00:00Z"
    with local.paused():
        tenant.apply(job | {"spec": {"done": "False", "note": "first"}})
        api.patch_status(job, {"conditions": [{"type": "Done", "status": "False", "lastTransitionTime": long_ago}]})
    assert condition("False", "second")["lastTransitionTime"] == long_ago
    assert condition("True", "third")["lastTransitionTime"] > long_ago


def test_a_status_waits_until_the_fleet_serves_its_route(new_fleet, api, tenant):
    fleet = new_fleet(series=["3.4"], replicas=1)
    (controller,), (pod,) = fleet.controllers, fleet.pods
    fleet.start(publish("192.0.2.1"))
    with pod.frozen():
        ingress = tenant.expose()
        wait.equal(lambda: controller.metrics()["tactile_pods_behind"], 1)
        assert api.get(ingress)["status"] == {"loadBalancer": {}}
    wait_for_address(api, ingress, "192.0.2.1")
