"""Past a limit comes a quick refusal that names it. Below it, a tenant's largest objects stay cheap."""

import json
import subprocess

import pytest

from harness import cli, manifests, tools
from harness.manifests import path, rule

pytestmark = pytest.mark.optimised

NGINX = "nginx.ingress.kubernetes.io"
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


def capped(*arguments, seconds, mib):
    """The kernel ends it at either cap."""
    command = ["prlimit", f"--cpu={seconds}", f"--data={mib << 20}", tools.tactile(), "render", *arguments]
    return subprocess.run(list(map(str, command)), env={"PATH": "/usr/bin"}, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param("a: " + "[" * 1_000_000, "256 levels", id="YAML nesting"),
        pytest.param('{"a":' * 1_000_000, "256 levels", id="JSON nesting"),
        pytest.param(ALIASES, "aliases", id="aliases"),
    ],
)
def test_a_manifest(tmp_path, text, cause):
    (tmp_path / "m.yaml").write_text(text)
    done = capped(tmp_path / "m.yaml", seconds=2, mib=512)
    assert (done.returncode, cause in done.stderr, "m.yaml:" in done.stderr) == (1, True, True), done.stderr[:500]


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{ " + "(" * 100_000 + " }}", "100 levels"),
        ("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "50"),
        ("{% for a in range(100000) %}{% for b in range(100000) %}{% endfor %}{% endfor %}", "steps"),
        ("{% set s = 'x' * 100000000 %}{% for a in range(100000) %}{% do s | upper %}{% endfor %}", "steps"),
        ("{% set l = range(1000000) | list %}{% for a in l %}{% do l == l[:] %}{% endfor %}", "steps"),
        ("{% set s = 'x' * 10000000 %}{% set t = s ~ '' %}{% for a in range(1000000) if s < t %}{% endfor %}", "steps"),
        ("{% set n = namespace(a=[1], b=[1]) %}{% for i in range(20) %}{% set n.a = [n.a, n.a] %}"
         "{% set n.b = [n.b, n.b] %}{% endfor %}{% for i in range(1000000) if n.a == n.b %}{% endfor %}", "steps"),
        ("{{ 'x' * 10 ** 12 }}", "256 MiB"),
        ("{{ [1] * 10 ** 12 }}", "5000000 items"),
        ("{% set n = namespace(a=[]) %}{% for i in range(10 ** 6) %}{% set n.a = [n.a] %}{% endfor %}", "300 levels"),
        ("{{ 'a' | regex_search('(a{1000}){1000}') }}", "regular expression"),
    ],
    ids=lambda text: text[:40],
)  # fmt: skip
def test_a_template(tmp_path, template, cause):
    config = cli.save(tmp_path / "c.yaml", {"libraries": [], "haproxyConfig": {"template": template}})
    done = capped("--config", config, seconds=20, mib=1024)
    assert (done.returncode, cause in done.stderr, "c.yaml:" in done.stderr) == (1, True, True), done.stderr[:500]


def test_a_json_path(tmp_path):
    watched = {"apiVersion": "v1", "resources": "things", "indexBy": ["a" + ".a" * 100_000]}
    done = capped("--config", cli.save(tmp_path / "c.yaml", {"watchedResources": {"t": watched}}), seconds=2, mib=512)
    assert (done.returncode, "256 steps" in done.stderr) == (1, True), done.stderr[:500]


def ingress(*rules, tls=None, **annotations):
    obj = manifests.ingress("big", "big", *(rules or [rule("big.test", path("/", "web"))]), tls=tls)
    return manifests.annotated(obj, {f"{NGINX}/{key.replace('_', '-')}": text for key, text in annotations.items()})


def paths(count, form="/p{}"):
    return [path(form.format(number), "web", "ImplementationSpecific") for number in range(count)]


def hosts(count):
    return [f"h{number}.big.test" for number in range(count)]


# etcd takes an object of 1.5 MiB, and the API server 256 KiB of annotations.
LARGEST = {
    "paths": lambda: [ingress(rule("big.test", *paths(12_000)))],
    "annotated paths": lambda: [ingress(rule("big.test", *paths(12_000)), enable_cors="true")],
    "patterns": lambda: [ingress(rule("big.test", *paths(12_000, "/p{}/(.*)")), use_regex="true")],
    "hosts": lambda: [ingress(*(rule(host, path("/", "web")) for host in hosts(9000)), tls={"web": hosts(9000)})],
    "aliases times paths": lambda: [ingress(rule("big.test", *paths(5000)), server_alias=",".join(hosts(10_000)))],
    "networks times paths": lambda: [
        ingress(
            rule("big.test", *paths(5000)),
            whitelist_source_range=",".join(f"10.{n >> 8}.{n & 255}.0/24" for n in range(15_000)),
        )
    ],
    "annotations": lambda: [ingress(**{f"k{number}": "" for number in range(7000)})],
    "PEM blocks": lambda: [
        ingress(tls={"web": ["big.test"]}),
        manifests.tls_secret(
            "big", "web", "-----BEGIN CERTIFICATE-----\nAA==\n-----END CERTIFICATE-----\n" * 17_000, ""
        ),
    ],
}


@pytest.mark.parametrize("name", LARGEST)
def test_a_tenants_largest_object_leaves_its_neighbour_served(tmp_path, name):
    objects = [*cli.site("big", "web", "10.0.0.1")[:2], *LARGEST[name](), *cli.site("small", "web", "10.0.0.2")]
    (tmp_path / "m.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
    done = capped(tmp_path / "m.json", seconds=20, mib=512)
    assert done.returncode == 0, done.stderr[:500]
    assert "web.small.test/ small_web_80" in done.stdout
