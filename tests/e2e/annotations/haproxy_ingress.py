"""haproxy-ingress.github.io/*"""

import base64

from annotations import checks
from annotations.checks import ELSEWHERE, HERE, PREFLIGHT, cors
from annotations.site import family
from harness import wait
from harness.stub import Answer

PREFIX = "haproxy-ingress.github.io"
case = family(PREFIX)
VERIFYING = {"auth-tls-secret": "ca"}

case({"allowlist-source-range": f"127.0.0.0/8,!{HERE}"})(checks.is_forbidden)
case({"whitelist-source-range": ELSEWHERE})(checks.is_forbidden)
case({"denylist-source-range": HERE})(checks.is_forbidden)


@case({"auth-secret": "htpasswd", "auth-realm": "Staff"})
def basic_auth(site):
    checks.asks_for_a_password(site, "Staff")


@case(
    {
        "auth-url": "svc://auth:80/check",
        "auth-method": "*",
        "auth-headers-request": "X-*",
        "auth-headers-succeed": "X-User-*",
        "auth-headers-fail": "X-Why",
    }
)
def external_auth(site):
    answered = [("x-user-name", "ann"), ("x-why", "because"), ("x-secret", "1")]
    site.auth.answers(200, answered)
    seen = site.seen("/", {"x-token": "t", "cookie": "a", "x-user-role": "admin"}, method="PUT").headers
    (asked,) = site.auth.requests
    assert (asked.line, asked.headers["x-token"], asked.headers.get("cookie")) == ("PUT /check HTTP/1.1", "t", None)
    assert [seen.get(name) for name in ("x-user-name", "x-user-role", "x-secret")] == ["ann", None, None]
    site.auth.answers(402, answered)
    refused = site.get()
    assert (refused.status, refused.headers["x-why"], refused.headers["x-secret"]) == (402, "because", None)


@case({"auth-signin": "https://login.test/?rd=%[path]"}, {"auth-url": "@@auth"})
def signin(site):
    site.auth.answers(403)
    assert site.get("/a").redirect == (302, "https://login.test/?rd=/a")


@case(
    {"oauth": "oauth2_proxy", "oauth-uri-prefix": "/sso", "oauth-headers": "X-User:X-Auth-Request-User"},
    paths=["/", "/sso"],
)
def oauth(site):
    site.web.answer = lambda request: Answer(
        401 if "/sso/auth" in request.line and "cookie" not in request.headers else 200,
        [("x-auth-request-user", "ann")],
    )
    assert site.get("/a").redirect == (302, "/sso/start?rd=/a")
    assert site.get("/sso/start").status == 200
    assert site.seen("/a", {"cookie": "s", "x-user": "eve"}).headers["x-user"] == "ann"


@case(VERIFYING | {"auth-tls-cert-header": "true", "auth-tls-error-page": "https://help.test/"}, tls=True, reloads=True)
def client_certificates(site):
    valid, stranger, none = checks.clients(site)
    assert [site.get(tls=each).redirect for each in (stranger, none)] == [(302, "https://help.test/")] * 2
    seen = site.seen(tls=valid).headers
    assert (seen["x-ssl-client-cn"], len(seen["x-ssl-client-sha1"])) == ("ann", 40)
    assert base64.b64decode(seen.get("x-ssl-client-cert", "")).startswith(b"0")


@case({"auth-tls-verify-client": "optional_no_ca"}, VERIFYING, tls=True, reloads=True)
def unverified_clients(site):
    assert site.seen(tls=checks.clients(site)[1]).headers.get("x-ssl-client-cn") == "ann"


@case({"limit-rps": "2"})
def rate_limit(site):
    assert site.statuses(3) == [200, 200, 429]


@case({"limit-connections": "1"})
def connections(site):
    with checks.holding(site):
        assert site.get().status == 429


@case({"limit-whitelist": HERE}, {"limit-rps": "1"})
def limit_whitelist(site):
    assert site.statuses(3) == [200] * 3


@case({"proxy-body-size": "1k"})
def body_size(site):
    assert [site.get(method="PUT", body=b"x" * size).status for size in (1024, 1025)] == [200, 413]


@case({"app-root": "/app", "redirect-from": "old.@@host", "redirect-from-code": "301", "server-alias": "alias.@@host"})
def hosts(site):
    assert site.get().redirect == (302, "/app")
    assert site.get("/a?b", host=f"old.{site.host}").redirect == (301, f"http://{site.host}/a?b")
    assert site.get("/a", host=f"alias.{site.host}").body == b"web"


@case({"redirect-to": "https://new.test/login", "redirect-to-code": "307"})
def redirect(site):
    assert site.get("/a").redirect == (307, "https://new.test/login")


@case({"rewrite-target": "/y"}, paths=["/abc"])
def rewrite(site):
    assert [site.seen(each).line.split()[1] for each in ("/abc", "/abc/", "/ABC/x?z")] == ["/y", "/y/", "/y/x?z"]


@case({"path-type": "regex"}, {"rewrite-target": r"/item/\1"}, paths=["/p([0-9]+)"])
def regex(site):
    assert site.seen("/p12").line == "GET /item/12 HTTP/1.1"
    assert site.get("/P12").status == 404


@case(
    {"ssl-redirect-code": "301", "hsts-max-age": "60", "hsts-include-subdomains": "true", "hsts-preload": "true"},
    tls=True,
)
def https(site):
    assert site.get("/a/").redirect == (301, f"https://{site.host}/a/")
    assert site.get(tls=True).headers["strict-transport-security"] == "max-age=60; includeSubDomains; preload"


@case({"ssl-redirect": "false", "hsts": "false"}, tls=True)
def no_https(site):
    assert (site.get().status, site.get(tls=True).headers["strict-transport-security"]) == (200, None)


@case(
    {
        "cors-enable": "true",
        "cors-allow-origin": "https://one.test",
        "cors-allow-origin-regex": r"^https://[a-z]+\.shop\.test$",
        "cors-allow-methods": "PUT",
        "cors-allow-headers": "X-A",
        "cors-expose-headers": "X-B",
        "cors-allow-credentials": "false",
        "cors-max-age": "60",
    }
)
def cors_settings(site):
    expected = {"allow-methods": "PUT", "allow-headers": "X-A", "expose-headers": "X-B", "max-age": "60"}
    for origin in (PREFLIGHT["origin"], "https://one.test"):
        assert cors(site.get("/", {"origin": origin}, method="OPTIONS")) == expected | {"allow-origin": origin}
    assert cors(site.get("/", {"origin": "https://two.test"})) == {}


@case(
    {
        f"{side}-{verb}-headers": text
        for side in ("request", "response")
        for verb, text in (("set", "x-a: 1"), ("add", "x-b 2"), ("del", "x-c"))
    }
)
def headers(site):
    given = {"x-a": "0", "x-b": "0", "x-c": "0"}
    site.web.answers(200, list(given.items()))
    answered = site.get("/", given).headers
    assert [site.web.requests[-1].headers.get(name) for name in given] == ["1", "0, 2", None]
    assert [answered.get_all(name) for name in given] == [["1"], ["0", "2"], None]


@case({"headers": "host: %[service].%[namespace].svc"})
def headers_by_their_old_name(site):
    assert site.seen().headers["host"] == f"web.{site.tenant.name}.svc"


@case(
    {
        "affinity": "cookie",
        "session-cookie-name": "route",
        "session-cookie-domain": "shop.test",
        "session-cookie-same-site": "true",
    },
    reloads=True,
)
def affinity(site):
    assert checks.sticks(site, "route") == {"Path=/", "HttpOnly", "Domain=shop.test", "SameSite=None", "Secure"}


@case({"backend-protocol": "grpc"})
def grpc(site):
    checks.speaks_http2(site, site.web)


@case(
    {"secure-backends": "true", "secure-sni": "backend.test", "secure-crt-secret": "client"},
    {"secure-verify-ca-secret": "ca"},
    service="secure",
)
def backend_tls(site):
    assert site.get().body == b"secure"
    assert site.secure.requests[-1].tls["name"] == "backend.test"
    assert "proxy" in site.secure.requests[-1].tls["client"]


@case({"secure-verify-ca-secret": "stranger"}, {"backend-protocol": "h1-ssl"}, service="secure")
def backend_verification(site):
    assert (site.get().status, site.secure.requests) == (503, [])


case(
    {"secure-verify-hostname": "wrong.test"},
    {"backend-protocol": "https", "secure-verify-ca-secret": "ca"},
    service="secure",
)(backend_verification)


@case({"ssl-ciphers-backend": "ECDHE-ECDSA-CHACHA20-POLY1305"}, {"backend-protocol": "https"}, service="older")
def backend_ciphers(site):
    assert site.get().body == b"older"
    assert site.older.requests[-1].tls["cipher"] == "ECDHE-ECDSA-CHACHA20-POLY1305"


@case({"timeout-tunnel": "200ms"}, service="echo")
def tunnel_timeout(site):
    with site.proxy.websocket(site.host) as websocket:
        wait.until(lambda: websocket.close_code, what="the tunnel to end", timeout=1)


@case({"config-backend": "http-response set-header X-Raw %[be_id]"}, reloads=True)
def raw_snippet(site):
    assert site.get().headers.get("x-raw", "").isdigit()


case({"balance-algorithm": "leastconn"}, reloads=True)(checks.avoids_a_busy_pod)
case({"service-upstream": "true"}, service="direct")(checks.uses_the_cluster_ip)
case({"ssl-ciphers": "ECDHE-ECDSA-CHACHA20-POLY1305"}, tls=True)(checks.offers_only_chacha)
case({"ssl-passthrough": "true"}, service="secure", reloads=True)(checks.is_passed_through)
case({"timeout-connect": "100ms"}, service="stalled")(checks.gives_up_connecting)
case({"timeout-server": "100ms"})(checks.times_out)
