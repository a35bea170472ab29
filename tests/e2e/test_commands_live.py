"""`render`, `diff` and `explain` against a real API server, and against what a running Tactile then does."""

import re
from contextlib import closing

from harness import cli, manifests, network, pki, rbac, tools, wait
from harness.origin import Origin, Page
from harness.stored_config import CONFIG_MAP, CUSTOM_RESOURCE, StoredConfig, install_definition


def confined_to(tenant, **spec):
    watches = {name: {"namespaces": [tenant.name]} for name in ("services", "endpointslices", "secrets", "ingresses")}
    return spec | {"watchedResources": watches | spec.get("watchedResources", {})}


def tls_secret(tenant, name):
    pair = pki.server(tenant.host)
    return manifests.tls_secret(tenant.name, name, pair.certificate_pem, pair.key_pem)


def test_manifests_render_as_the_cluster_does_once_they_are_applied(lab, api, tenant, tmp_path):
    definition = manifests.custom_resource_definition("defaults.test", "Knob")
    item = {"type": "object", "properties": {"weight": {"type": "integer", "default": 7}}}
    fields = {"mode": {"type": "string", "default": "fast"}, "parts": {"type": "array", "items": item}}
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}}
    definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"] = schema
    api.apply(definition)
    wait.until(lambda: api.items("defaults.test/v1", "Knob") == [], what="the kind Knob")
    objects = [
        *cli.site(tenant.name, "web", "10.0.0.1", "10.0.0.2", secret="tls"),
        tls_secret(tenant, "tls"),
        manifests.manifest("v1", "Secret", tenant.name, "plain", stringData={"a": "b"}),
        manifests.manifest("defaults.test/v1", "Knob", tenant.name, "knob", spec={"parts": [{}, {"weight": 1}]}),
    ]
    template = f"""{{% set spec = resources.services.get("{tenant.name}", "web").spec %}}
        {{{{ spec.type }}}} {{{{ spec.sessionAffinity }}}} {{{{ spec.internalTrafficPolicy }}}}
        {{{{ spec.ports[0] | dictsort }}}}
        {{% set secret = resources.secrets.get("{tenant.name}", "plain") %}}{{{{ secret.type }}}} {{{{ secret.data }}}}
        {{{{ resources.knobs.list() | map(attribute="spec") | list | to_json }}}}"""
    knobs = {"knobs": {"apiVersion": "defaults.test/v1", "resources": "knobs"}}
    spec = confined_to(tenant, watchedResources=knobs, files={"defaults": {"template": template}})
    config = cli.save(tmp_path / "c.yaml", spec)
    saved = cli.save(tmp_path / "m.yaml", definition, *objects)
    live = ["--config", config, "--cluster", "--kubeconfig", lab.cluster.kubeconfig]

    cli.run("render", "--config", config, saved, "-o", tmp_path / "offline")
    cli.run("render", *live, saved, "-o", tmp_path / "preview")
    for each in objects:
        tenant.apply(each)
    cli.run("render", *live, "-o", tmp_path / "live")
    files = cli.written(tmp_path / "live")
    assert f"ssl/{tenant.name}_tls.pem" in files
    assert cli.written(tmp_path / "offline") == cli.written(tmp_path / "preview") == files
    to_cluster = cli.run("diff", saved, "--config", config, "--to-cluster", "--kubeconfig", lab.cluster.kubeconfig)
    assert to_cluster.stdout.startswith("No file changes.")


def test_it_only_reads_and_only_the_secrets_in_use(lab, api, tenant, tmp_path):
    for each in (*cli.site(tenant.name, "web", secret="used"), tls_secret(tenant, "used"), tls_secret(tenant, "spare")):
        tenant.apply(each)
    kubeconfig = lab.cluster.write_kubeconfig(tmp_path / "kubeconfig", {"token": rbac.grant(api, tenant, "reader")})
    live = ["--cluster", "--kubeconfig", kubeconfig, "--config", cli.save(tmp_path / "c.yaml", confined_to(tenant))]
    assert f"ssl/{tenant.name}_used.pem:1" in cli.run("explain", "secret/used", *live).stdout

    def requests():
        own = (each for each in lab.cluster.audit_log() if each["user"]["username"].endswith(f"{tenant.name}:reader"))
        return {(each["verb"], each["objectRef"].get("name")) for each in own if each["verb"] != "watch"}

    wait.equal(requests, {("list", None), ("get", "used")})
    assert f"in the namespaces {tenant.name}" in cli.run("explain", "ingress/elsewhere/web", *live, status=1).stderr


def test_a_refusal_of_the_api_server_is_an_error(lab, tmp_path):
    kubeconfig = lab.cluster.write_kubeconfig(tmp_path / "kubeconfig", {"token": "not-the-token"})
    assert "Unauthorized" in cli.run("render", "--cluster", "--kubeconfig", kubeconfig, status=1).stderr
    assert "--cluster" in cli.run("render", "--kubeconfig", kubeconfig, status=2).stderr


def test_a_stored_configuration_is_read_and_its_urls_are_fetched(lab, tenant):
    install_definition(lab.cluster)
    tenant.apply(manifests.manifest("v1", "Secret", tenant.name, "login", stringData={"token": "open"}))
    with closing(Origin()) as origin:
        origin.pages["/"] = Page("served")
        template = f"got {{{{ http.fetch('{origin.url}/', auth='login') }}}}"
        for kind in (CONFIG_MAP, CUSTOM_RESOURCE):
            stored = StoredConfig(lab.cluster, tenant.name, kind)
            arguments = ["render", "--cluster", "--kubeconfig", lab.cluster.kubeconfig, "--config", stored.reference]
            assert "doesn't exist" in cli.run(*arguments, status=1).stderr
            tenant.apply(stored.manifest(confined_to(tenant, files={"list": {"template": template}})))
            assert "got served" in cli.run(*arguments).stdout
            tenant.delete(kind, stored.name)
        assert [visit.authorization for visit in origin.visits] == ["Bearer open"] * 2


def test_diff_foretells_what_a_running_tactile_does(lab, tactile, spec, series, tenant, tmp_path):
    name = tenant.name
    service, endpoints, ingress = cli.site(name, "next", network.new_pod(), secret="tls")
    for each in (*cli.site(name, "web", network.new_pod()), service, endpoints, tls_secret(tenant, "tls")):
        tenant.apply(each)
    limit = "{% for each in resources.limits.list() %}\n  maxconn {{ each.data.most }}\n{% endfor %}\n"
    additions = {
        "watchedResources": {"limits": {"apiVersion": "v1", "resources": "configmaps", "labelSelector": name}},
        "templateSnippets": {"global-directives-limit": {"template": limit}},
    }
    limits = manifests.manifest("v1", "ConfigMap", name, "limits", data={"most": "400"})
    limits["metadata"]["labels"] = {name: ""}
    tactile.start(confined_to(tenant, **spec(), **additions))
    live = ["--cluster", "--kubeconfig", lab.cluster.kubeconfig, "--config", tactile.config_file]

    def cycles():
        return [record for record in tactile.records() if f" {name}/" in record.get("cause", "")]

    for change, reloads in [
        (manifests.endpoint_slice(name, "web", [network.new_pod(), network.new_pod()]), False),
        (manifests.ingress(name, "more", manifests.rule(tenant.host, manifests.path("/", "web"))), False),
        (ingress, series == "3.0"),
        (tls_secret(tenant, "tls"), False),
        (limits, True),
    ]:
        saved = cli.save(tmp_path / "change.yaml", change)
        arguments = ["--to", saved, "--haproxy", tools.haproxy(series), "--fail-on-reload"]
        shown = cli.run("diff", *live, *arguments, status=3 if reloads else 0).stdout
        reason, commands = re.findall(r"^HAProxy \S+ (?:reloads: (.*)|.* takes (\d+) commands?:)$", shown, re.M)[0]

        seen, before = len(cycles()), tactile.haproxy.reloads
        tenant.apply(change)
        done = wait.until(lambda seen=seen: cycles()[seen:], what="the cycle")[0]
        assert (done.get("reason", ""), str(done.get("commands", ""))) == (reason, commands)
        assert tactile.haproxy.reloads - before == reloads
        for backend, server in re.findall(r"^  add server (\S+)/(\S+)", shown, re.M):
            assert f" {server} " in tactile.haproxy.command(f"@1 show servers state {backend}")
        for file, entry in re.findall(r"^  add map (\S+) (\S+)", shown, re.M):
            assert entry == "<<" or entry in tactile.haproxy.command(f"@1 show map {file}")
