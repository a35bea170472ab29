"""What annotations must never do, and the options that go with them."""

import itertools
import json
import ssl
import subprocess

import pytest

from annotations import checks, haproxy_ingress, haproxy_org, nginx
from annotations.site import CASES, Site
from harness import cli, manifests, network, pki, wait
from harness.manifests import path, rule
from harness.tenant import Tenant
from harness.webhooks import Serving, denial, registered

_numbers = itertools.count()
SECRET = "kept-in-the-environment"
INJECTED = "http-request return status 299"
HOSTILE = (
    f"\n  {INJECTED}\n",
    f"\r\nx-injected: {INJECTED}",
    f'" {INJECTED} "',
    f"' {INJECTED} '",
    f" # {INJECTED}",
    f"; {INJECTED};",
    "$HIDDEN",
    '"${HIDDEN}"',
    "%[env(HIDDEN)]",
    "/../../master.sock",
    "\\",
)


def of_nginx(annotations):
    return {f"{nginx.PREFIX}/{key}": text for key, text in annotations.items()}


@pytest.fixture(scope="module")
def series():
    return "3.4"


@pytest.fixture
def new_site(request, api, local, spec, marker, monkeypatch):
    """Starts a Tactile with those options."""

    def start(**options):
        monkeypatch.setenv("HIDDEN", SECRET)
        site = Site(Tenant(api, f"guarded{next(_numbers)}"), local)
        request.addfinalizer(site.tenant.clear)
        request.addfinalizer(site.close)
        local.start(spec(**options))
        return site

    return start


@pytest.fixture
def site(new_site):
    return new_site()


def wait_for_status(site, status, *arguments, **options):
    wait.equal(lambda: site.get(*arguments, **options).status, status)


def spoiled_annotations():
    """Every declared key with each hostile text, alone and after a valid value, beside the keys that it needs."""
    valid = {f"{case.prefix}/{key}": case for case in CASES for key in case.given | case.proves}
    for family in json.loads(cli.run("migrate", "--list", "--json").stdout):
        for name in (f"{family['prefix']}/{key['key']}" for key in family["keys"]):
            case = valid.get(name)
            others = {f"{case.prefix}/{key}": text for key, text in (case.given | case.proves).items()} if case else {}
            for text in HOSTILE:
                yield others, name, text
                if case:
                    yield others, name, others[name] + text


def test_no_text_in_any_annotation_is_more_than_text(site, neighbour, settle, counted):
    pod = neighbour.site()
    variants = list(spoiled_annotations())
    for start in range(0, len(variants), 500):
        batch, hosts = list(enumerate(variants[start : start + 500], start)), []
        for number, (others, name, text) in batch:
            hosts.append(f"n{number}.{site.tenant.host}")
            annotations = {key: site.fill(value) for key, value in (others | {name: text}).items()}
            obj = manifests.ingress(
                site.tenant.name, f"n{number % 500}", rule(hosts[-1], path("/", "web", port="http"))
            )
            site.tenant.apply(manifests.annotated(obj, annotations))
        settle(site.proxy)
        site.tactile.haproxy.wait_for_handover()
        site.reset()
        for host, (_, variant) in zip(hosts, batch, strict=True):
            response = site.get("/?a=b", {"origin": "https://a.shop.test"}, host=host)
            assert response.status not in (299, 404) or "canary" in str(variant), variant
            assert "x-injected" not in response.headers or "header" in variant[1], variant
            assert SECRET not in f"{response.headers}{response.body}", variant
        assert SECRET not in str([stub.requests for stub in site.stubs])
        configuration = (site.tactile.folder / "haproxy.cfg").read_text()
        assert [each for each in (INJECTED, "HIDDEN", "../") if each in configuration] == []
        site.proxy.wait_for({neighbour.host: pod})
    assert "runtime error" not in site.log()
    assert '"level":"error"' not in site.log()
    counted("Ingresses with hostile text in an annotation", len(variants))


CLOSING = [
    (nginx, "whitelist-source-range", {"whitelist-source-range": "10.0.0.0/33"}),
    (nginx, "allow-list", {"allow-list": "10.0.0.0/8"}),
    (nginx, "auth-secret", nginx.BASIC | {"auth-secret": "gone"}),
    (nginx, "auth-secret", nginx.BASIC | {"auth-secret": "ca"}),
    (nginx, "auth-secret", nginx.BASIC | {"auth-secret": "marker/htpasswd"}),
    (nginx, "auth-type", nginx.BASIC | {"auth-type": "digest"}),
    (nginx, "auth-type", {"auth-type": "basic"}),
    (nginx, "auth-url", {"auth-url": "http://$http_x_judge/check"}),
    (nginx, "auth-urll", {"auth-urll": "@@auth/check"}),
    (nginx, "auth-tls-secret", {"auth-tls-secret": "@@namespace/gone"}),
    (nginx, "enable-modsecurity", {"enable-modsecurity": "true"}),
    (nginx, "configuration-snippet", {"configuration-snippet": "deny all;"}),
    (nginx, "server-snippet", {"server-snippet": "location /admin { return 403; }"}),
    (nginx, "whitelist-source-range", {"whitelist-source-range": ""}),
    (nginx, "auth-snippet", nginx.ASKING | {"auth-snippet": "proxy_set_header X-Tactile-Destination marker_web_80;"}),
    (haproxy_org, "client-ca", {"client-ca": "ca"}),
    (haproxy_org, "allow-list", {"allow-list": "patterns/office"}),
    (haproxy_org, "backend-config-snippet", {"backend-config-snippet": "http-request deny"}),
    (haproxy_ingress, "waf", {"waf": "modsecurity"}),
    (haproxy_ingress, "config-backend", {"config-backend": "http-request deny"}),
]


def test_a_protection_in_error_closes_its_routes_and_no_others(site, settle):
    site.expose({}, name="beside", paths=["/"])
    for number, (family, key, annotations) in enumerate(CLOSING):
        name = f"closed{number}"
        site.expose({f"{family.PREFIX}/{each}": text for each, text in annotations.items()}, name, paths=["/closed"])
        site.tenant.wait_for_warning("Ingress", name, f"{family.PREFIX}/{key} closes the routes")
        settle(site.proxy)
        site.tactile.haproxy.wait_for_handover()
        covers_the_host = key in ("auth-tls-secret", "server-snippet", "client-ca")
        assert [site.get(each).status for each in ("/closed", "/")] == [503, 503 if covers_the_host else 200], key
        site.tenant.delete("Ingress", name)


def test_a_protection_that_is_not_read_closes_its_routes(site):
    for prefix in ("ingress.kubernetes.io", "haproxy.com"):
        site.expose({f"{prefix}/whitelist": checks.HERE})
        site.tenant.wait_for_warning("Ingress", "web", f"{prefix}/whitelist closes the routes")
        wait_for_status(site, 503)
        site.expose({f"{each}/whitelist": checks.HERE for each in (prefix, haproxy_org.PREFIX)})
        wait_for_status(site, 200)
    site.expose({})
    service = manifests.service(site.tenant.name, "web", {"http": 80})
    site.tenant.apply(manifests.annotated(service, {f"{haproxy_ingress.PREFIX}/auth-secret": "users"}))
    site.tenant.wait_for_warning("Ingress", "web", "is read only on an Ingress")
    wait_for_status(site, 503)


def test_an_allowlist_holds_wherever_its_ingress_claims(site):
    tenant = site.tenant
    claims = {
        "hostless": ({"rules": [rule(None, path("/hostless", "web"))]}, "any.test", "/hostless"),
        "wildcard": ({"rules": [rule(f"*.{site.host}", path("/", "web"))]}, f"a.{site.host}", "/"),
        "default": ({"defaultBackend": manifests.backend("web")}, "any.test", "/"),
    }
    for name, (spec, host, url) in claims.items():
        ingress = manifests.ingress(tenant.name, name)
        ingress["spec"] |= spec
        for allowed, status in (("192.0.2.0/24", 403), ("127.0.0.0/8", 200)):
            tenant.apply(manifests.annotated(ingress, of_nginx({"whitelist-source-range": allowed})))
            wait.equal(lambda: site.proxy.get(host, url).status, status)  # noqa: B023


def test_satisfy_any_admits_for_a_reason_alone(site):
    site.expose(of_nginx(nginx.BASIC | {"satisfy": "any", "denylist-source-range": checks.ELSEWHERE}))
    wait_for_status(site, 401)
    either = {"satisfy": "any", "allowlist-source-range": checks.HERE, "auth-response-headers": "X-User"}
    site.expose(of_nginx(nginx.ASKING | either))
    wait_for_status(site, 200)
    assert "x-user" not in site.seen("/", {"x-user": "admin"}).headers


def test_an_ipv6_network_holds_no_ipv4_client(site):
    site.expose(of_nginx({"allowlist-source-range": "::/0"}))
    wait_for_status(site, 403)


def test_the_user_of_a_password_can_be_passed_on(site):
    snippet = "proxy_set_header X-User $remote_user; proxy_set_header Authorization $http_authorization;"
    site.expose(of_nginx(nginx.BASIC | {"configuration-snippet": snippet}))
    wait_for_status(site, 401)
    seen = site.seen("/", checks.login("ann")).headers
    assert (seen["x-user"], seen["authorization"]) == ("ann", checks.login("ann")["authorization"])


def test_a_protected_pattern_leaves_no_request_to_a_wider_route(site):
    site.expose({}, name="open")
    for paths, target, status in (
        (["/café/(.*)"], "/caf%c3%a9/x", 403),
        (["/r/(.*)/(.*)/(.*)/(.*)/edit"], "/r/a/b/c/d/edit/" + "e/" * 1000, 503),
        (["/my files"], "/my%20files", 403),
        (["/adm(?>/|$)(.*)"], "/adm/x", 503),
        (["/admin(/|$)(.*)", "/broken\n"], "/admin/x", 503),
    ):
        site.expose(of_nginx({"use-regex": "true", "allowlist-source-range": checks.ELSEWHERE}), paths=paths)
        wait_for_status(site, status, target)
        assert site.get("/other").status == 200


def test_a_broken_pattern_is_denied_or_set_aside_and_blocks_no_one(lab, api, local, spec, tenant, neighbour):
    def patterned(name, text):
        obj = manifests.ingress(tenant.name, name, rule(tenant.host, path(text, "web", "ImplementationSpecific")))
        return manifests.annotated(obj, of_nginx({"use-regex": "true"}))

    pod, serving = tenant.app(), Serving(lab)
    serving.equip(local)
    tenant.apply(patterned("stored", "/stored/(a"))
    local.start(spec())
    tenant.wait_for_warning("Ingress", "stored", "is no regular expression")
    with registered(api, serving.tactile_registration(tenant.name), patterned("bad", "/(a")):
        assert "is no regular expression" in denial(api, patterned("bad", "/(a"))
        tenant.apply(patterned("good", "/good/(a|b)"))
        routes = {f"{tenant.host}/stored/a": 503, f"{tenant.host}/good/b": pod, neighbour.host: neighbour.site()}
        local.proxy.wait_for(routes)

    # One that doesn't ask for patterns itself is taken at its word.
    tenant.ingress("plain", rule(tenant.host, path("/c(", "web", "ImplementationSpecific")))
    tenant.wait_for_warning("Ingress", "plain", "taken literally")
    local.proxy.wait_for({f"{tenant.host}/c(": pod})


def test_settings_stay_with_their_route_on_a_shared_service(local, spec, tenant):
    pods = {network.new_pod(), network.new_pod()}
    tenant.app()
    tenant.endpoints("web", *pods)
    tenant.expose()
    own = f"own.{tenant.host}"
    settings = of_nginx({"upstream-hash-by": "$host", "upstream-vhost": "inner.test"})
    tenant.apply(manifests.annotated(manifests.ingress(tenant.name, "own", rule(own, path("/", "web"))), settings))
    local.start(spec())
    hashed, plain = ([local.proxy.get(host) for _ in range(10)] for host in (own, tenant.host))
    assert (len({reply.outcome for reply in hashed}), hashed[0].received("host")) == (1, ["inner.test"])
    assert ({reply.outcome for reply in plain}, plain[0].received("host")) == (pods, [tenant.host])


def test_a_client_cannot_send_the_auth_services_header_in_any_spelling(site):
    asking = {"auth-url": "@@auth/check", "auth-headers-succeed": "X_Absent"}
    site.expose({f"{haproxy_ingress.PREFIX}/{key}": text for key, text in asking.items()})
    wait_for_status(site, 200)
    assert {"x_absent", "x-absent"}.isdisjoint(site.seen("/", {"X_Absent": "me", "X-Absent": "me"}).headers)


def test_a_pattern_takes_nothing_from_an_older_namespace(site, neighbour):
    wait.for_a_later_creation(site.expose({}))
    neighbour.app()
    paths = (path(each, "web", "ImplementationSpecific") for each in ("/", "/own/(.*)|.*"))
    obj = manifests.ingress(neighbour.name, "web", rule(site.host, *paths))
    neighbour.apply(manifests.annotated(obj, of_nginx({"use-regex": "true"})))
    wait.until(lambda: site.get("/own/a").body != b"web", what="the newer route")
    assert [site.get("/own/a").status, site.get("/").body, site.get("/a").body] == [200, b"web", b"web"]
    neighbour.wait_for_warning("Ingress", "web", "an older route already has")


def test_another_key_in_error_only_warns(site):
    site.expose(of_nginx({"no-such-key": "1", "proxy-read-timeout": "soon"}))
    for key in ("no-such-key", "proxy-read-timeout"):
        site.tenant.wait_for_warning("Ingress", "web", f"{key} has no effect")
    wait_for_status(site, 200)


def test_a_route_follows_its_secret(site):
    site.expose(of_nginx(nginx.BASIC))
    wait_for_status(site, 200, "/", checks.login("ann"))
    site.tenant.delete("Secret", "htpasswd")
    wait_for_status(site, 503, "/", checks.login("ann"))


def test_only_a_shared_namespace_can_be_referred_to(new_site, tenant, neighbour):
    site = new_site(sharedNamespaces=[tenant.name])
    for owner in (tenant, neighbour):
        owner.apply(manifests.manifest("v1", "Secret", owner.name, "users", stringData={"auth": "eve::sesame"}))
    for owner, status in ((tenant, 200), (neighbour, 503)):
        site.expose(of_nginx(nginx.BASIC | {"auth-secret": f"{owner.name}/users"}))
        wait_for_status(site, status, "/", checks.login("eve", "sesame"))
    site.tenant.wait_for_warning("Ingress", "web", "sharedNamespaces")


@pytest.mark.parametrize(
    "annotations",
    [
        {"use-regex": "true"},
        {"ssl-passthrough": "true"},
        {"auth-tls-secret": "ca"},
        {"server-snippet": "return 403;"},
        {"canary": "true", "canary-weight": "100"},
    ],
    ids=lambda annotations: next(iter(annotations)),
)
def test_a_newcomer_on_a_host_changes_nothing_for_another_namespace(site, neighbour, settle, annotations):
    first = site.expose({}, paths=["/a.c"], tls=True)
    neighbour.app()
    data = {"ca.crt": site.authority.certificate_pem}
    neighbour.apply(manifests.manifest("v1", "Secret", neighbour.name, "ca", stringData=data))
    obj = manifests.ingress(
        neighbour.name, "web", rule(site.host, path("/a.c" if "canary" in annotations else "/z", "web"))
    )
    wait.for_a_later_creation(first)
    neighbour.apply(manifests.annotated(obj, of_nginx(annotations)))
    settle(site.proxy)
    wait.equal(lambda: [site.get("/a.c", tls=secure).body for secure in (None, True)], [b"web", b"web"])
    assert site.get("/abc").status == 404


def test_no_spelling_of_a_path_gets_round_its_protection(site):
    site.expose({}, name="open")
    site.expose(
        of_nginx({"allowlist-source-range": checks.ELSEWHERE}), paths=["/admin", "/@a:b", "/%5Bx'(,$)"], kind="Prefix"
    )
    wait_for_status(site, 403, "/admin")
    spellings = ("/admin%2Fusers", "/%61dmin", "//admin", "/x/../admin", "/x%2f..%2fadmin", "/./admin/")
    spellings += ("/%40a%3ab", "/[x%27%28%2C%24%29")
    assert {each: site.get(each).status for each in spellings} == dict.fromkeys(spellings, 403)


def test_a_certificate_challenge_needs_neither_tls_nor_a_password(site):
    challenge = "/.well-known/acme-challenge/token"
    site.expose(of_nginx(nginx.BASIC | nginx.VERIFYING | {"force-ssl-redirect": "true"}), paths=["/", challenge])
    wait_for_status(site, 308)
    assert [site.get(each).status for each in (challenge, f"{challenge}/../../../a")] == [200, 308]
    site.expose(
        of_nginx(nginx.BASIC | {"satisfy": "any", "allowlist-source-range": checks.ELSEWHERE}), paths=[challenge]
    )
    wait_for_status(site, 403, challenge)


@pytest.mark.parametrize("method", ["PUT", "GET"])
def test_the_body_limit_holds_for_http2_with_no_length(site, method):
    def upload(size):
        url = f"https://{site.proxy.address}:{site.proxy.https_port}/"
        command = ["curl", "-sk", "--http2", "-X", method, "-T", "-", "-H", f"host: {site.host}", "-w", " %{http_code}"]
        return subprocess.run([*command, url], input=b"x" * size, stdout=subprocess.PIPE, timeout=20).stdout.split()[-1]

    site.expose(of_nginx({"proxy-body-size": "100k"}))
    wait_for_status(site, 200)
    assert [upload(size) == b"200" for size in (102400, 102401)] == [True, False]
    assert [len(request.body) for request in site.web.requests] == [0, 102400]


def test_a_session_verified_for_one_host_does_not_open_another(site):
    mine, theirs = f"mine.{site.tenant.host}", f"theirs.{site.tenant.host}"
    for site.host, secret in ((mine, "ca"), (theirs, "stranger")):
        site.expose(of_nginx({"auth-tls-secret": secret}), name=secret, tls=True)
    context = site.context(pki.client("ann", "staff", site.authority))
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    wait_for_status(site, 400, host=theirs, sni=theirs, tls=context)
    wait_for_status(site, 200, host=mine, sni=mine, tls=context)
    with site.connect(context, mine) as first:
        assert [site.get(host=host, over=first).status for host in (mine, theirs)] == [200, 421]
        session = first.session
    for host, admitted in ((mine, True), (theirs, False)):
        with site.connect(context, host, session) as again:
            assert (site.get(host=host, over=again).status == 200) == admitted


def test_defaults_for_ingresses_with_no_annotation(new_site):
    site = new_site(ingressDefaults="nginx")
    site.host = f"a.{site.tenant.host}"
    site.expose({}, tls=True)
    wait_for_status(site, 308)
    nginx.defaults(site)


def test_default_annotations_give_a_global_authentication(new_site):
    site = new_site(defaultAnnotations=of_nginx({"auth-url": "http://$host:1/check"}))
    site.expose({})
    wait_for_status(site, 500)
    site.expose(of_nginx({"enable-global-auth": "false"}))
    wait_for_status(site, 200)


def test_an_allowlist_replaces_the_default_one_under_either_name(new_site):
    site = new_site(defaultAnnotations=of_nginx({"allowlist-source-range": checks.HERE}))
    site.expose(of_nginx({"whitelist-source-range": checks.ELSEWHERE}))
    wait_for_status(site, 403)


def test_a_shadowed_class_is_served_and_keeps_its_status(new_site, api):
    site = new_site(shadowedClasses=["nginx"], publishAddresses=["192.0.2.1"])
    for name in ("nginx", "other", manifests.CLASS):
        site.tenant.ingress(name, rule(site.host, path(f"/{name}", "web", port="http")), class_name=name)

    def addressed():
        ingresses = api.items("networking.k8s.io/v1", "Ingress", site.tenant.name)
        return [each["metadata"]["name"] for each in ingresses if each["status"]["loadBalancer"]]

    wait.until(addressed, what="a status")
    wait_for_status(site, 200, "/nginx")
    assert (site.get("/other").status, addressed()) == (404, [manifests.CLASS])
