"""Every annotation that takes effect, proven by requests. The cases are in annotations/."""

import itertools
import json
from http.client import HTTPException

import pytest
from websockets.exceptions import WebSocketException

from annotations import haproxy_ingress, haproxy_org, nginx  # noqa: F401  Importing them registers their cases.
from annotations.site import CASES, Site
from harness import cli
from harness.tenant import Tenant

_numbers = itertools.count()
# It needs an option, and so has a test of its own in test_annotation_guards.py.
PROVEN_ELSEWHERE = {f"{nginx.PREFIX}/enable-global-auth"}


@pytest.fixture(scope="module")
def shared_site(api, spec, shared_tactile):
    tactile, tenant = shared_tactile, Tenant(api, f"annotated{next(_numbers)}")
    site = Site(tenant, tactile)
    # Fetching on demand would leave `settle` nothing to wait for.
    stores = {"watchedResources": {kind: {"store": "full"} for kind in ("secrets", "configmaps")}}
    tactile.start(spec(allowRawSnippets=True) | stores)
    yield site
    site.close()
    tenant.clear()


@pytest.fixture
def site(shared_site, api, settle):
    site = shared_site
    site.host = f"case{next(_numbers)}.{site.tenant.host}"
    yield site
    for ingress in api.items("networking.k8s.io/v1", "Ingress", site.tenant.name):
        site.tenant.delete("Ingress", ingress["metadata"]["name"])
    settle(site.proxy)


def failure(site, case):
    site.reset()
    try:
        case.check(site)
    except (AssertionError, KeyError, ValueError, OSError, HTTPException, WebSocketException) as error:
        return error


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_it_takes_effect(site, series, settle, case):
    def expose(without=None):
        chosen = {f"{case.prefix}/{key}": text for key, text in (case.given | case.proves).items() if key != without}
        site.expose(chosen, **case.ingress)
        settle(site.proxy)
        site.tactile.haproxy.wait_for_handover()

    reloads = site.tactile.haproxy.reloads
    expose()
    if series == "3.0" and "connect" in case.name and "timeout" in case.name:
        assert failure(site, case), "the manual says that this needs 3.4"
        return
    site.reset()
    case.check(site)
    assert "runtime error" not in site.log()
    if series == "3.0":
        return
    for key in case.proves:
        expose(without=key)
        assert failure(site, case), f"the check passes without {key}"
    assert case.reloads or site.tactile.haproxy.reloads == reloads


def test_every_supported_annotation_has_a_case():
    families = json.loads(cli.run("migrate", "--list", "--json").stdout)
    supported = {
        f"{family['prefix']}/{key['key']}"
        for family in families
        for key in family["keys"]
        if key["support"] != "unsupported"
    }
    assert supported == {f"{case.prefix}/{key}" for case in CASES for key in case.proves} | PROVEN_ELSEWHERE
    assert sum(name.startswith(nginx.PREFIX) for name in supported) >= 100
