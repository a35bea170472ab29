"""The examples, as their headers say to use them, and in a running controller."""

import subprocess

import pytest
import yaml

from harness import manifests, tools, wait
from validating import EXAMPLES


@pytest.fixture
def example(spec):
    return lambda name: yaml.safe_load((EXAMPLES / name / "tactile.yaml").read_text()) | spec()


def samples(name, file="manifests.yaml"):
    return list(yaml.safe_load_all((EXAMPLES / name / file).read_text()))


def placed(obj, tenant):
    return obj | {"metadata": obj["metadata"] | {"namespace": tenant.name}}


@pytest.mark.parametrize("config", sorted(EXAMPLES.glob("*/tactile.yaml")), ids=lambda path: path.parent.name)
def test_the_sample_manifests_render(config):
    (command,) = [line.split()[2:] for line in config.read_text().splitlines() if line.startswith("#   tactile render")]
    done = subprocess.run([tools.tactile(), *command], cwd=config.parent, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_site_is_served_and_gets_its_status(local, example, api, tenant):
    def reason(site):
        return api.get(site).get("status", {}).get("conditions", [{}])[0].get("reason")

    api.apply(samples("custom-resource", "crd.yaml")[0])
    pod = tenant.app()
    local.start(example("custom-resource"))
    site = placed(samples("custom-resource")[0], tenant)
    tenant.apply(site)
    local.proxy.wait_for({"shop.example.com": pod})
    wait.equal(lambda: reason(site), "Accepted")

    twin = tenant.apply(site | {"metadata": site["metadata"] | {"name": "twin"}})
    wait.equal(lambda: reason(twin), "HostTaken")
    tenant.delete("Site", "shop")
    wait.equal(lambda: reason(twin), "Accepted")
    assert local.haproxy.reloads == 0


def test_editing_the_annotation_needs_no_reload(local, example, tenant):
    pod = tenant.app()
    ingress = placed(samples("annotation")[0], tenant)
    tenant.apply(ingress)
    local.start(example("annotation"))
    for methods, outcome in [("GET", pod), ("POST", 405), ("POST,GET", pod)]:
        tenant.apply(manifests.annotated(ingress, {"example.com/methods": methods}))
        local.proxy.wait_for({"shop.example.com": outcome})
    assert local.haproxy.reloads == 0
