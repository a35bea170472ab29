"""What Kubernetes' ingress-controller-conformance suite demands: one case here for each of its 30 runs.

As there, requests go to ports 80 and 443 of the address in the Ingress's status.
"""

from contextlib import closing

import pytest

from harness import pki, wait
from harness.client import Http1, Proxy
from harness.manifests import path, rule


def published(api, ingress):
    return api.get(ingress)["status"]["loadBalancer"].get("ingress")


def entrance(api, ingress):
    first = wait.until(lambda: published(api, ingress), what="an address in the status", timeout=60)[0]
    return Proxy(80, 443, first.get("ip") or first["hostname"])


def outcome(reply):
    """The Service that answered, or else the status."""
    return reply.echo["service"] if reply.status == 200 else reply.status


class TestDefaultBackend:
    @pytest.fixture(scope="class")
    @classmethod
    def proxy(cls, api, release, class_tenant):
        class_tenant.deploy("anything")
        proxy = entrance(api, class_tenant.ingress("anything", default_backend="anything"))
        release.wait_until_served("first", "anything")
        return proxy

    @pytest.mark.parametrize(
        ("method", "host", "target"),
        [
            ("GET", "first", "/"),
            ("GET", "first", "/some-page"),
            ("POST", "second", "/"),
            ("PUT", None, "/item"),
            ("DELETE", "second", "/item"),
            ("PATCH", "first", "/item"),
        ],
    )
    def test_an_ingress_without_rules_takes_every_request(self, proxy, method, host, target):
        body = None if method in ("GET", "DELETE") else b""
        with closing(Http1(proxy)) as connection:
            reply = connection.request(host or proxy.address, target, [("User-Agent", "tester/1.0")], body, method)

        assert outcome(reply) == "anything"
        assert (reply.echo["method"], reply.echo["target"], reply.echo["protocol"]) == (method, target, "HTTP/1.1")
        assert reply.received("user-agent") == ["tester/1.0"]
        assert reply.protocol == "HTTP/1.1"
        # The app sends no Server header, so that one has to come from the proxy.
        assert {"content-length", "content-type", "date", "server"} - set(reply.headers) == set()


class TestHosts:
    NAMED = "shop.north.test"
    IDENTITY = pki.server(NAMED, use_rsa=True)

    @pytest.fixture(scope="class")
    @classmethod
    def proxy(cls, api, release, class_tenant):
        class_tenant.deploy("named", "wildcard")
        class_tenant.secret("certificate", cls.IDENTITY)
        rules = rule("*.shop.test", path("/", "wildcard")), rule(cls.NAMED, path("/", "named", port="http"))
        proxy = entrance(api, class_tenant.ingress("hosts", *rules, tls={"certificate": [cls.NAMED]}))
        release.wait_until_served(cls.NAMED, "named")
        release.wait_until_served("any.shop.test", "wildcard")
        return proxy

    def test_a_named_host_is_served_over_tls_with_its_certificate(self, proxy):
        assert proxy.certificate(self.NAMED) == self.IDENTITY.certificate
        reply = proxy.get(self.NAMED, tls=True)
        assert (outcome(reply), reply.echo["host"]) == ("named", self.NAMED)

    @pytest.mark.parametrize(("host", "service"), [(NAMED, "named"), ("north.shop.test", "wildcard")])
    def test_a_matching_host_reaches_its_service_unchanged(self, proxy, host, service):
        reply = proxy.get(host)
        assert (outcome(reply), reply.echo["host"]) == (service, host)

    @pytest.mark.parametrize("host", ["blog.north.test", "far.north.shop.test", "shop.test"])
    def test_a_sibling_or_another_depth_is_not_found(self, proxy, host):
        assert outcome(proxy.get(host)) == 404


class TestPaths:
    @pytest.fixture(scope="class")
    @classmethod
    def proxy(cls, api, release, class_tenant):
        routes = {
            "exact": [path("/cart", "cart-only", "Exact")],
            "prefix": [path("/cart", "cart-tree"), path("/docs/api", "api-tree"), path("/docs", "docs-tree")],
            "both": [path("/cart", "cart-tree"), path("/cart", "cart-only", "Exact")],
            "slash": [path("/docs/api/", "api-slash"), path("/cart/", "cart-slash", "Exact")],
        }
        places = {each["backend"]["service"]["name"]: (host, each["path"]) for host in routes for each in routes[host]}
        class_tenant.deploy(*places)
        proxy = entrance(api, class_tenant.ingress("paths", *(rule(host, *routes[host]) for host in routes)))
        for service, (host, target) in places.items():
            release.wait_until_served(host, service, f"{target}/more" if service.endswith("tree") else target)
        return proxy

    @pytest.mark.parametrize(
        ("host", "target", "expected"),
        [
            ("exact", "/cart", "cart-only"),
            ("exact", "/cart/", 404),
            ("exact", "/CART", 404),
            ("exact", "/till", 404),
            ("prefix", "/cart", "cart-tree"),
            ("prefix", "/cart/", "cart-tree"),
            ("prefix", "/CART", 404),
            ("prefix", "/docs/api", "api-tree"),
            ("prefix", "/docs/api/v1", "api-tree"),
            ("prefix", "/docs/faq", "docs-tree"),
            ("prefix", "/docsfaq", 404),
            ("prefix", "/docs/", "docs-tree"),  # The suite has its case of a final slash twice; this is the second.
            ("both", "/cart", "cart-only"),
            ("slash", "/docs/api", "api-slash"),
            ("slash", "/docs/api/", "api-slash"),
            ("slash", "/cart", 404),
        ],
    )
    def test_a_path_is_matched_by_its_type(self, proxy, host, target, expected):
        assert outcome(proxy.get(host, target)) == expected


def test_an_ingress_of_an_unknown_class_gets_no_address_and_no_traffic(api, release, tenant):
    tenant.deploy("web")
    foreign = tenant.ingress("foreign", rule("foreign", path("/", "web")), class_name="nobody-has-this")
    # A watch keeps the order of writes, so once a later Ingress is handled, the first has been too.
    proxy = entrance(api, tenant.expose())
    release.wait_until_served(tenant.host, "web")

    assert not published(api, foreign)
    assert outcome(proxy.get("foreign")) == 404


def test_a_hundred_requests_reach_all_of_ten_pods(api, release, tenant):
    tenant.deploy("many")
    proxy = entrance(api, tenant.ingress("many", default_backend="many"))
    release.wait_until_served("spread", "many")
    tenant.deploy("many", replicas=10)
    pods = {pod["metadata"]["name"] for pod in tenant.pods("many")}
    assert len(pods) == 10

    def ready_endpoints():
        slices = api.items("discovery.k8s.io/v1", "EndpointSlice", tenant.name)
        return sum(endpoint["conditions"]["ready"] for each in slices for endpoint in each["endpoints"])

    wait.equal(ready_endpoints, 10)
    # The proxies have the endpoints by the time that they have a later change.
    tenant.deploy("later")
    tenant.expose("later")
    release.wait_until_served(tenant.host, "later")

    assert {proxy.get("spread").echo["pod"] for _ in range(100)} == pods
