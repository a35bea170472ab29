"""Which rule a request meets."""

import pytest

from harness import wait
from harness.manifests import path, rule


def on(host, outcomes):
    return {host + url: outcome for url, outcome in outcomes.items()}


def test_an_ingress_is_served_from_creation_to_deletion(proxy, tenant):
    assert proxy.get(tenant.host).status == 404
    first = tenant.site()
    proxy.wait_for({tenant.host: first})

    second = tenant.app("second")
    tenant.ingress("web", rule(f"new.{tenant.host}", path("/", "second")))
    proxy.wait_for({f"new.{tenant.host}": second, tenant.host: 404})

    tenant.delete("Ingress", "web")
    proxy.wait_for({f"new.{tenant.host}": 404})


@pytest.mark.parametrize("order", [list, reversed], ids=["shortest-first", "longest-first"])
def test_the_longest_match_wins_and_exact_wins_a_tie(proxy, tenant, order):
    root, prefix, exact, deep = (tenant.app(name) for name in ("root", "prefix", "exact", "deep"))
    paths = [path("/", "root"), path("/api", "prefix"), path("/api", "exact", "Exact"), path("/api/v1", "deep")]
    tenant.ingress("web", rule(tenant.host, *order(paths)))
    expected = {
        "/": root,
        "/other": root,
        "/api": exact,
        "/api?page=2": exact,
        "/api/": prefix,
        "/api/v2": prefix,
        "/api/v1": deep,
        "/api/v1/users": deep,
    }
    proxy.wait_for(on(tenant.host, expected))


def test_a_prefix_matches_whole_segments_with_or_without_a_final_slash(proxy, tenant):
    root, seed, bulb = (tenant.app(name) for name in ("root", "seed", "bulb"))
    tenant.ingress("web", rule(tenant.host, path("/", "root"), path("/seed", "seed"), path("/seed/bulb/", "bulb")))
    expected = {
        "/seed": seed,
        "/seed/": seed,
        "/seed/x": seed,
        "/seedling": root,
        "/see": root,
        "/seed/bulb": bulb,
        "/seed/bulb/": bulb,
        "/seed/bulb/x": bulb,
        "/seed/bulbs": seed,
    }
    proxy.wait_for(on(tenant.host, expected))


def test_an_exact_path_minds_the_final_slash(proxy, tenant):
    pod = tenant.app()
    tenant.ingress("web", rule(tenant.host, *(path(exact, "web", "Exact") for exact in ("/", "/a", "/b/"))))
    expected = {"/": pod, "/x": 404, "/a": pod, "/a/": 404, "/a/x": 404, "/ab": 404, "/b/": pod, "/b": 404}
    proxy.wait_for(on(tenant.host, expected))


def test_implementation_specific_is_a_plain_string_prefix(proxy, tenant):
    pod = tenant.app()
    tenant.ingress("web", rule(tenant.host, *(path(p, "web", "ImplementationSpecific") for p in ("/seed", "/v.*"))))
    expected = {"/seed": pod, "/seed/x": pod, "/seedling": pod, "/see": 404, "/v.*x": pod, "/v1": 404}
    proxy.wait_for(on(tenant.host, expected))


def test_paths_are_literal_and_case_sensitive(proxy, tenant):
    root, literal = tenant.app("root"), tenant.app("literal")
    paths = ["/Docs", "/a.b", "/c+", "/(d", "/$HOME", "/it's", "/e,f", "/g;h", "/@i", "/j*"]
    tenant.ingress("web", rule(tenant.host, path("/", "root"), *(path(each, "literal") for each in paths)))
    near_misses = ["/docs", "/DOCS", "/axb", "/cc", "/d", "/its", "/e", "/g", "/jj"]
    proxy.wait_for(on(tenant.host, dict.fromkeys(paths, literal) | dict.fromkeys(near_misses, root)))


@pytest.mark.parametrize("separator", ["\n", " x\n", "\r\n"], ids=["newline", "space", "crlf"])
def test_a_path_cannot_write_a_map_line_of_its_own(proxy, tenant, neighbour, settle, separator):
    pod = neighbour.site()
    tenant.app()
    tenant.ingress("web", rule(tenant.host, path(f"/a{separator}{neighbour.host}/stolen", "web")))
    settle(proxy)
    proxy.wait_for(on(neighbour.host, {"/": pod, "/stolen": pod, "/stolen/x": pod}))
    tenant.wait_for_warning("Ingress", "web", "holds a control character")


def test_nor_can_it_with_a_space(proxy, tenant):
    pod = tenant.app()
    tenant.ingress("web", rule(tenant.host, path("/a unavailable", "web")))
    proxy.wait_for(on(tenant.host, {"/a%20unavailable": pod, "/a": 404}))


@pytest.mark.parametrize("key_bytes", [4096, 8192, 8200])
def test_a_long_path_takes_no_other_requests(proxy, tenant, neighbour, settle, key_bytes):
    pod, long = neighbour.site(), "/" + "a" * (key_bytes - len(tenant.host) - 1)
    tenant.site()
    tenant.ingress("long", rule(tenant.host, path(long, "web", "ImplementationSpecific")))
    tenant.wait_for_warning("Ingress", "long", "longer than 3800 bytes")
    settle(proxy)
    proxy.wait_for({f"{neighbour.host}:80": pod, "unknown.test": 404, tenant.host + long: 503})


def test_matching_uses_the_normalised_path(proxy, tenant):
    public, admin = tenant.app("public"), tenant.app("admin")
    tenant.ingress("web", rule(tenant.host, path("/", "public"), path("/public", "public"), path("/admin", "admin")))
    detours = ["/public/../admin", "/public/%2e%2e/admin", "/../admin", "//admin", "/./admin", "/%61dmin", "/admin//x"]
    proxy.wait_for(on(tenant.host, dict.fromkeys(detours, admin) | {"/admin/../public": public}))
    proxy.wait_for(on(tenant.host, {"/%61dmin?share=100%": admin, "/%zz/../admin": 400}))


def test_the_port_and_case_of_the_host_do_not_matter(proxy, tenant):
    pod, wild = tenant.site(), tenant.site("wild", f"*.{tenant.host}")
    host, loud = tenant.host, tenant.host.upper()
    proxy.wait_for({f"{host}:8443": pod, loud: pod, f"{loud}:80": pod, f"A.{loud}:80": wild})


def test_a_wildcard_covers_one_label_and_hides_no_named_host(proxy, tenant):
    host = tenant.host
    wild, named = tenant.site("wild", f"*.{host}"), tenant.site("named", f"named.{host}")
    proxy.wait_for({f"named.{host}": named, f"any.{host}": wild, f"a.b.{host}": 404, host: 404, f"x{host}": 404})


def test_the_host_is_chosen_before_the_path_and_a_miss_falls_to_the_next_tier(proxy, tenant):
    host = f"named.{tenant.host}"
    named, wild, hostless, last = (tenant.app(name) for name in ("named", "wild", "hostless", "last"))
    tenant.ingress("named", rule(host, path("/a", "named")))
    tenant.ingress("wild", rule(f"*.{tenant.host}", path("/a/longer", "wild"), path("/b", "wild")))
    tenant.ingress("hostless", rule(None, path("/b/longer", "hostless"), path("/c", "hostless")))
    expected = on(host, {"/a/longer": named, "/b/longer": wild, "/c": hostless}) | {"unknown.test/c": hostless}
    proxy.wait_for(expected | {f"{host}/d": 404, "unknown.test/d": 404})

    tenant.ingress("catch-all", default_backend="last")
    proxy.wait_for(expected | {f"{host}/d": last, "unknown.test/d": last})


def test_a_default_backend_covers_only_the_hosts_of_its_ingress(proxy, tenant, neighbour):
    wild, other = tenant.site("wild", f"*.{tenant.host}"), neighbour.app()
    neighbour.ingress("web", rule(neighbour.host, path("/a", "web")))
    web, fallback = tenant.app(), tenant.app("fallback")
    host, bare = f"named.{tenant.host}", f"bare.{tenant.host}"
    tenant.ingress("web", rule(host, path("/a", "web")), rule(bare), default_backend="fallback")
    proxy.wait_for(
        {f"{host}/a": web, f"{host}/b": fallback, f"{bare}/b": fallback, f"other.{tenant.host}/b": wild}
        | {f"{neighbour.host}/a": other, f"{neighbour.host}/b": 404, "unknown.test/b": 404}
    )


def test_a_default_backend_beside_hostless_rules_takes_the_rest(proxy, tenant):
    web, rest = tenant.app("web"), tenant.app("rest")
    tenant.ingress("web", rule(None, path("/api", "web")), default_backend="rest")
    proxy.wait_for({"any.test/api": web, "any.test/other": rest})


def test_a_default_backend_yields_to_the_paths_of_another_ingress(proxy, tenant):
    fallback = tenant.app("fallback")
    tenant.ingress("a-first", rule(tenant.host), default_backend="fallback")
    proxy.wait_for({tenant.host: fallback})
    pod = tenant.site()
    proxy.wait_for({tenant.host: pod})


def test_the_oldest_ingress_keeps_a_contested_path(proxy, new_tenant):
    # The newer one comes first by namespace and by name, so that only age can explain the result.
    newer, older = sorted((new_tenant(), new_tenant()), key=lambda tenant: tenant.name)
    host = older.host
    kept, other = older.app(), newer.app()
    first = older.ingress("z-older", rule(host, path("/shared", "web")))
    wait.for_a_later_creation(first)

    newer.ingress("a-newer", rule(host, path("/shared", "web"), path("/own", "web")))
    proxy.wait_for(on(host, {"/shared": kept, "/own": other}))
    newer.wait_for_warning("Ingress", "a-newer", "/shared")
    assert older.warnings("Ingress", "z-older") == []

    older.delete("Ingress", "z-older")
    proxy.wait_for(on(host, {"/shared": other, "/own": other}))
