"""Checks that several families share."""

import base64
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor

from cryptography.hazmat.primitives.serialization import Encoding

from annotations.site import PASSWORD
from harness import pki, wait
from harness.stub import Answer

HERE, ELSEWHERE = "127.1.0.0/16", "192.0.2.0/24, 2001:db8::/32"
PREFLIGHT = {"origin": "https://a.shop.test", "access-control-request-method": "PUT"}


def login(user, password=PASSWORD):
    return {"authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}


def asks_for_a_password(site, realm):
    refused = site.get()
    assert (refused.status, refused.headers["www-authenticate"]) == (401, f'Basic realm="{realm}"')
    assert [site.get("/", each).status for each in (login("ann"), login("ann", "wrong"), login("eve"))] == [
        200,
        401,
        401,
    ]


def is_forbidden(site):
    assert (site.get().status, site.web.requests) == (403, [])


def cors(response):
    prefix = "access-control-"
    return {
        name.lower().removeprefix(prefix): value
        for name, value in response.headers.items()
        if name.lower().startswith(prefix)
    }


def cookie(response):
    """Its name and value, and its attributes."""
    assert response.headers["set-cookie"]
    pair, *attributes = response.headers["set-cookie"].split("; ")
    return pair, set(attributes)


def sticks(site, name):
    """Gives the cookie's attributes."""
    pair, attributes = cookie(site.get())
    first = site.web.requests[-1].address
    assert pair.startswith(f"{name}=")
    assert site.pods(8, "/", {"cookie": f"a=b; {pair}"}) == {first}
    assert "set-cookie" not in site.get("/", {"cookie": pair}).headers
    return attributes


class holding:
    """Keeps one request under way at the Service web."""

    def __init__(self, site):
        self._site, self._release, self._pool = site, threading.Event(), ThreadPoolExecutor()

    def __enter__(self):
        site = self._site
        site.web.answer = lambda request: ("/held" not in request.line or self._release.wait(10)) and Answer()
        self._pool.submit(site.get, "/held")
        return wait.until(lambda: site.web.requests, what="the held request", timeout=1)[0]

    def __exit__(self, *_):
        self._release.set()
        self._pool.shutdown()


def avoids_a_busy_pod(site):
    with holding(site) as held:
        assert held.address not in site.pods(8)


def times_out(site):
    site.web.answers(delay=0.25)
    assert site.get().status == 504


def speaks_http2(site, stub):
    site.get()
    assert [request.line for request in stub.requests][:1] == ["PRI * HTTP/2.0"]


def is_passed_through(site):
    response = site.get(tls=True)
    assert (response.body, response.certificate) == (b"secure", site.backend.certificate.public_bytes(Encoding.DER))
    assert site.get(tls=True, sni="other.test").status == 421


def offers_only_chacha(site):
    context = site.context()
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    assert site.get(tls=context).cipher == "ECDHE-ECDSA-CHACHA20-POLY1305"


def clients(site):
    """Contexts with a valid certificate, with a stranger's, and with none."""
    valid, stranger = pki.client("ann", "staff", site.authority), pki.client("ann", "staff", pki.authority("site"))
    return site.context(valid), site.context(stranger), site.context()


def uses_the_cluster_ip(site):
    assert site.get().body == b"direct"
    assert site.direct.requests[-1].address == site.cluster_ip


def gives_up_connecting(site):
    """The Service stalled accepts no connection. By default there are four tries of 5 s."""
    with site.connect() as connection:
        connection.settimeout(1.5)
        assert site.get(over=connection).status == 503
