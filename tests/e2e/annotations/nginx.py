"""nginx.ingress.kubernetes.io/*"""

import ssl
import time
from urllib.parse import unquote

from annotations import checks
from annotations.checks import ELSEWHERE, HERE, PREFLIGHT, cookie, cors, login
from annotations.site import family
from harness import pki, wait
from harness.stub import Answer

PREFIX = "nginx.ingress.kubernetes.io"
case = family(PREFIX)
# Any annotation brings the defaults, so one that does nothing else stays when the others are taken away.
ANY = {"enable-rewrite-log": "false"}
BASIC = {"auth-type": "basic", "auth-secret": "htpasswd"}
ASKING = {"auth-url": "@@auth/check"}
VERIFYING = {"auth-tls-secret": "@@namespace/ca"}
HTTPS = {"backend-protocol": "HTTPS"}


@case({}, ANY, tls=True)
def defaults(site):
    assert site.get("/a/").redirect == (308, f"https://{site.host}/a")
    assert site.get(tls=True).headers["strict-transport-security"] == "max-age=31536000; includeSubDomains"
    seen = site.seen("/", {"x_user": "admin"}, tls=True).headers
    assert (len(seen["x-request-id"]), seen["x-scheme"], "x_user" in seen) == (32, "https", False)
    assert site.get("/", {"content-length": str(2**20 + 1)}, method="POST", tls=True).status == 413


@case({"ssl-redirect": "false"}, ANY, tls=True)
def no_redirect(site):
    assert site.get().status == 200
    assert "strict-transport-security" not in site.get().headers


@case({"force-ssl-redirect": "true", "preserve-trailing-slash": "true", "use-port-in-redirects": "true"})
def forced_redirect(site):
    assert site.get("/a/").redirect == (308, f"https://{site.host}:{site.proxy.https_port}/a/")


@case({"app-root": "/app"})
def app_root(site):
    assert site.get().redirect == (302, f"http://{site.host}/app")
    assert site.get("/app").status == 200


@case({"permanent-redirect": "https://new.test$request_uri", "permanent-redirect-code": "308"}, paths=())
def permanent_redirect(site):
    assert site.get("/a?b").redirect == (308, "https://new.test/a?b")


@case({"temporal-redirect": "/later", "temporal-redirect-code": "307", "relative-redirects": "true"}, service="gone")
def temporal_redirect(site):
    assert site.get().redirect == (307, "/later")


@case({"from-to-www-redirect": "true", "server-alias": "alias.@@host"})
def other_hosts(site):
    assert site.get("/a?b", host=f"www.{site.host}").redirect == (308, f"http://{site.host}/a?b")
    assert site.get(host=f"alias.{site.host}").body == b"web"


@case({"rewrite-target": "/$2", "x-forwarded-prefix": "/$1"}, paths=["/(api|v2)(?:/|$)(.*)"])
def rewrite(site):
    seen = site.seen("/API/a/b%20c?d")
    assert (seen.line, seen.headers.get("x-forwarded-prefix")) == ("GET /a/b%20c?d HTTP/1.1", "/API")
    assert site.seen("/v2").line == "GET / HTTP/1.1"
    assert site.get("/apis").status == 404


@case({"rewrite-target": "/find?q=$1"}, paths=["/s/(.*)"])
def rewrite_with_a_query(site):
    assert site.seen("/s/a?b=c").line == "GET /find?q=a&b=c HTTP/1.1"


@case({"rewrite-target": "https://new.test/$1"}, paths=["/old/(.*)"])
def rewrite_to_a_url(site):
    assert site.get("/old/a?b").redirect == (302, "https://new.test/a?b")


@case({"use-regex": "true"}, paths=["/(?!private)[a-z]+/[0-9]+$"])
def regex(site):
    assert [site.get(each).status for each in ("/Item/12", "/item/x", "/private/1")] == [200, 404, 404]


@case({"enable-rewrite-log": "true"}, {"rewrite-target": "/new"})
def rewrite_log(site):
    site.seen(f"/{site.client}")
    site.wait_for_log(f"rewrote /{site.client} to /new")


@case({"enable-access-log": "false"}, ANY)
def access_log(site):
    site.seen(f"/{site.client}/")
    site.get(f"/after/{site.client}", host="unknown.test")
    site.wait_for_log(f"/after/{site.client}")
    assert f'"/{site.client}/"' not in site.log()


@case({"whitelist-source-range": ELSEWHERE})
def whitelist(site):
    checks.is_forbidden(site)


@case({"allowlist-source-range": "127.2.3.4/15, ::1"})
def allowlist(site):
    checks.is_forbidden(site)
    site.client = "127.3.255.1"
    assert site.get().status == 200


@case({"denylist-source-range": f"{ELSEWHERE},{HERE}"})
def denylist(site):
    checks.is_forbidden(site)


@case(BASIC | {"auth-realm": "Staff only"})
def basic_auth(site):
    checks.asks_for_a_password(site, "Staff only")
    assert "authorization" not in site.seen("/", login("bob")).headers


@case({"auth-secret-type": "auth-map"}, BASIC | {"auth-secret": "crypt"}, reloads=True)
def crypt_users(site):
    checks.asks_for_a_password(site, "")


@case({"satisfy": "any"}, BASIC | {"whitelist-source-range": "127.2.0.0/16"})
def satisfy(site):
    assert [site.get("/", each).status for each in (login("ann"), {})] == [200, 401]
    site.client = "127.2.0.1"
    assert site.get().status == 200


@case(
    ASKING
    | {
        "auth-method": "POST",
        "auth-response-headers": "X-User, X-Groups",
        "auth-request-redirect": "https://$host/back",
        "auth-proxy-set-headers": "@@namespace/headers",
        "auth-snippet": "proxy_set_header X-Path $uri;",
    }
)
def external_auth(site):
    site.auth.answers(202, [("x-user", "ann"), ("x-secret", "1"), ("set-cookie", "renewed=1")])
    response = site.get("/a?b", {"cookie": "s=1", "x-user": "eve", "x-groups": "admin"}, method="PUT", body=b"text")
    assert (response.status, response.headers["set-cookie"]) == (200, "renewed=1")
    asked, seen = site.auth.requests[-1], site.web.requests[-1]
    assert (asked.line, asked.body, seen.body) == ("POST /check HTTP/1.1", b"", b"text")
    assert (
        asked.headers.items()
        >= {
            "cookie": "s=1",
            "x-original-url": f"http://{site.host}/a?b",
            "x-original-method": "PUT",
            "x-auth-request-redirect": f"https://{site.host}/back",
            "x-team": "shop",
            "x-path": "/a",
        }.items()
    )
    assert [seen.headers.get(name) for name in ("x-user", "x-groups", "x-secret")] == ["ann", None, None]
    for given, expected in ((401, 401), (403, 403), (302, 500), (503, 500)):
        site.auth.answers(given)
        assert site.get().status == expected


@case({"auth-signin": "https://$host/oauth2/start", "auth-signin-redirect-param": "next"}, ASKING)
def signin(site):
    site.auth.answers(401)
    assert site.get("/a?b=c").redirect == (302, f"https://{site.host}/oauth2/start?next=http://{site.host}%2Fa%3Fb%3Dc")
    site.auth.answers(403)
    assert site.get().status == 403


@case({"auth-always-set-cookie": "true"}, ASKING)
def auth_cookie(site):
    site.auth.answers(200, [("set-cookie", "renewed=1")])
    site.web.answers(404)
    assert site.get().headers["set-cookie"] == "renewed=1"


@case({"auth-cache-key": "$http_authorization", "auth-cache-duration": "200 5m, 403 5m"}, ASKING)
def auth_cache(site):
    site.auth.answer = lambda request: Answer(200 if request.headers["authorization"].endswith("good") else 403)
    for name, status in (("good", 200), ("bad", 403)):
        site.auth.requests.clear()
        # One connection stays on one thread, and so on one cache.
        with site.connect() as connection:
            assert site.statuses(3, "/", {"authorization": site.client + name}, over=connection) == [status] * 3
        assert len(site.auth.requests) == 1


@case(VERIFYING | {"auth-tls-pass-certificate-to-upstream": "true"}, tls=True, reloads=True)
def client_certificates(site):
    valid, stranger, none = checks.clients(site)
    assert [site.get(tls=each).status for each in (valid, stranger, none)] == [200, 400, 400]
    seen = site.seen("/", {"ssl-client-verify": "forged"}, tls=valid).headers
    assert (seen["ssl-client-verify"], seen["ssl-client-subject-dn"]) == ("SUCCESS", "CN=ann,O=staff")
    assert ssl.PEM_cert_to_DER_cert(unquote(seen.get("ssl-client-cert", "")))
    assert site.get(tls=valid, sni="other.test").status == 421


@case({"auth-tls-verify-client": "optional", "auth-tls-error-page": "https://help.test/"}, VERIFYING, reloads=True)
def optional_client_certificates(site):
    _, stranger, none = checks.clients(site)
    seen = site.seen("/", {"ssl-client-subject-dn": "CN=forged"}, tls=none).headers
    assert (seen["ssl-client-verify"], seen.get("ssl-client-subject-dn")) == ("NONE", None)
    assert site.get(tls=stranger).redirect == (302, "https://help.test/")


@case({"auth-tls-match-cn": "CN=(ann|bob),", "auth-tls-verify-depth": "0"}, VERIFYING, tls=True, reloads=True)
def client_names_and_chains(site):
    upper = pki.authority("upper", site.authority)
    lower = pki.authority("lower", upper)
    chains = (
        [pki.client("ann", "a", site.authority)],
        [pki.client("eve", "a", site.authority)],
        [pki.client("ann", "a", lower), lower, upper],
    )
    assert [site.get(tls=site.context(*chain)).status for chain in chains] == [200, 403, 400]


@case({"limit-rps": "1", "limit-burst-multiplier": "2"})
def requests_per_second(site):
    assert site.statuses(4) == [200, 200, 200, 503]
    wait.equal(lambda: site.get().status, 200, timeout=2)
    assert site.get().status == 503


@case({"limit-rpm": "1"}, {"limit-rps": "1000"})
def requests_per_minute(site):
    assert site.statuses(7) == [200] * 6 + [503]


@case({"limit-connections": "1"})
def connections(site):
    with checks.holding(site):
        assert site.get().status == 503
    wait.equal(lambda: site.get().status, 200, timeout=1)


@case({"limit-whitelist": HERE}, {"limit-rpm": "1"})
def limit_whitelist(site):
    assert site.statuses(8) == [200] * 8


@case({"limit-allowlist": HERE}, {"limit-rpm": "1"})
def limit_allowlist(site):
    assert site.statuses(8) == [200] * 8


@case({"limit-rate": "100", "limit-rate-after": "200"})
def bandwidth(site):
    def arrives_at_once(size):
        site.web.answers(body=b"x" * size)
        start = time.monotonic()
        assert len(site.get().body) == size
        return time.monotonic() - start < 0.7

    assert (arrives_at_once(200_000), arrives_at_once(210_000)) == (True, False)


@case({"proxy-body-size": "1k"}, ANY)
def body_size(site):
    def streamed(size):
        with site.connect() as connection:
            connection.sendall(
                f"PUT / HTTP/1.1\r\nhost: {site.host}\r\ntransfer-encoding: chunked\r\n\r\n1\r\nx\r\n".encode()
            )
            time.sleep(0.02)  # So that the rest comes apart from the headers.
            connection.sendall(b"%x\r\n%s\r\n0\r\n\r\n" % (size - 1, b"x" * (size - 1)))
            return int(connection.recv(12)[-3:] or 0)

    assert [site.get(method="PUT", body=b"x" * size).status for size in (1024, 1025)] == [200, 413]
    assert [streamed(size) for size in (1024, 1025)] == [200, 413]
    assert [len(request.body) for request in site.web.requests] == [1024, 1024]


@case({"enable-cors": "true"})
def cors_defaults(site):
    response = site.get("/", PREFLIGHT, method="OPTIONS")
    assert (response.status, cors(response)["allow-origin"], cors(response)["allow-credentials"]) == (204, "*", "true")


@case(
    {
        "cors-allow-origin": "https://*.shop.test, http://other.test:8080",
        "cors-allow-methods": "PUT, GET",
        "cors-allow-headers": "X-A",
        "cors-expose-headers": "X-B",
        "cors-allow-credentials": "false",
        "cors-max-age": "60",
    },
    BASIC | {"enable-cors": "true"},
)
def cors_settings(site):
    expected = {
        "allow-origin": PREFLIGHT["origin"],
        "allow-methods": "PUT, GET",
        "allow-headers": "X-A",
        "expose-headers": "X-B",
        "max-age": "60",
    }
    assert cors(site.get("/", PREFLIGHT, method="OPTIONS")) == cors(site.get("/", PREFLIGHT)) == expected
    stranger = site.get("/", {"origin": "https://a.b.shop.test"}, method="OPTIONS")
    assert (stranger.status, cors(stranger)) == (401, {})


@case({"custom-headers": "@@namespace/headers", "upstream-vhost": "$service_name.$namespace.svc"})
def headers(site):
    assert site.get().headers["x-team"] == "shop"
    assert site.seen().headers["host"] == f"web.{site.tenant.name}.svc"


@case({"connection-proxy-header": "close"}, reloads=True)
def connection_header(site):
    assert site.seen().headers.get("connection") == "close"


@case({"proxy-http-version": "1.0"}, reloads=True)
def http_version(site):
    connection_header(site)


@case(
    {
        "proxy-cookie-domain": "inner.test $host",
        "proxy-cookie-path": "/app/ /",
        "proxy-redirect-from": "http://inner.test/",
        "proxy-redirect-to": "https://$host/",
    }
)
def response_edits(site):
    site.web.answers(
        302,
        [
            ("set-cookie", "a=1; Domain=.Inner.test; Path=/app/x"),
            ("set-cookie", "b=2"),
            ("location", "http://inner.test/a"),
        ],
    )
    response = site.get()
    assert response.headers.get_all("set-cookie") == [f"a=1; Domain={site.host}; Path=/x", "b=2"]
    assert response.redirect == (302, f"https://{site.host}/a")


SNIPPET = """
more_set_headers "X-A: a;b" 'X-B: $http_x_in';  # two at once
add_header X-C c;
add_header X-D "d" always;
more_clear_headers X-Powered-By;
auth_request_set $token $upstream_http_x_token;
proxy_set_header Authorization "Bearer ${token}";
proxy_set_header Upgrade $http_upgrade;
"""


@case({"configuration-snippet": SNIPPET}, ASKING)
def snippet(site):
    site.auth.answers(200, [("x-token", "t")])
    for status, only_on_success in ((200, "c"), (404, None)):
        site.web.answers(status, [("x-powered-by", "php")])
        found = site.get("/", {"x-in": "in"}).headers
        assert [found[name] for name in ("x-a", "x-b", "x-c", "x-d", "x-powered-by")] == [
            "a;b",
            "in",
            only_on_success,
            "d",
            None,
        ]
    assert site.web.requests[-1].headers["authorization"] == "Bearer t"


@case({"server-snippet": 'return 418 "short and stout, $arg_name";'})
def server_snippet(site):
    response = site.get("/?name=pot")
    assert (response.status, response.body) == (418, b"short and stout, pot")


@case(
    {
        "affinity": "cookie",
        "session-cookie-name": "route",
        "session-cookie-path": "/app",
        "session-cookie-domain": "shop.test",
        "session-cookie-max-age": "60",
        "session-cookie-expires": "60",
        "session-cookie-secure": "true",
        "session-cookie-samesite": "None",
        "session-cookie-conditional-samesite-none": "true",
    },
    reloads=True,
)
def affinity(site):
    attributes = checks.sticks(site, "route")
    assert attributes > {"Path=/app", "Domain=shop.test", "Max-Age=60", "Secure", "HttpOnly", "SameSite=None"}
    assert any(each.startswith("Expires=") for each in attributes)
    assert "SameSite=None" not in cookie(site.get("/", {"user-agent": "Mozilla/5.0 Chrome/60.0"}))[1]


@case({"affinity-mode": "persistent"}, {"affinity": "cookie"}, reloads=True)
def persistent_affinity(site):
    """The cookie names a server, so there are no more values than servers."""
    checks.sticks(site, "INGRESSCOOKIE")
    assert len({cookie(site.get())[0] for _ in range(8)}) == 4


@case({"upstream-hash-by": "$arg_user"}, reloads=True)
def hashing(site):
    assert len(site.pods(8, "/?user=ann")) == 1
    assert len({site.seen(f"/?user={number}").address for number in range(20)}) > 1


@case(
    {"upstream-hash-by-subset": "true", "upstream-hash-by-subset-size": "2"},
    {"upstream-hash-by": "$arg_user"},
    reloads=True,
)
def hashing_to_a_subset(site):
    assert max(len(site.pods(8, f"/?user={number}")) for number in range(30)) == 2


@case({"load-balance": "ewma"}, reloads=True)
def least_busy(site):
    checks.avoids_a_busy_pod(site)


@case({"service-upstream": "true"}, service="direct")
def service_upstream(site):
    checks.uses_the_cluster_ip(site)


def canary(proves, given=None, main=None, **options):
    return case(
        proves,
        given,
        name="canary",
        service="other",
        beside={f"{PREFIX}/{key}": text for key, text in (main or {}).items()},
        **options,
    )


def served_by(site, headers=None, count=10):
    return {site.get("/", headers).body for _ in range(count)}


@canary({"canary": "true", "canary-by-header": "x-beta", "canary-by-cookie": "beta"}, main=BASIC)
def canary_by_header_and_cookie(site):
    asked = ({}, {"x-beta": "always"}, {"cookie": "beta=always"}, {"cookie": "beta=always", "x-beta": "never"})
    assert [served_by(site, login("ann") | each, 2) for each in asked] == [{b"web"}, {b"other"}, {b"other"}, {b"web"}]
    assert site.get("/", {"x-beta": "always"}).status == 401


@canary({"canary-by-header-value": "yes"}, {"canary": "true", "canary-by-header": "x-beta"})
def canary_by_value(site):
    assert [served_by(site, {"x-beta": each}, 2) for each in ("yes", "always")] == [{b"other"}, {b"web"}]


@canary({"canary-by-header-pattern": "^v[23]"}, {"canary": "true", "canary-by-header": "x-beta"})
def canary_by_pattern(site):
    assert [served_by(site, {"x-beta": each}, 2) for each in ("v2.1", "v1")] == [{b"other"}, {b"web"}]


@canary({"canary-weight": "100", "canary-weight-total": "200"}, {"canary": "true"})
def canary_by_weight(site):
    assert served_by(site, count=30) == {b"web", b"other"}


@canary({}, {"canary": "true", "canary-weight": "50"}, {"affinity": "cookie"}, reloads=True)
def sticky_canary(site):
    sides = {response.body: cookie(response)[0] for response in (site.get() for _ in range(30))}
    assert [served_by(site, {"cookie": sides.get(side, "")}) for side in (b"web", b"other")] == [{b"web"}, {b"other"}]


@canary(
    {"affinity-canary-behavior": "legacy"},
    {"canary": "true", "canary-weight": "50"},
    {"affinity": "cookie"},
    reloads=True,
)
def legacy_canary(site):
    assert served_by(site, {"cookie": cookie(site.get())[0]}, 30) == {b"web", b"other"}


@case({"backend-protocol": "GRPC"})
def grpc(site):
    checks.speaks_http2(site, site.web)


@case(
    HTTPS
    | {
        "proxy-ssl-secret": "@@namespace/client",
        "proxy-ssl-name": "backend.test",
        "proxy-ssl-server-name": "on",
        "proxy-ssl-protocols": "TLSv1.2",
        "proxy-ssl-ciphers": "ECDHE-ECDSA-CHACHA20-POLY1305",
    },
    {"proxy-ssl-verify": "on"},
    service="secure",
)
def backend_tls(site):
    assert site.get().body == b"secure"
    tls = site.secure.requests[-1].tls
    assert (tls["name"], tls["version"], tls["cipher"]) == ("backend.test", "TLSv1.2", "ECDHE-ECDSA-CHACHA20-POLY1305")
    assert "proxy" in tls["client"]


@case(
    {"proxy-ssl-verify": "on"}, HTTPS | {"proxy-ssl-secret": "client", "proxy-ssl-name": "wrong.test"}, service="secure"
)
def backend_verification(site):
    assert (site.get().status, site.secure.requests) == (503, [])


@case({"proxy-read-timeout": "100ms"})
def read_timeout(site):
    checks.times_out(site)


@case({"proxy-send-timeout": "2"}, {"proxy-read-timeout": "100ms"})
def send_timeout(site):
    site.web.answers(delay=0.25)
    assert site.get().status == 200


@case({"proxy-connect-timeout": "100ms"}, service="stalled")
def connect_timeout(site):
    checks.gives_up_connecting(site)


@case({"proxy-next-upstream": "error http_502", "proxy-next-upstream-tries": "2"}, reloads=True)
def retries(site):
    site.web.answers(502)
    assert (site.get().status, site.get(method="POST").status) == (502, 502)
    assert [request.line.split()[0] for request in site.web.requests] == ["GET", "GET", "POST"]


@case({"ssl-ciphers": "ECDHE-ECDSA-CHACHA20-POLY1305:!aNULL"}, tls=True)
def ciphers(site):
    checks.offers_only_chacha(site)


@case({"ssl-passthrough": "true"}, service="secure", reloads=True)
def passthrough(site):
    checks.is_passed_through(site)


@case({"custom-http-errors": "404,504", "default-backend": "other"}, {"proxy-read-timeout": "100ms"})
def custom_errors(site):
    site.other.answer = lambda request: Answer(
        int(request.headers["x-code"]), [("content-type", "text/html")], b"<sorry>" * 1000
    )
    for answer, status in ((Answer(404), 404), (Answer(delay=0.25), 504)):
        site.web.answer = lambda _, answer=answer: answer
        response = site.get("/a")
        assert (response.status, response.headers["content-type"], response.body) == (
            status,
            "text/html",
            b"<sorry>" * 1000,
        )
    assert site.other.requests[-1].headers["x-original-uri"] == "/a"
    site.web.answers(500)
    assert site.get().body == b"web"


@case({"disable-proxy-intercept-errors": "true"}, {"custom-http-errors": "404"})
def uncaught_errors(site):
    site.web.answers(404)
    assert site.get().body == b"web"


@case({"default-backend": "other"}, service="empty")
def default_backend(site):
    assert site.get().body == b"other"
    assert site.other.requests[-1].headers["x-code"] == "503"


@case({"mirror-target": "@@other/copy"})
def mirror_with_a_body(site):
    site.seen()
    site.seen(method="PUT", body=b"text")
    wait.until(lambda: sorted(copy.body for copy in site.other.requests) == [b"", b"text"], what="copies", timeout=0.5)


@case({"mirror-target": "@@other/copy$request_uri", "mirror-host": "copy.test", "mirror-request-body": "off"})
def mirror(site):
    assert site.seen("/a?b", method="PUT", body=b"text").body == b"text"
    (copy,) = wait.until(lambda: site.other.requests, what="the copy", timeout=0.5)
    assert (copy.line, copy.headers["host"], copy.body) == ("PUT /copy/a?b HTTP/1.1", "copy.test", b"")
