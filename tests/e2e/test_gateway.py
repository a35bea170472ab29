"""The Gateway API on one host. library/gateway/tests has the rules of matching."""

import socket
import ssl
from collections import Counter
from contextlib import closing, suppress

import pytest

from harness import gateway_api, manifests, network, pki, wait
from harness.client import Http1, Proxy
from harness.gateway_api import backend, filter_of, gateway, listener, pairs, reasons, route, rule
from harness.load import Load


@pytest.fixture
def gateway_class(api):
    gateway_api.install(api)
    stored = api.apply(gateway_api.gateway_class())
    yield stored
    api.delete(stored)


@pytest.fixture
def open_gateway(gateway_class, tenant):
    """Makes a Gateway with an HTTP and an HTTPS listener, and gives their ports."""
    tenant.secret("edge", pki.server(tenant.host))

    def make(name="edge", secret="edge", **spec):
        ports = Proxy(network.new_port(), network.new_port())
        listeners = listener(ports.http_port), listener(ports.https_port, "HTTPS", secret)
        tenant.apply(gateway(tenant.name, name, *listeners, **spec))
        return ports

    return make


def prefix(path, **conditions):
    return [{"path": {"type": "PathPrefix", "value": path}, **conditions}]


def test_it_starts_when_the_definitions_appear(request, local, spec, api, tenant):
    for definition in api.items("apiextensions.k8s.io/v1", "CustomResourceDefinition"):
        if definition["spec"]["group"] == "gateway.networking.k8s.io":
            name = definition["metadata"]["name"]
            api.delete(manifests.manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", None, name))
            wait.until(
                lambda name=name: name not in str(api.items("apiextensions.k8s.io/v1", "CustomResourceDefinition")),
                what=name,
            )
    pod = tenant.app()
    local.start(spec())
    edge = request.getfixturevalue("open_gateway")()
    tenant.apply(route(tenant.name, "web", rule("web")))
    edge.wait_for({tenant.host: pod})


def test_routes_change_under_load_with_no_reload(tactile, spec, series, tenant, open_gateway):
    edge, host = open_gateway(), tenant.host
    web, canary = tenant.app("web"), tenant.app("canary")
    tenant.apply(route(tenant.name, "web", rule("web"), hosts=[host]))
    tactile.start(spec())
    edge.wait_for({host: web})
    reloads = tactile.haproxy.reloads

    def edit(*rules):
        tenant.apply(route(tenant.name, "web", *rules, hosts=[host]))
        load.advance()

    def ask(path="/", headers=(), method=None):
        with closing(Http1(edge)) as client:
            return client.request(host, path, headers, method=method)

    with Load(edge, host, lambda reply: reply.outcome in (web, canary)) as load:
        for number in range(3):
            name = f"x-never-seen-{number}"
            edit(rule("canary", matches=[{"headers": pairs({name: "on"})}]), rule("web"))
            wait.equal(lambda name=name: ask(headers=[(name, "on")]).outcome, canary)
            assert ask(headers=[(name, "off")]).outcome == web

            edit(rule("canary", matches=prefix("/a", method="PUT", queryParams=pairs({name: "1"}))), rule("web"))
            wait.equal(lambda name=name: ask(f"/a/b?{name}=1", method="PUT").outcome, canary)
            assert ask(f"/a/b?{name}=1").outcome == web

            edit(rule(backend("web", weight=1), backend("canary", weight=number + 1)))
            wait.until(lambda: Counter(ask().outcome for _ in range(40)), lambda seen: len(seen) == 2, what="a split")

            editors = ("RequestHeaderModifier", "ResponseHeaderModifier")
            edit(rule("web", filters=[filter_of(kind, set=pairs({name: kind})) for kind in editors]))
            wait.equal(lambda name=name: (ask().received(name), ask().headers.get(name)), ([editors[0]], editors[1]))

            moved = {"type": "ReplacePrefixMatch", "replacePrefixMatch": f"/v{number}"}
            edit(
                {"matches": prefix("/old"), "filters": [filter_of("RequestRedirect", scheme="https", path=moved)]},
                rule("web", filters=[filter_of("URLRewrite", path=moved)]),
            )
            wait.equal(lambda: ask("/old/a?b").headers.get("location"), f"https://{host}/v{number}/a?b")
            assert ask("/a?b").echo["target"] == f"/v{number}/a?b"

            pod = tenant.app(f"new{number}")
            tenant.apply(route(tenant.name, "new", rule(f"new{number}", matches=prefix("/new")), hosts=[host]))
            edge.wait_for({f"{host}/new": pod})
            tenant.delete("HTTPRoute", "new")
            edge.wait_for({f"{host}/new": web})

    assert load.failures == []
    assert series == "3.0" or tactile.haproxy.reloads == reloads


def test_nothing_leaks_between_gateways_and_ingresses(tactile, spec, tenant, open_gateway):
    identity = pki.server(tenant.host)
    tenant.secret("inner", identity)
    outer, inner = open_gateway(), open_gateway("inner", "inner")
    pod, ingress_pod = tenant.app(), tenant.site("shop", "shop.test")
    tenant.apply(route(tenant.name, "web", rule("web"), parent="inner", hosts=[tenant.host]))
    tactile.start(spec())

    inner.wait_for({tenant.host: pod, "shop.test": 404})
    outer.wait_for({tenant.host: 404, "shop.test": 404}, timeout=0)
    tactile.proxy.wait_for({tenant.host: 404, "shop.test": ingress_pod}, timeout=0)
    assert inner.certificate(tenant.host) == identity.certificate
    assert identity.certificate not in (outer.certificate(tenant.host), tactile.proxy.certificate(tenant.host))

    reloads, renewed = tactile.haproxy.reloads, pki.server(tenant.host)
    tenant.secret("inner", renewed)
    inner.wait_for_certificate(tenant.host, renewed.certificate)
    assert tactile.haproxy.reloads == reloads


def test_text_in_a_route_stays_text(tactile, spec, tenant, open_gateway):
    edge, pod = open_gateway(), tenant.app()
    tenant.apply(route(tenant.name, "web", rule("web")))
    tactile.start(spec())
    reloads = tactile.haproxy.reloads
    awkward = 'a"b\\; del map #0 <<\t%[env(HOME)] $HOME ]]--{é}' + "\\ ;" * 1200 + "."
    written = {f"x-{number}": f"{number}{awkward}" for number in range(2)}
    matches = [{"queryParams": pairs({"q": "a b;#\n\x7f"})}]
    tenant.apply(
        route(
            tenant.name,
            "web",
            rule("web", matches=matches, filters=[filter_of("RequestHeaderModifier", set=pairs(written))]),
        )
    )

    def received():
        reply = edge.get(tenant.host, "/?q=a+b;%23%0A%7f")
        return {name: "".join(reply.received(name)) for name in written}

    wait.equal(received, written)
    assert edge.get(tenant.host).outcome == 404 != pod
    assert tactile.haproxy.reloads == reloads


def test_a_path_may_have_a_thousand_conditional_rules(local, spec, tenant, open_gateway):
    edge, pod = open_gateway(), tenant.app()
    local.start(spec())
    for number in range(16):
        matches = [{"headers": pairs({"x-branch": f"{number}-{each}"})} for each in range(64)]
        tenant.apply(route(tenant.name, f"web{number}", rule("web", matches=matches)))
    wait.equal(lambda: edge.get(tenant.host, headers=[("x-branch", "15-63")]).outcome, pod)
    assert edge.get(tenant.host, headers=[("x-branch", "16-0")]).outcome == 404


def test_a_mirror_gets_the_body_and_delays_nothing(tactile, spec, tenant, open_gateway):
    edge, pod, port = open_gateway(), tenant.app(), network.new_port()
    tenant.apply(manifests.service(tenant.name, "copy"))
    tenant.endpoints("copy", network.new_pod(), ports={"http": port})
    tenant.apply(
        route(tenant.name, "web", rule("web", filters=[filter_of("RequestMirror", backendRef=backend("copy"))]))
    )
    tactile.start(spec())
    with socket.create_server(("", port)) as silent, closing(Http1(edge)) as client:
        assert client.request(tenant.host, "/large", body=b"x" * 100_000).outcome == pod
        assert (
            client.request(tenant.host, "/a?b", [("x-tactile-mirror", "other")], b"hello", "PATCH").echo["body"]
            == "hello"
        )
        silent.settimeout(10)
        with silent.accept()[0] as copy:
            text = copy.recv(65536)
    assert text.startswith(b"PATCH /a?b HTTP/1.1\r\n")
    assert text.endswith(b"\r\n\r\nhello")


@pytest.mark.parametrize("tickets", [True, False])
def test_a_session_from_another_port_is_no_way_around_client_verification(tactile, spec, tenant, open_gateway, tickets):
    authority = pki.authority("clients")
    tenant.apply(manifests.manifest("v1", "ConfigMap", tenant.name, "ca", data={"ca.crt": authority.certificate_pem}))
    validation = {"caCertificateRefs": [{"group": "", "kind": "ConfigMap", "name": "ca"}]}
    public, guarded = open_gateway(), open_gateway("guarded", tls={"frontend": {"default": {"validation": validation}}})
    tactile.start(spec())

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode, context.maximum_version = False, ssl.CERT_NONE, ssl.TLSVersion.TLSv1_2
    context.options |= 0 if tickets else ssl.OP_NO_TICKET

    def handshake(proxy, session=None):
        with context.wrap_socket(socket.create_connection(("127.0.0.1", proxy.https_port)), session=session) as secure:
            secure.sendall(b"GET / HTTP/1.1\r\nhost: a\r\n\r\n")
            assert secure.recv(12) == b"HTTP/1.1 404"
            return secure.session

    session = handshake(public)
    with pytest.raises(ssl.SSLError):
        handshake(guarded, session)
    context.load_cert_chain(*pki.client("user", "group", authority).write(tactile.scratch / "client"))
    handshake(guarded)


def test_a_client_of_a_replaced_authority_cannot_resume_its_session(tactile, spec, tenant, open_gateway):
    def trust(authority):
        data = {"ca.crt": authority.certificate_pem}
        tenant.apply(manifests.manifest("v1", "ConfigMap", tenant.name, "ca", data=data))

    def session_after(session):
        """None if it is refused."""
        plain = socket.create_connection(("127.0.0.1", guarded.https_port))
        with suppress(ssl.SSLError), context.wrap_socket(plain, session=session) as secure:
            return secure.session

    trust(old := pki.authority("old"))
    validation = {"caCertificateRefs": [{"group": "", "kind": "ConfigMap", "name": "ca"}]}
    guarded = open_gateway(tls={"frontend": {"default": {"validation": validation}}})
    tactile.start(spec())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode, context.maximum_version = False, ssl.CERT_NONE, ssl.TLSVersion.TLSv1_2
    context.load_cert_chain(*pki.client("user", "group", old).write(tactile.scratch / "client"))
    session = session_after(None)
    assert session_after(session)

    trust(pki.authority("new"))
    wait.equal(lambda: session_after(None), None)
    tactile.haproxy.wait_for_handover()
    assert session_after(session) is None


def test_a_split_greeting_is_no_way_around_an_https_listener(tactile, spec, gateway_class, tenant):
    port = network.new_port()
    tenant.secret("edge", pki.server(tenant.host))
    tenant.app()
    listeners = listener(port, "HTTPS", "edge", hostname=tenant.host), listener(port, "TLS", "edge")
    listeners[1]["tls"]["mode"] = "Terminate"
    tenant.apply(gateway(tenant.name, "edge", *listeners))
    tenant.apply(route(tenant.name, "web", rule("web")))
    tactile.start(spec())
    assert Proxy(0, port).get(tenant.host, tls=True).received("x-forwarded-proto") == ["https"]

    incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    secure = context.wrap_bio(incoming, outgoing, server_hostname=tenant.host)
    with socket.create_connection(("127.0.0.1", port), timeout=10) as plain, suppress(ssl.SSLError, ConnectionError):
        with pytest.raises(ssl.SSLWantReadError):
            secure.do_handshake()
        hello = outgoing.read()
        plain.sendall(b"".join(hello[:3] + len(part).to_bytes(2) + part for part in (hello[5:65], hello[65:])))
        answer = b""
        while data := plain.recv(65536):
            incoming.write(data)
            with suppress(ssl.SSLWantReadError):
                secure.write(f"GET / HTTP/1.0\r\nhost: {tenant.host}\r\n\r\n".encode())
                answer += secure.read()
            plain.sendall(outgoing.read())
    assert b"address" not in answer or b"x-forwarded-proto" in answer


def test_a_wider_listener_cannot_bring_a_certificate_for_anothers_name(local, spec, gateway_class, tenant):
    port, host = network.new_port(), f"shop.{tenant.host}"
    rightful, other = pki.server(f"*.{tenant.host}"), pki.server(host, "other.test")
    tenant.secret("rightful", rightful)
    tenant.secret("other", other)
    close = listener(port, "HTTPS", "rightful", hostname=f"*.{tenant.host}", name="close")
    tenant.apply(gateway(tenant.name, "edge", close, listener(port, "HTTPS", "other", hostname="*.test")))
    local.start(spec())
    assert Proxy(0, port).certificate(host) == rightful.certificate
    assert Proxy(0, port).certificate("other.test") == other.certificate


def test_a_header_that_does_not_fit_fails_the_request(tactile, spec, tenant, open_gateway):
    edge, pod = open_gateway(), tenant.app()
    editor = filter_of("RequestHeaderModifier", set=pairs({"authorization": "x" * 3000}))
    tenant.apply(route(tenant.name, "web", rule("web", filters=[editor])))
    tactile.start(spec())
    assert edge.get(tenant.host).outcome == pod
    assert edge.get(tenant.host, headers=[("a", "x" * 7000), ("b", "x" * 7000)]).status == 503


class TestStatus:
    FOREIGN = "example.test/other"

    def foreign_entry(self, message):
        condition = {
            "type": "Accepted",
            "status": "True",
            "reason": "Accepted",
            "message": message,
            "lastTransitionTime": "2020-01-01T00:00:00Z",
        }
        return {"parentRef": {"name": "theirs"}, "controllerName": self.FOREIGN, "conditions": [condition]}

    def parents(self, api, obj):
        return {entry["controllerName"]: entry for entry in api.get(obj).get("status", {}).get("parents", [])}

    def test_other_controllers_entries_stay(self, local, spec, api, tenant, open_gateway):
        open_gateway()
        web = tenant.apply(route(tenant.name, "web", rule("web")))
        untouched = tenant.apply(route(tenant.name, "foreign", rule("web"), parent="theirs"))
        theirs = api.patch_status(web, {"parents": [self.foreign_entry("first")]})["status"]["parents"][0]
        local.start(spec())

        def ours():
            return reasons(self.parents(api, web).get(gateway_api.CONTROLLER, {})).get("ResolvedRefs")

        wait.equal(ours, "BackendNotFound")
        tenant.app()
        wait.equal(ours, "ResolvedRefs")
        assert self.parents(api, web)[self.FOREIGN] == theirs

        # Our entry goes even though the route left while no controller ran.
        local.close()
        tenant.apply(route(tenant.name, "web", rule("web"), parent="theirs"))
        local.start(spec())
        wait.equal(lambda: self.parents(api, web), {self.FOREIGN: theirs})
        assert api.get(untouched) == untouched

    def test_a_write_never_rests_on_an_old_version(self, local, spec, api, tenant, open_gateway):
        open_gateway()
        web = tenant.apply(route(tenant.name, "web", rule("web")))
        local.start(spec())
        for number in range(30):
            generation = tenant.apply(route(tenant.name, "web", rule(f"web{number}")))["metadata"]["generation"]
            api.patch_status(web, {"parents": [self.foreign_entry(str(number))]})
            found = wait.until(lambda: self.parents(api, web), lambda found: len(found) == 2, what="both entries")
            assert found[self.FOREIGN]["conditions"][0]["message"] == str(number)
        wait.equal(
            lambda: self.parents(api, web)[gateway_api.CONTROLLER]["conditions"][0]["observedGeneration"], generation
        )


def test_each_gateway_has_a_service_whose_ports_stay(local, spec, api, gateway_class, tenant, neighbour):
    home = neighbour.name
    neighbour.apply(manifests.service(home, "proxy", selector={"app": "proxy"}, type="LoadBalancer"))
    first = network.new_port()
    assert [network.new_port(), network.new_port()] == [first + 1, first + 2]
    local.options["--namespace"] = home
    # So few that the hashes collide.
    config = spec(gatewayServiceModel=f"{home}/proxy", gatewayPodPorts={"first": first, "last": first + 2})
    local.start(config)

    def services():
        found = api.items("v1", "Service", home)
        label = "gateway.networking.k8s.io/gateway-name"
        return {each["metadata"]["labels"][label]: each for each in found if "labels" in each["metadata"]}

    def ports():
        return {name: each["spec"]["ports"][0]["targetPort"] for name, each in services().items()}

    def add(name):
        pods[name] = tenant.app(name)
        tenant.apply(route(tenant.name, name, rule(name), parent=name))
        return tenant.apply(gateway(tenant.name, name, listener(80)))

    def wait_until_served(*names):
        found = wait.until(ports, lambda found: set(found) == set(names), what="the Services")
        for name, port in found.items():
            Proxy(port, 0).wait_for({"any.test": pods[name]})
        return found

    pods = {}
    b, _, _ = add("b"), add("c"), add("d")
    before = wait_until_served("b", "c", "d")
    wait.equal(lambda: reasons(api.get(b)["status"])["Programmed"], "AddressNotAssigned")
    service = services()["b"] | {"apiVersion": "v1", "kind": "Service"}
    assert service["spec"]["selector"] == {"app": "proxy"}
    api.patch_status(service, {"loadBalancer": {"ingress": [{"ip": "192.0.2.7"}]}})
    wait.equal(lambda: api.get(b)["status"].get("addresses"), [{"type": "IPAddress", "value": "192.0.2.7"}])

    local.close()
    tenant.delete("Gateway", "c")
    add("a")
    local.start(config)
    assert wait_until_served("a", "b", "d") == {"a": before["c"], "b": before["b"], "d": before["d"]}
    tenant.clear()
    wait.equal(services, {})


def test_a_taken_port_harms_only_its_gateway(local, spec, tenant, neighbour, open_gateway):
    pod = tenant.app()
    tenant.apply(route(tenant.name, "web", rule("web")))
    local.start(spec())
    with socket.create_server(("127.0.0.1", taken := network.new_port())):
        tenant.apply(gateway(tenant.name, "late", listener(taken)))
        tenant.wait_for_warning("Gateway", "late", "cannot bind")
        local.proxy.wait_for({neighbour.host: neighbour.site()})
        open_gateway().wait_for({tenant.host: pod})
