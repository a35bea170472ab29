"""The chart's objects, against the binary and the API server. tests/cluster runs them."""

import json

import pytest
import yaml

from harness import manifests, tools
from harness.chart import CHART, only, render
from harness.stored_config import install_definition

EVERYTHING = {
    "image": {"digest": "sha256:" + "0" * 64, "pullSecrets": [{"name": "pull"}]},
    "ingressClass": {"name": "internal", "default": True},
    "service": {"type": "NodePort", "nodePorts": {"http": 30080}, "annotations": {"a": "b"}},
    "proxy": {
        "ports": {"postgres": 5432},
        "proxyProtocolFrom": ["192.0.2.0/24", "2001:db8::/32"],
        "autoscaling": {"enabled": True},
        "disruptionBudget": {"maxUnavailable": "25%"},
        "podLabels": {"team": "edge"},
        "podSpec": {"nodeSelector": {"edge": "true"}},
        "env": [{"name": "A", "value": "1"}],
        "volumes": [{"name": "lua", "configMap": {"name": "lua"}}],
        "volumeMounts": [{"name": "lua", "mountPath": "/lua"}],
    },
    "rbac": {"applied": [{"apiGroups": [""], "resources": ["services"]}]},
    "monitoring": {"dashboard": {"enabled": True}},
    "config": {"templatingSettings": {"extraContext": {"maxconn": 2000000}}},
}
VARIANTS = {
    "default": {},
    "everything": EVERYTHING,
    "least": {
        "proxy": {"kind": "DaemonSet", "resources": None},
        "service": {"type": "ClusterIP"},
        "webhook": {"enabled": False},
        "networkPolicy": {"enabled": False},
    },
}
TEAMS = {"apiVersion": "example.test/v1", "resources": "teams"}
CONFIGS = {
    "default": {},
    "base alone": {"libraries": ["base"]},
    "one family": {"libraries": ["nginx"]},
    "the other families": {"libraries": ["haproxy-org", "haproxy-ingress"]},
    "no library": {"libraries": [], "haproxyConfig": {"template": "global\n"}, "watchedResources": {"teams": TEAMS}},
    "own kind with status": {
        "watchedResources": {"teams": TEAMS | {"ignoreFields": [".status"], "store": "on-demand"}}
    },
    "narrowed": {"watchedResources": {"secrets": {"namespaces": ["a", "home"], "store": "full"}}},
    "status kept": {"watchedResources": {"ingresses": {"ignoreFields": []}}},
    "own lease": {"controller": {"leaderElection": {"leaseName": "other"}}},
}


def rights(objects):
    return {
        (obj["metadata"].get("namespace"), group, resource, name, verb)
        for obj in objects
        for rule in obj.get("rules", [])
        for group in rule["apiGroups"]
        for resource in rule["resources"]
        for name in rule.get("resourceNames", [None])
        for verb in rule["verbs"]
    }


def test_the_definition_and_the_version_are_the_binarys():
    assert (CHART / "crds/haproxytemplateconfig.yaml").read_text() == tools.output(tools.tactile(), "manifests")
    version = yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"]
    assert tools.output(tools.tactile(), "--version") == f"tactile {version}\n"


@pytest.mark.parametrize("config", CONFIGS.values(), ids=CONFIGS)
def test_the_rights_follow_the_watched_resources(lab, tmp_path, config):
    (tmp_path / "config").write_text(json.dumps(config))
    text = tools.output(tools.tactile(), "manifests", "--namespace=home", "--config", tmp_path / "config")
    needed = rights(yaml.safe_load_all(text))
    given = rights(render(lab.cluster, "home", {"config": config}))
    registration = (None, "admissionregistration.k8s.io", "validatingwebhookconfigurations", "home-tactile")
    applying = {
        *(("home", "", "services", None, verb) for verb in ("get", "create", "patch", "delete")),
        *(("home", "", "configmaps", None, verb) for verb in ("create", "patch", "delete")),
    }
    assert given - needed == {
        *(applying if "libraries" not in config else ()),
        *((*registration, verb) for verb in ("list", "watch", "update")),
        *(("home", "", "secrets", name, "update") for name in ("tactile-controller", "tactile-agent")),
    }
    # The chart's configuration is never a ConfigMap.
    assert needed - given == {("home", "", "configmaps", "tactile", verb) for verb in ("list", "watch")}


@pytest.mark.parametrize("values", VARIANTS.values(), ids=VARIANTS)
def test_the_api_server_and_haproxy_accept_it(lab, api, tenant, tmp_path, values):
    install_definition(lab.cluster)
    lab.cluster.kubectl("label", "namespace", tenant.name, "pod-security.kubernetes.io/warn=restricted")
    objects = render(lab.cluster, tenant.name, values, name="a-release-name-that-is-as-long-as-helm-will-let-it-be")
    applied = lab.cluster.kubectl(
        "apply", "--server-side", "--dry-run=server", "-f-", stdin=yaml.safe_dump_all(objects)
    )
    assert applied.stderr == ""

    (config,) = (obj for obj in objects if obj["kind"] == "HAProxyTemplateConfig")
    (tmp_path / "config").write_text(json.dumps(config))
    (tmp_path / "class").write_text(json.dumps(manifests.ingress_class()))
    tools.output(tools.tactile(), "render", "--config", tmp_path / "config", "-o", tmp_path, tmp_path / "class")
    tools.output(tools.haproxy("3.4"), "-c", "-C", tmp_path, "-f", "haproxy.cfg")


def test_it_holds_nothing_random(lab):
    assert render(lab.cluster, "home") == render(lab.cluster, "home")


def test_the_default_requests_stay_under_a_gibibyte(lab):
    workloads = [obj["spec"] for obj in render(lab.cluster, "home") if obj["kind"] == "Deployment"]
    mebibytes = [
        workload["replicas"] * int(container["resources"]["requests"]["memory"].removesuffix("Mi"))
        for workload in workloads
        for container in workload["template"]["spec"]["containers"]
    ]
    assert len(mebibytes) == 2
    assert sum(mebibytes) < 1024


def test_a_proxy_has_no_credentials_but_the_agents(lab):
    pod = only(render(lab.cluster, "home"), "Deployment", "tactile-proxy")["spec"]["template"]["spec"]
    assert pod["automountServiceAccountToken"] is False
    sources = [
        source for volume in pod["volumes"] for kind, source in volume.items() if kind not in ("name", "emptyDir")
    ]
    assert [source.get("secretName") for source in sources] == ["tactile-agent"]


def test_only_the_controllers_may_reach_the_agents_port(lab):
    def is_open(rule, number):
        tcp = [entry for entry in rule["ports"] if entry.get("protocol", "TCP") == "TCP"]
        return any(entry["port"] <= number <= entry.get("endPort", entry["port"]) for entry in tcp)

    objects = render(lab.cluster, "home", {"config": {"dataplane": {"port": 6000}}})
    policy = only(objects, "NetworkPolicy", "tactile-proxy")["spec"]
    controllers, proxies = (only(objects, "Deployment", f"tactile-{part}")["spec"] for part in ("controller", "proxy"))
    assert policy["podSelector"] == proxies["selector"]
    assert "--listen=:6000" in proxies["template"]["spec"]["containers"][0]["args"]
    private, public = policy["ingress"]
    assert (private["from"], public.get("from")) == ([{"podSelector": controllers["selector"]}], None)
    assert [number for number in range(1, 65536) if not is_open(public, number)] == [6000]
    assert is_open(private, 6000)


def test_with_cert_manager_the_pods_use_its_secrets(lab):
    objects = render(lab.cluster, "home", {"certificates": {"certManager": True}})
    controller, agent = (only(objects, "Certificate", f"tactile-{role}")["spec"] for role in ("controller", "agent"))
    assert only(objects, "HAProxyTemplateConfig")["spec"]["credentialsSecretRef"]["name"] == controller["secretName"]
    assert "tactile-controller.home.svc" in controller["dnsNames"]
    assert agent["secretName"] in json.dumps(only(objects, "Deployment", "tactile-proxy"))
    assert "--issue-credentials" not in json.dumps(objects)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"proxy": {"replica": 3}}, "replica"),
        ({"proxy": {"kind": "StatefulSet"}}, "/proxy/kind"),
        ({"proxy": {"proxyProtocolFrom": ["10.0.0.0/8 } { always_true"]}}, "/proxy/proxyProtocolFrom"),
        ({"proxy": {"kind": "DaemonSet", "autoscaling": {"enabled": True}}}, "needs proxy.kind: Deployment"),
        ({"config": {"templatingSettings": {"extraContext": {"httpPort": 81}}}}, "extraContext.httpPort is set by"),
        ({"config": {"libraries": ["ingres"]}}, 'no library "ingres"'),
        ({"config": {"podSelector": {"matchExpressions": []}}}, "podSelector is set by"),
        ({"config": {"watchedResources": {"teams": {"resources": "teams"}}}}, "teams needs an apiVersion"),
    ],
)
def test_a_bad_value_is_named(lab, values, message):
    with pytest.raises(AssertionError, match=message):
        render(lab.cluster, "home", values)
