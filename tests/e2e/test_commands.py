"""`render`, `diff` and `explain` with no cluster, and what all commands have in common."""

import re
from contextlib import closing

import pytest

from harness import cli, manifests, network, pki, tools
from harness.manifests import path, rule
from harness.origin import Origin, Page

SHOP = cli.site("shop", "web", "10.0.0.1") + cli.site("shop", "cart", "10.0.0.2")
BROKEN = manifests.ingress("shop", "cart", rule("cart.shop.test", path("/a\n", "cart")))


@pytest.fixture
def save(tmp_path):
    return lambda name, *documents: cli.save(tmp_path / name, *documents)


def with_file(template, **spec):
    return {"files": {"extra": {"template": template}}, **spec}


def test_every_command_has_an_example_and_fails_on_standard_error(tmp_path):
    missing = tmp_path / "missing"
    failures = {
        "run": ["--local", tmp_path, "--config", missing],
        "agent": ["--dir", tmp_path, "--tls-dir", missing, "--listen", "nowhere"],
        "status": ["--address", "nowhere"],
        "manifests": ["--namespace", "a", "--config", missing],
        "render": [missing],
        "diff": ["--to", missing],
        "explain": ["haproxy.cfg:1", missing],
        "validate": ["--config", missing],
        "migrate": [missing],
    }
    listed = re.findall(r"^  (\w+)  ", cli.run("--help").stdout.partition("Subcommands:")[2], re.MULTILINE)
    assert sorted(listed) == sorted(failures)
    for command, arguments in failures.items():
        assert f"tactile {command}" in cli.run(command, "--help").stdout.partition("Example")[2]
        for done in (cli.run(command, *arguments, status=1), cli.run(command, "--no-such-option", status=2)):
            assert (done.stdout, bool(done.stderr)) == ("", True), command


def test_profile_has_a_line_for_each_stage_template_and_whole_loop(save):
    loop = "{% for each in resources.services.list() %}{{ loop.index }}{% endfor %}"
    report = cli.run("render", "--profile", "--config", save("c.yaml", with_file(loop)), save("m.yaml", *SHOP)).stderr
    for line in ("read", "render", "parse"):
        assert float(re.findall(rf"^profile: {line} (\S+) ms$", report, re.MULTILINE)[0]) > 0
    assert re.search(r"^profile: template maps/routes.map \S+ ms 3 runs$", report, re.MULTILINE)
    assert re.search(r"^profile: whole \S+c.yaml:.* 2 items: .*loop", report, re.MULTILINE)


def test_a_url_is_fetched_only_when_asked(lab, save, tmp_path):
    with closing(Origin()) as origin:
        url = f"{origin.url}/list?a=b"
        origin.pages["/list"] = Page("served")
        config = save("c.yaml", with_file(f"got {{{{ http.fetch('{url}', max_size=8) }}}}"))
        content = tmp_path / "content"
        content.write_text("saved")
        assert "--url URL=FILE, or --fetch" in cli.run("render", "--config", config, status=1).stderr
        assert "got saved" in cli.run("render", "--config", config, "--url", f"{url}={content}", "--fetch").stdout
        assert origin.visits == []
        assert "got served" in cli.run("render", "--config", config, "--fetch").stdout

        origin.pages["/list"] = Page("far too long")
        content.write_text("far too long")
        for source in ("--fetch", f"--url={url}={content}"):
            assert "8 bytes" in cli.run("render", "--config", config, source, status=1).stderr


def test_an_objects_url_must_be_of_an_allowed_origin(lab, save, tmp_path):
    with closing(Origin()) as origin:
        origin.pages["/"] = Page("text")
        url, content = f"{origin.url}/", tmp_path / "content"
        content.write_text("text")
        template = (
            "{% for each in resources.services.list() %}"
            "got {{ http.fetch(each.metadata.annotations.url, default='') }}{% endfor %}"
        )
        service = save("m.yaml", manifests.annotated(manifests.service("shop", "web"), {"url": url}))
        strict = save("strict.yaml", with_file(template))
        lenient = save("lenient.yaml", with_file(template, httpSources={"allowedOrigins": [origin.url]}))
        for source in ("--fetch", f"--url={url}={content}"):
            remarks = cli.run("render", service, "--config", strict, source).stderr
            assert re.search("rejected: services shop/web: .* is not an allowed origin", remarks)
            assert "got text" in cli.run("render", service, "--config", lenient, source).stdout
        assert len(origin.visits) == 1


def test_diff_shows_text_verdicts_and_commands(save):
    old = save("old.yaml", *SHOP)
    new = save("new.yaml", *cli.site("shop", "web", "10.0.0.3"), *SHOP[3:5], BROKEN)
    shown = cli.run("diff", old, "--to", new, "--fail-on-reload").stdout
    assert re.search(r"^--- a/haproxy.cfg\n\+\+\+ b/haproxy.cfg\n@@ ", shown)
    assert re.search(r"^\+  server 10.0.0.3:", shown, re.MULTILINE)
    assert "\nSet aside: ingresses shop/cart: " in shown
    assert "\n  add server shop_web_80/10.0.0.3:" in shown
    assert "\n  del backend shop_cart_80\n" in shown.partition("After the grace period:")[2]
    assert "\nPut back: ingresses shop/cart\n" in cli.run("diff", new, "--to", old).stdout

    on_3_0 = cli.run("diff", new, "--to", old, "--haproxy", tools.haproxy("3.0"), "--fail-on-reload", status=3)
    assert re.search(r"HAProxy 3.0 reloads: .*shop_cart_80", on_3_0.stdout)


def test_the_second_side_has_what_it_is_not_given(save, tmp_path):
    text = save("m.yaml", *SHOP).read_text()
    config = save("c.yaml", {"templatingSettings": {"extraContext": {"httpPort": network.new_port()}}})
    shown = cli.run("diff", "-", "--to-config", config, stdin=text).stdout
    assert " reloads: " in shown
    assert "shop_web" not in shown
    assert cli.run("diff", tmp_path, "--config", config, "--to", "-", stdin=text).stdout.startswith("No file changes.")


def test_a_new_object_loses_a_clash_as_it_would_in_a_cluster(save):
    rival = manifests.ingress("a", "a", rule("web.shop.test", path("/", "a")))
    shown = cli.run("diff", save("old.yaml", *SHOP), "--to", save("new.yaml", *SHOP, rival)).stdout
    assert shown.startswith("No file changes.\nNew warning: ingresses a/a: an older route already has")


def test_no_command_prints_a_secret(save, tmp_path):
    template = "{{ resources.secrets.get('shop', 'login').data.auth | b64decode | replace(':', ' ') | safe }}"
    config = save("c.yaml", with_file(template) | {"libraries": ["ingress"]})
    sides, hidden = [], []
    for password in ("first-password", "second-password"):
        pair = pki.server("web.shop.test")
        login = manifests.manifest("v1", "Secret", "shop", "login", stringData={"auth": f"ann:{password}"})
        tls = manifests.tls_secret("shop", "tls", pair.certificate_pem, pair.key_pem)
        sides.append(save(f"{len(sides)}.yaml", *cli.site("shop", "web", secret="tls"), login, tls))
        hidden += [password, *pair.key_pem.splitlines()]

    for arguments, expected in [
        (["render"], "ann <secret>"),
        (["diff", "--to", sides[1]], "  set ssl cert ssl/shop_tls.pem <secret>\n  commit ssl cert ssl/shop_tls.pem\n"),
        (["explain", "files/extra:1"], "ann <secret>"),
        (["explain", "ssl/shop_tls.pem:2"], "object    secrets shop/tls"),
        (["explain", "secret/shop/tls"], "ssl/shop_tls.pem:1: <secret>"),
    ]:
        shown = cli.run(*arguments, "--config", config, sides[0]).stdout
        assert expected in shown
        assert [text for text in hidden if text in shown] == []
    cli.run("render", "--config", config, sides[0], "-o", tmp_path / "out")
    assert cli.written(tmp_path / "out")["files/extra"] == "ann first-password"


def test_nor_an_encoded_key_or_a_part_of_a_json_secret(save):
    template = "{% set data = resources.secrets.get('shop', 'login').data %}"
    template += "{{ data.key }} {{ (data.document | b64decode | from_json).token }}"
    data = {"key": pki.server("web.shop.test").key_pem, "document": '{"user": "ann", "token": "the-token"}'}
    login = save("m.yaml", manifests.manifest("v1", "Secret", "shop", "login", stringData=data))
    assert "\n<secret> <secret>" in cli.run("render", "--config", save("c.yaml", with_file(template)), login).stdout


def test_explain_leads_from_a_line_to_its_objects_and_back(save, tmp_path):
    shop = save("m.yaml", *SHOP)
    cli.run("render", shop, "-o", tmp_path / "out")
    lines = cli.written(tmp_path / "out")["haproxy.cfg"].splitlines()
    number = next(index + 1 for index, line in enumerate(lines) if "server 10.0.0.1" in line)
    heading = f"haproxy.cfg:{number}: {lines[number - 1].strip()}"

    shown = cli.run("explain", f"haproxy.cfg:{number}", shop).stdout
    assert shown == cli.run("explain", "haproxy.cfg:server 10.0.0.1", shop).stdout
    first, template, *objects = shown.splitlines()
    assert first == heading
    file, line, source = re.findall(r"template +(\S+):(\d+): (server .*)", template)[0]
    assert (tools.ROOT / file).read_text().splitlines()[int(line) - 1].strip() == source
    assert sorted(each.split(None, 1)[1] for each in objects) == [
        "endpointslices shop/web-1",
        "ingresses shop/web",
        "services shop/web",
    ]
    for name in ("EndpointSlice/shop/web-1", "svc/web", "ingresses.networking.k8s.io/shop/web"):
        made = cli.run("explain", name, shop).stdout
        assert heading in made
        assert "cart" not in made


def test_explain_says_why_an_object_made_nothing(save):
    foreign = manifests.ingress("shop", "foreign", rule("a.test", path("/", "web")), class_name="other")
    others = [manifests.service("lab", "web"), manifests.service("shop", "idle"), manifests.pod("shop", "web", {})]
    inputs = [
        save("m.yaml", *SHOP[:5], BROKEN, foreign, *others, manifests.tls_secret("shop", "spare", "a", "b")),
        "--config",
        save("c.yaml", {"watchedResources": {"services": {"namespaces": ["shop"]}}}),
    ]
    for name, reason in {
        "ingress/shop/cart": "set aside .* holds a control character",
        "ingress/shop/foreign": "no line +though it is read by tables.routes",
        "service/lab/web": "it isn't watched: its namespace",
        "secret/shop/spare": "no template loops over it or looks it up",
        "pod/shop/web": r"m.yaml:\d+:1\n.* no entry of watchedResources is for Pod of v1",
    }.items():
        assert re.search(reason, cli.run("explain", name, *inputs).stdout), name
    for name, error in {
        "ingress/shop/carts": "is not among the manifests' ingresses; did you mean 'cart'?",
        "widget/shop/web": "no entry of watchedResources is for 'widget'",
        "haproxy.cfg:9999": "haproxy.cfg has lines 1 to ",
        "maps/route.map:1": "did you mean 'maps/routes.map'?",
        "haproxy.cfg": "expected FILE:LINE",
    }.items():
        assert error in cli.run("explain", name, *inputs, status=1).stderr


def test_explain_gives_an_objects_effects(save):
    template = """{% for each in resources.services.list() %}
        {% do status(each, {"seen": true}) %}{% do warn(each, "mind") %}
        {% do apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": each.metadata.name}}) %}
    {% endfor %}"""
    shown = cli.run("explain", "svc/shop/web", save("m.yaml", *SHOP), "--config", save("c.yaml", with_file(template)))
    assert 'warning   mind\n  status    {"seen":true}\n  applies   ConfigMap web\n  rows' in shown.stdout
