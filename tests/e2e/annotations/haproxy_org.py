"""haproxy.org/*"""

import time

from annotations import checks
from annotations.checks import ELSEWHERE, HERE, PREFLIGHT, cors
from annotations.site import family

PREFIX = "haproxy.org"
case = family(PREFIX)
ANY = {"auth-realm": "unused"}

for key, networks in (("allow-list", ELSEWHERE), ("whitelist", ELSEWHERE), ("deny-list", HERE), ("blacklist", HERE)):
    case({key: networks})(checks.is_forbidden)


@case({"auth-type": "basic-auth", "auth-secret": "users", "auth-realm": "Staff"})
def basic_auth(site):
    checks.asks_for_a_password(site, "Staff")


@case({"rate-limit-requests": "3", "rate-limit-period": "1h", "rate-limit-status-code": "429"})
def rate_limit(site):
    assert site.statuses(4) == [200, 200, 200, 429]
    time.sleep(0.4)  # With the default period, that is time for one more.
    assert site.get().status == 429


@case({"rate-limit-whitelist": HERE}, {"rate-limit-requests": "1"})
def rate_limit_whitelist(site):
    assert site.statuses(3) == [200] * 3


@case(
    {
        "cors-enable": "true",
        "cors-allow-origin": r"^https://.+\.shop\.test$",
        "cors-allow-methods": "GET, PUT",
        "cors-allow-headers": "X-A",
        "cors-allow-credentials": "true",
        "cors-max-age": "1m",
        "cors-respond-to-options": "true",
    }
)
def cors_settings(site):
    response = site.get("/", PREFLIGHT, method="OPTIONS")
    expected = {
        "allow-origin": PREFLIGHT["origin"],
        "allow-methods": "GET, PUT",
        "allow-headers": "X-A",
        "allow-credentials": "true",
        "max-age": "60",
    }
    assert (response.status, cors(response)) == (204, expected)


@case(
    {
        "request-set-header": "X-A a b\nX-Client %[src]\n",
        "response-set-header": 'Cache-Control "no-store,private"',
        "set-host": "inner.test",
        "path-rewrite": "/foo/(.*) /\\1\n/bar/(.*) /baz/\\1",
    }
)
def edits(site):
    seen = site.seen("/foo/bar/a?b")
    assert seen.line == "GET /baz/a?b HTTP/1.1"
    assert seen.headers.items() >= {"x-a": "a b", "x-client": site.client, "host": "inner.test"}.items()
    assert site.get().headers["cache-control"] == "no-store,private"


@case({"request-redirect": "new.test:8888", "request-redirect-code": "303"})
def redirect(site):
    assert site.get("/a?b").redirect == (303, "http://new.test:8888/a?b")


@case({"ssl-redirect": "true", "ssl-redirect-code": "301", "ssl-redirect-port": "8443"})
def https(site):
    assert site.get("/a/").redirect == (301, f"https://{site.host}:8443/a/")


@case({}, ANY, tls=True)
def https_by_default(site):
    assert site.get().redirect == (302, f"https://{site.host}/")


for key in ("cookie-persistence", "cookie-persistence-no-dynamic"):
    case({key: "route"}, reloads=True)(lambda site: checks.sticks(site, "route"))


@case({"load-balance": "hdr(x-user)"}, reloads=True)
def hashing(site):
    assert len(site.pods(8, "/", {"x-user": "ann"})) == 1


@case({"server-ssl": "true"}, service="secure")
def backend_tls(site):
    assert site.get().body == b"secure"


@case({"server-crt": "client"}, {"server-ca": "ca-as-tls"}, service="secure")
def backend_client_certificate(site):
    backend_tls(site)
    assert "proxy" in site.secure.requests[-1].tls["client"]


@case({"server-ca": "stranger"}, {"server-ssl": "true"}, service="secure")
def backend_verification(site):
    assert (site.get().status, site.secure.requests) == (503, [])


@case({"server-proto": "h2"})
def http2(site):
    checks.speaks_http2(site, site.web)


@case({"backend-config-snippet": "http-response set-header X-Raw %[be_id]"}, reloads=True)
def raw_snippet(site):
    assert site.get().headers.get("x-raw", "").isdigit()


case({"ssl-passthrough": "true"}, service="secure", reloads=True)(checks.is_passed_through)
case({"timeout-server": "100"})(checks.times_out)
