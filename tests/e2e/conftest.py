"""One control plane for the run, one Tactile per file and HAProxy series, and one namespace per test."""

import itertools

import pytest

from harness import manifests, network, tools
from harness.fleet import Fleet
from harness.lab import open_lab
from harness.nameserver import Nameserver
from harness.tactile import Tactile
from harness.tenant import Tenant

pytest.register_assert_rewrite("annotations")
_tenant_numbers = itertools.count(1)
_in_use = []


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.failed:
        programs = [program for each in _in_use for program in (each.programs if isinstance(each, Fleet) else [each])]
        report.sections += [(f"Log of {each.name} (HAProxy {each.series})", each.log_tail()) for each in programs]
    return report


@pytest.fixture(scope="session")
def lab():
    with open_lab() as lab:
        lab.cluster.api.apply(manifests.ingress_class())
        yield lab


@pytest.fixture(scope="session")
def api(lab):
    return lab.cluster.api


@pytest.fixture(scope="session")
def nameserver(lab):
    return Nameserver()


@pytest.fixture(scope="module", params=tools.HAPROXY_SERIES)
def series(request):
    return request.param


@pytest.fixture(scope="session")
def spec(nameserver):
    """Builds a spec from library options. Its debounce is short, as on 3.0 nearly every test needs a reload."""
    return lambda **options: {
        "controller": {"debounceInterval": "10ms"},
        "templatingSettings": {"extraContext": {"nameservers": [nameserver.address], **options}},
    }


def _managed(request, tactile):
    _in_use.append(tactile)
    request.addfinalizer(lambda: _in_use.remove(tactile))
    request.addfinalizer(tactile.close)
    return tactile


@pytest.fixture(scope="module")
def shared_tactile(request, lab, series, marker):
    """A Tactile for the tests of one file, which starts it."""
    return _managed(request, Tactile(lab, series))


@pytest.fixture(scope="module")
def proxy(shared_tactile, spec):
    shared_tactile.start(spec())
    return shared_tactile.proxy


@pytest.fixture
def new_tactile(request, lab, series, marker):
    return lambda **options: _managed(request, Tactile(lab, series, **options))


@pytest.fixture
def tactile(new_tactile):
    """A Tactile for one test, which starts it."""
    return new_tactile()


@pytest.fixture
def local(request, lab):
    """The same on the newest series alone, for a test in which HAProxy's version plays no part."""
    return _managed(request, Tactile(lab))


@pytest.fixture
def new_fleet(request, lab):
    return lambda **options: _managed(request, Fleet(lab, **options))


@pytest.fixture
def fleet(new_fleet):
    """Two controllers and three pods of mixed series for one test, which starts them."""
    return new_fleet()


@pytest.fixture
def new_tenant(request, api):
    def make(name=None):
        tenant = Tenant(api, name or f"tenant{next(_tenant_numbers)}")
        request.addfinalizer(tenant.clear)
        return tenant

    return make


@pytest.fixture
def tenant(new_tenant):
    return new_tenant()


@pytest.fixture
def neighbour(new_tenant):
    return new_tenant()


@pytest.fixture(scope="session")
def marker(api):
    """A site that exists before any Tactile starts, so that changing it never needs a reload."""
    tenant = Tenant(api, "marker")
    tenant.site()
    return tenant


@pytest.fixture
def settle(marker):
    """Waits until a proxy reflects every Ingress and EndpointSlice written so far: a watch keeps their order.

    Call it before asserting that a write had no effect.
    """

    def wait(proxy):
        pod = network.new_pod()
        host = f"{pod}.{marker.host}"
        marker.endpoints("web", pod)
        marker.expose(host=host)
        proxy.wait_for({host: pod})

    return wait


@pytest.fixture(scope="session")
def stalled_by_series(lab):
    """For each series, a Tactile that watches a kind which does not exist, and the definition of that kind."""
    started = {}
    for series in tools.HAPROXY_SERIES:
        group = f"series{series.replace('.', '')}.test"
        tactile = Tactile(lab, series)
        tactile.launch({"watchedResources": {"latecomers": {"apiVersion": f"{group}/v1", "resources": "latecomers"}}})
        started[series] = tactile, manifests.custom_resource_definition(group, "Latecomer")
    yield started
    for tactile, _ in started.values():
        tactile.close()


@pytest.fixture
def stalled(request, stalled_by_series, series):
    tactile, definition = stalled_by_series[series]
    return _managed(request, tactile), definition


@pytest.fixture(scope="session", autouse=True)
def _stall_early(request):
    """Lets the 30 s that `stalled` has to wait pass during the other tests."""
    if any("stalled" in item.fixturenames for item in request.session.items):
        request.getfixturevalue("stalled_by_series")
