"""One cluster with real pods for the run, one release per file, and one namespace per test."""

import pytest

from harness.node.cluster import open_cluster
from harness.node.release import Release
from harness.node.tenant import PodTenant

_open = []
_namespaces = []


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.failed:
        report.sections += [(f"State of {each.namespace}", each.report()) for each in _open]
    return report


def _until_end_of(request, owner):
    """`owner` is whatever has a `namespace`, a `report` and a `close`."""

    def close():
        _open.remove(owner)
        owner.close()

    _open.append(owner)
    _namespaces.append(owner.namespace)
    request.addfinalizer(close)
    return owner


@pytest.fixture(scope="session")
def cluster():
    with open_cluster() as cluster:
        yield cluster
        if _namespaces:  # Their deletion has begun. A namespace that something blocks fails the run here.
            cluster.kubectl("delete", "namespaces", *_namespaces, "--ignore-not-found", "--timeout=2m")


@pytest.fixture(scope="session")
def api(cluster):
    return cluster.api


@pytest.fixture(scope="module")
def values():
    """Those of `release`. A file may override this fixture."""
    return {}


@pytest.fixture(scope="module")
def release(request, cluster, values):
    """The release `tactile`, installed, which the tests of one file share."""
    shared = _until_end_of(request, Release(cluster))
    shared.install(values)
    return shared


@pytest.fixture
def new_release(request, cluster):
    """Makes a release for one test, which installs it. Beside another one, it needs a name and a class of its own."""
    return lambda name="tactile": _until_end_of(request, Release(cluster, name))


@pytest.fixture
def new_tenant(request, cluster):
    return lambda: _until_end_of(request, PodTenant(cluster))


@pytest.fixture
def tenant(new_tenant):
    """An empty namespace. `tenant.deploy("web")` runs an app in it, and `tenant.expose()` adds an Ingress."""
    return new_tenant()


@pytest.fixture(scope="class")
def class_tenant(request, cluster):
    """The same, shared by the tests of one class."""
    return _until_end_of(request, PodTenant(cluster))


@pytest.fixture(scope="module")
def module_tenant(request, cluster):
    """The same, shared by the tests of one file."""
    return _until_end_of(request, PodTenant(cluster))
