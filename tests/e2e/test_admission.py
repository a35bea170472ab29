"""Tactile's webhooks."""

import json
import ssl
import urllib.error
import urllib.request

import pytest

from breakage import BREAKABLE, FAULTS, site
from fleet_checks import directive, stamp, wait_for_stamp
from harness import manifests, pki
from harness.fleet import merged
from harness.stored_config import CONFIG_MAP, CUSTOM_RESOURCE, StoredConfig, install_definition
from harness.webhooks import Serving, denial, registered

BAD = FAULTS["template"][0]


@pytest.fixture
def serving(lab):
    return Serving(lab)


@pytest.fixture
def admitting(api, serving, tenant):
    """Starts a Tactile, and gives the context in which its webhooks are registered."""

    def start(tactile, spec, bad=None):
        serving.equip(tactile)
        tactile.start(spec)
        registration = serving.tactile_registration(
            tenant.name, tactile.config_file if isinstance(spec, dict) else None
        )
        return registered(api, registration, bad or site(tenant, "probe", BAD))

    return start


def test_only_a_fault_of_the_object_itself_is_denied(tactile, admitting, spec, api, tenant, settle):
    pod = tenant.app()
    tenant.secret("web", pki.server(tenant.host))
    with admitting(tactile, spec() | BREAKABLE):
        before = tactile.haproxy.processes()
        for annotations, reason in FAULTS.values():
            # Its Secret has not been fetched, which must not spare it the trial.
            text = denial(api, site(tenant, "bad", annotations, tls={"web": [tenant.host]}))
            assert text.startswith("403 ")
            assert f"{tactile.config_file}:" in text
            assert reason in text
            assert denial(api, site(tenant, "foreign", annotations, class_name="other")) == ""
        assert denial(api, site(tenant, "fine", {"test/option": "abortonclose"})) == ""
        assert api.warnings == []

        assert denial(api, site(tenant, "early", service="later", tls={"absent": [tenant.host]})) == ""
        assert "Service later" in str(api.warnings)
        assert "TLS Secret absent" in str(api.warnings)

        # None of that has left a trace.
        settle(tactile.proxy)
        tactile.proxy.wait_for({f"{name}.{tenant.host}": 404 for name in ("bad", "fine", "early")}, timeout=0)
        assert tactile.haproxy.processes() == before
        assert api.items("v1", "Event", tenant.name) == []
        tenant.apply(site(tenant, "good"))
        tactile.proxy.wait_for({f"good.{tenant.host}": pod})


def test_a_broken_object_blocks_no_one(local, admitting, spec, api, tenant, neighbour):
    pod = tenant.app()
    for name, (annotations, _) in FAULTS.items():
        tenant.apply(site(tenant, name, annotations))
    with admitting(local, spec() | BREAKABLE):
        neighbour.app()
        assert denial(api, site(neighbour, "web", {"test/option": "abortonclose"})) == ""
        assert api.warnings == []
        rival = site(neighbour, "rival")
        rival["spec"]["rules"][0]["host"] = f"check.{tenant.host}"
        assert denial(api, rival) == ""
        assert "an older route" in str(api.warnings)
        assert "sideways" not in str(api.warnings)

        tenant.apply(site(tenant, "check", {"test/option": "backwards"}))
        assert "stays set aside" in str(api.warnings)
        tenant.apply(site(tenant, "check"))
        local.proxy.wait_for({f"check.{tenant.host}": pod})
        tenant.delete("Ingress", "parser")


def test_any_watched_kind_can_have_one(local, admitting, spec, api, tenant):
    def note(name, address, label="note"):
        obj = manifests.manifest("v1", "ConfigMap", tenant.name, name, data={"address": address})
        return obj | {"metadata": obj["metadata"] | {"labels": {label: "yes"}}}

    watched = {"apiVersion": "v1", "resources": "configmaps", "labelSelector": "note", "enableValidationWebhook": True}
    addresses = "{% for note in resources.notes.list() %}\n{{ note.data.address }}\n{% endfor %}\n"
    addition = {"watchedResources": {"notes": watched}, "maps": {"denied": {"template": addresses}}}
    addition |= directive('http-request deny if { src -f {{ path("map", "denied") }} }')
    with admitting(local, spec() | addition, note("probe", "no-address")):
        assert "'300.1.1.1' is not a valid IPv4 or IPv6 address" in denial(api, note("bad", "300.1.1.1"))
        assert denial(api, note("unwatched", "300.1.1.1", label="other")) == ""
        tenant.apply(note("good", "127.0.0.1"))
        local.proxy.wait_for({"any.test": 403})


@pytest.mark.parametrize("kind", [CONFIG_MAP, CUSTOM_RESOURCE])
def test_a_configuration_is_validated_and_rehearsed(local, lab, admitting, spec, api, tenant, kind):
    def refusal(addition):
        return denial(api, config.manifest(merged(spec(), addition)))

    install_definition(lab.cluster)
    config = StoredConfig(lab.cluster, tenant.name, kind)
    tenant.site()
    config.write(spec() | stamp("first"))
    with admitting(local, config.reference, config.manifest({"unknown": 1})):
        both = refusal({"controller": {"debounceInterval": "soon"}, "maps": {"a": {"template": "{% iff %}"}}})
        assert "controller.debounceInterval" in both
        assert "iff" in both
        assert "unknown option 'sideways'" in refusal(directive("option sideways"))
        # It is rendered with the cluster's objects.
        assert "seen web" in refusal(
            directive(f'{{{{ fail("seen " ~ resources.ingresses.get("{tenant.name}").metadata.name) }}}}')
        )

        ruinous = spec() | {"templateSnippets": {"backend-directives-x": {"template": "  option sideways\n"}}}
        ruin = config.manifest(ruinous)
        assert "more objects, such as ingresses" in denial(api, ruin)
        assert denial(api, manifests.annotated(ruin, {"tactile.dev/allow-rejections": "true"})) == ""
        assert "sideways" in str(api.warnings)

        assert refusal({"watchedResources": {"later": {"apiVersion": "later.test/v1", "resources": "laters"}}}) == ""
        assert "has not checked" in str(api.warnings)
        assert refusal(stamp("tried")) == ""
        assert api.warnings == []
        config.write(spec() | stamp("first"), version="1")
        assert "unknown" in denial(api, config.manifest({"unknown": 1}, version="1"))
        assert denial(api, config.manifest({"unknown": 1}, version="2")) == ""
        assert "another version" in str(api.warnings)
        assert "more objects" in denial(api, config.manifest(ruinous, version="2"))
        other = config.manifest({"unknown": 1})
        assert denial(api, other | {"metadata": other["metadata"] | {"name": "other"}}) == ""
        assert local.haproxy.reloads == 0

        config.write(spec() | stamp("second"))
        wait_for_stamp([local], "second")


@pytest.mark.parametrize("kind", [CONFIG_MAP, CUSTOM_RESOURCE])
def test_a_configuration_must_pass_its_own_tests(local, lab, admitting, spec, api, tenant, kind):
    def tested(*assertions):
        return spec() | {"validationTests": {"mine": {"assertions": assertions}}}

    install_definition(lab.cluster)
    config = StoredConfig(lab.cluster, tenant.name, kind)
    wrong = tested({"type": "contains", "pattern": "absent"})
    # One that is stored already is served, whatever its tests say.
    config.write(wrong | stamp("first"))
    with admitting(local, config.reference, config.manifest({"unknown": 1})):
        wait_for_stamp([local], "first")
        assert "test 'mine': contains: expected a match of /absent/" in denial(api, config.manifest(wrong))
        refused = tested({"type": "haproxy_valid"}) | directive("option sideways")
        assert "test 'mine': the render fails" in denial(api, config.manifest(refused))

        # Neither this run's --http-port, nor a request, nor a library's test has a say.
        right = tested({"type": "contains", "pattern": ":8080$"}, {"type": "request", "expect": {"status": 418}})
        right["templateSnippets"] = {"base-forwarded-headers": {"template": ""}}
        assert denial(api, config.manifest(right)) == ""
        assert api.warnings == []


def test_slow_tests_leave_time_for_the_rehearsal(local, lab, admitting, spec, api, tenant):
    config = StoredConfig(lab.cluster, tenant.name)
    config.write(spec())
    tests = {f"t{number}": {"assertions": [{"type": "haproxy_valid"}]} for number in range(3000)}
    with admitting(local, config.reference, config.manifest({"unknown": 1})):
        assert denial(api, config.manifest(spec() | {"validationTests": tests})) == ""
        assert len(api.warnings) == 1
        assert "had no time for" in api.warnings[0]


def test_only_the_registered_paths_answer(local, serving, spec, tenant):
    def post(url):
        review = {"uid": "u", "operation": "CREATE", "object": site(tenant, "web", BAD)}
        review["resource"] = {"group": "networking.k8s.io", "version": "v1", "resource": "ingresses"}
        body = json.dumps({"apiVersion": "admission.k8s.io/v1", "request": review}).encode()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(serving.authority_file)
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
        )
        return json.load(opener.open(url, body))["response"]

    serving.equip(local)
    local.start(spec() | BREAKABLE)
    url = serving.tactile_registration(tenant.name)["webhooks"][-1]["clientConfig"]["url"]
    assert post(url)["allowed"] is False
    with pytest.raises(urllib.error.HTTPError, match="404"):
        post(url.rpartition("/")[0] + "/" + "0" * 32)
    assert url.rpartition("/")[2] not in local.process.log()


def test_an_outage_blocks_no_write(local, admitting, spec, api, tenant):
    with admitting(local, spec() | BREAKABLE):
        assert local.process.stop() == 0
        tenant.apply(site(tenant, "web", BAD))
