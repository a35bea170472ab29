"""What passes through the proxy, and what it adds."""

import json
import socket
from contextlib import closing
from dataclasses import replace
from http.client import HTTPResponse

import pytest

from harness import network, pki
from harness.client import Http1, Http2

FORGED = [
    ("X-Forwarded-For", "192.0.2.1"),
    ("x-forwarded-for", "192.0.2.2"),
    ("X-Forwarded-Proto", "forged"),
    ("X-Forwarded-Host", "forged.test"),
    ("X-Forwarded-Port", "1"),
    ("X-Real-IP", "192.0.2.3"),
    ("Forwarded", "for=192.0.2.4"),
    ("X-Forwarded-Prefix", "/forged"),
    ("X-Forwarded-Scheme", "forged"),
]


@pytest.fixture
def host(proxy, tenant):
    identity = pki.server(tenant.host)
    tenant.secret("web", identity)
    proxy.wait_for({tenant.host: tenant.site(secret="web")})
    proxy.wait_for_certificate(tenant.host, identity.certificate)
    return tenant.host


def forwarding(reply):
    return sorted((name, value) for name, value in reply.echo["headers"] if "forwarded" in name or name == "x-real-ip")


def test_a_request_arrives_as_it_was_sent(proxy, host):
    target, body = "/Some/path%20here/?q=a%2Fb&next=/../x", "0123456789" * 100_000
    for tls in (False, True):  # Having a certificate brings no redirect.
        with closing(Http1(proxy, tls=tls)) as client:
            reply = client.request(host, target, [("X-Custom", "kept")], body.encode())
        assert (reply.echo["method"], reply.echo["target"]) == ("POST", target)
        assert (reply.received("host"), reply.received("x-custom")) == ([host], ["kept"])
        assert reply.echo["body"] == body


def test_http2_routes_each_stream(proxy, tenant, host):
    other = f"other.{host}"
    pod = tenant.site("other", other)
    proxy.wait_for({other: pod})
    with closing(Http2(proxy)) as client:
        outcomes = [client.request(name, "/a").outcome for name in (host, other, f"{other}:443", "unknown.test")]
    assert outcomes == [proxy.get(host).outcome, pod, pod, 404]


def test_websockets(proxy, host):
    for tls in (False, True):
        with proxy.websocket(host, tls=tls) as websocket:
            for message in ("short", "long" * 50_000):
                websocket.send(message)
                assert websocket.recv(10) == message


def test_forwarded_headers_are_set_and_cannot_be_forged(proxy, host):
    # On this address, the client's own address is the same one.
    client_address = str(network.PODS[1])
    outside = replace(proxy, address=client_address)
    clients = [
        (Http1(outside), "http", proxy.http_port),
        (Http1(outside, tls=True), "https", proxy.https_port),
        (Http2(outside), "https", proxy.https_port),
    ]
    for client, scheme, port in clients:
        expected = [
            ("x-forwarded-for", client_address),
            ("x-forwarded-host", host),
            ("x-forwarded-port", str(port)),
            ("x-forwarded-proto", scheme),
            ("x-real-ip", client_address),
        ]
        with closing(client):
            # The last path needs normalising, which takes another way through the rules.
            for url, headers in (("/", []), ("/", FORGED), ("//a/../b", FORGED)):
                assert forwarding(client.request(host, url, headers)) == expected


def test_error_pages_can_be_replaced(tactile, spec, tenant):
    def page(status):
        return {
            "template": f"HTTP/1.1 {status} Sorry\r\nContent-Type: text/plain\r\nX-Page: ours\r\n\r\nour {status}\n"
        }

    tenant.app("empty")
    tenant.endpoints("empty")
    tenant.expose("empty")
    tenant.expose("absent", f"absent.{tenant.host}")
    tactile.start(spec() | {"files": {"404.http": page(404), "503.http": page(503)}})
    for name, status in (("unknown.test", 404), (tenant.host, 503), (f"absent.{tenant.host}", 503)):
        reply = tactile.proxy.get(name)
        assert (reply.status, reply.headers.get("x-page"), reply.body) == (status, "ours", f"our {status}\n".encode())


def test_only_a_trusted_source_may_name_the_client(tactile, spec, tenant):
    def client_seen(source, preamble):
        with socket.create_connection(("127.0.0.1", tactile.proxy.http_port), 10, (source, 0)) as connection:
            connection.sendall(preamble + f"GET / HTTP/1.1\r\nHost: {tenant.host}\r\n\r\n".encode())
            response = HTTPResponse(connection)
            response.begin()
            seen = dict(json.load(response)["headers"]) if response.status == 200 else None
        return seen and [seen["x-forwarded-for"], seen["x-forwarded-port"]]

    tenant.site()
    tactile.start(spec(proxyProtocolFrom=["127.0.0.2/31"]))
    header = b"PROXY TCP4 203.0.113.9 198.51.100.1 5000 80\r\n"
    assert client_seen("127.0.0.3", header) == ["203.0.113.9", "80"]
    assert client_seen("127.0.0.4", b"") == ["127.0.0.4", str(tactile.proxy.http_port)]
    assert client_seen("127.0.0.4", header) is None
