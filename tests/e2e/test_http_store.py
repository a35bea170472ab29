"""`http.fetch`."""

import base64

import pytest

from fleet_checks import directive, stamp, time_a_move, wait_for_stamp
from harness import manifests, wait
from harness.fleet import merged
from harness.origin import Origin, Page
from harness.stored_config import StoredConfig


@pytest.fixture
def new_origin(request, lab):
    def make():
        origin = Origin()
        request.addfinalizer(origin.close)
        return origin

    return make


@pytest.fixture
def origin(new_origin):
    return new_origin()


def fetched(url, options=""):
    return stamp(f'{{{{ http.fetch("{url}", interval="100ms"{options}) }}}}')


def wait_for_visits(origin, count):
    wanted = len(origin.visits) + count
    wait.until(lambda: len(origin.visits) >= wanted, what="more requests")


def test_content_is_refreshed_and_unchanged_content_is_not_sent_again(local, spec, origin):
    origin.pages["/v"] = Page("\ufeffone")
    local.start(spec() | fetched(f"{origin.url}/v"))
    wait_for_stamp([local], "one", timeout=0)
    wait_for_visits(origin, 3)
    assert [visit.status for visit in origin.visits[:3]] == [200, 304, 304]
    assert local.haproxy.reloads == 0
    origin.pages["/v"] = Page("two")
    wait_for_stamp([local], "two")


def test_a_cold_start_waits_unless_there_is_a_default(local, spec, origin):
    local.start(spec() | fetched(f"{origin.url}/v", ', default="none"'))
    wait_for_stamp([local], "none", timeout=0)
    local.close()

    local.launch(spec() | fetched(f"{origin.url}/v?token=hush"))
    local.wait_for_log("cannot fetch", f"{origin.url}/v", "HTTP 404")
    assert local.probe("/readyz") == 503
    origin.pages["/v"] = Page("late")
    local.wait_ready()
    wait_for_stamp([local], "late", timeout=0)
    assert "hush" not in local.process.log()


@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        (Page(status=500), "HTTP 500"),
        (Page(hangs=True), "no answer"),
        (Page("x" * 101), "larger than 100 bytes"),
        (Page(status=302, headers={"Location": "/v"}), "redirects more than"),
        (Page(status=302, headers={"Location": "file:///etc/hostname"}), "http or https"),
        (Page("two words"), "invalid.*outside text"),
    ],
    ids=["error", "hang", "size", "loop", "file", "escaping"],
)
def test_the_last_good_content_stays_and_nothing_else_stalls(local, spec, tenant, origin, page, complaint):
    tenant.site()
    origin.pages["/v"] = Page("good")
    local.start(spec() | fetched(f"{origin.url}/v", ', timeout="300ms", max_size=100'))
    origin.pages["/v"] = page
    local.wait_for_log(f"{origin.url}/v", complaint)
    time_a_move(tenant, [local])
    local.proxy.wait_for({f"new.{tenant.host}": tenant.site("new", f"new.{tenant.host}")})
    wait_for_stamp([local], "good", timeout=0)
    origin.pages["/v"] = Page("mended")
    wait_for_stamp([local], "mended")


def test_content_that_haproxy_refuses_is_not_kept(local, spec, tenant, origin):
    blocklist = {
        "maps": {"blocked.acl": {"template": f'{{{{ http.fetch("{origin.url}/list", interval="300ms") | safe }}}}'}}
    } | directive('http-request deny if { src -f {{ path("map", "blocked.acl") }} } { path /private }')
    route = {tenant.host: tenant.site(), f"{tenant.host}/private": 403}
    origin.pages["/list"] = Page("127.0.0.1\n")
    local.start(spec() | blocklist)
    origin.pages["/list"] = Page("<html>\n")
    local.wait_for_log('"level":"error"', f"{origin.url}/list", "html")
    local.proxy.wait_for(route | {f"new.{tenant.host}": tenant.site("new", f"new.{tenant.host}")})

    origin.pages["/list"] = Page("192.0.2.1\n")
    local.proxy.wait_for({f"{tenant.host}/private": route[tenant.host]})
    assert local.haproxy.reloads == 0


def test_credentials_come_from_a_secret_and_go_to_one_origin(local, spec, tenant, origin, new_origin):
    def write(**keys):
        data = {name: manifests.encode(value) for name, value in keys.items()}
        tenant.apply(manifests.manifest("v1", "Secret", tenant.name, "login", data=data))

    elsewhere = new_origin()
    origin.pages["/v"] = Page(status=307, headers={"Location": f"{elsewhere.url}/v"})
    elsewhere.pages["/v"] = Page("moved")
    write(token="first-token\n")
    local.options["--namespace"] = tenant.name
    local.start(spec() | fetched(f"{origin.url}/v", ', auth="login"'))
    wait_for_stamp([local], "moved", timeout=0)
    assert origin.visits[0].authorization == "Bearer first-token"

    write(username="me", password="second")
    wait.equal(lambda: origin.visits[-1].authorization, "Basic " + base64.b64encode(b"me:second").decode())
    assert {visit.authorization for visit in elsewhere.visits} == {None}
    assert "first-token" not in local.process.log()


def test_a_tenants_url_may_lead_only_to_an_allowed_origin(local, spec, tenant, origin, new_origin):
    def site(name, url):
        host = f"{name}.{tenant.host}"
        pod = tenant.app(name)
        ingress = manifests.ingress(tenant.name, name, manifests.rule(host, manifests.path("/", name)))
        tenant.apply(manifests.annotated(ingress, {"test/url": url}))
        return host, pod

    forbidden = new_origin()
    forbidden.pages["/v"] = origin.pages["/v"] = Page("fine")
    origin.pages["/away"] = Page(status=302, headers={"Location": f"{forbidden.url}/v"})
    check = """
        {% set url = ingress.metadata.annotations["test/url"] %}
        {% if url %}{% do warn(ingress, "got " ~ http.fetch(url)) %}{% endif %}
    """
    good, pod = site("good", f"{origin.url}/v")
    refusals = {
        "direct": (f"{forbidden.url}/v", "not an allowed origin"),
        "disguised": (f"{origin.url}@{forbidden.url.removeprefix('http://')}/v", "not an allowed origin"),
        "redirected": (f"{origin.url}/away", "redirect to"),
        "down": (f"{origin.url}/missing", "HTTP 404"),
    }
    closed = {site(name, url)[0]: 503 for name, (url, _) in refusals.items()}
    addition = {
        "httpSources": {"allowedOrigins": [origin.url]},
        "templateSnippets": {"ingress-checks-url": {"template": check}},
    }
    local.start(merged(spec(), addition))

    local.proxy.wait_for({good: pod} | closed, timeout=0)
    tenant.wait_for_warning("Ingress", "good", "got fine")
    for name, (_, complaint) in refusals.items():
        tenant.wait_for_warning("Ingress", name, complaint)
    assert forbidden.visits == []


def test_tenants_urls_are_fetched_sixteen_at_a_time(local, spec, tenant, origin):
    origin.pages["/slow"] = Page(hangs=True)
    check = """
        {% for url in (ingress.metadata.annotations or {}).values() %}
        {% do http.fetch(url, default="", timeout="1s", interval="1h") %}
        {% endfor %}
    """
    urls = {f"test/url{number}": f"{origin.url}/slow?{number}" for number in range(40)}
    addition = {
        "httpSources": {"allowedOrigins": [origin.url]},
        "templateSnippets": {"ingress-checks-url": {"template": check}},
    }
    local.start(spec() | addition)
    tenant.apply(manifests.annotated(manifests.ingress(tenant.name, "web", default_backend="web"), urls))
    wait.until(lambda: len(origin.visits) >= 16, what="the first requests")
    assert len(origin.visits) == 16
    wait.equal(lambda: len({visit.path for visit in origin.visits}), 40)


def test_a_new_configuration_starts_with_the_last_good_content(local, lab, spec, tenant, origin):
    config = StoredConfig(lab.cluster, tenant.name)
    listed = fetched(f"{origin.url}/v", ', default="none"')
    origin.pages["/v"] = Page("good")
    config.write(spec() | listed)
    local.start(config.reference)
    wait_for_stamp([local], "good", timeout=0)

    origin.pages["/v"] = Page(status=500)
    config.write(spec(unrelated=1) | listed)
    wait.equal(lambda: local.process.log().count("using the configuration"), 2)
    wait_for_visits(origin, 2)
    wait_for_stamp([local], "good", timeout=0)
    assert local.haproxy.reloads == 0


def test_bad_content_sets_no_tenant_aside(local, spec, tenant, origin):
    line = f'  timeout server {{{{ http.fetch("{origin.url}/v", interval="200ms") | safe }}}}\n'
    tenant.site()
    origin.pages["/v"] = Page("5s")
    local.start(spec() | {"templateSnippets": {"backend-directives-test": {"template": line}}})
    origin.pages["/v"] = Page("<html>")
    local.wait_for_log("new content is invalid")
    time_a_move(tenant, [local])
    assert tenant.warnings("Ingress", "web") == []


def test_an_unrelated_error_costs_no_content(local, spec, tenant, origin):
    def note(value):
        tenant.apply(manifests.manifest("v1", "ConfigMap", tenant.name, "note", data={"value": value}))

    origin.pages["/v"] = Page("good")
    note("two words")
    values = f'{{{{ http.fetch("{origin.url}/v", interval="1h") }}}}'
    values += f'-{{{{ resources.notes.get("{tenant.name}").data.value }}}}'
    local.launch(
        spec() | {"watchedResources": {"notes": {"apiVersion": "v1", "resources": "configmaps"}}} | stamp(values)
    )
    local.wait_for_log("outside text")
    note("mended")
    wait_for_stamp([local], "good-mended")


def test_an_object_whose_first_content_is_bad_holds_up_no_other(local, spec, tenant, origin):
    watched = {"lists": {"apiVersion": "v1", "resources": "configmaps", "namespaces": [tenant.name]}}
    entries = "{% for each in resources.lists.list() %}\n{{ http.fetch(each.data.url) | safe }}\n{% endfor %}\n"
    addition = {
        "watchedResources": watched,
        "maps": {"denied": {"template": entries}},
        "httpSources": {"allowedOrigins": [origin.url]},
    }
    local.start(spec() | addition | directive('http-request deny if { src -f {{ path("map", "denied") }} }'))
    origin.pages["/v"] = Page("<html>")
    tenant.apply(manifests.manifest("v1", "ConfigMap", tenant.name, "list", data={"url": f"{origin.url}/v"}))
    local.wait_for_log("new content is invalid")
    local.proxy.wait_for({tenant.host: tenant.site()})
