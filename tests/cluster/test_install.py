"""What one `helm install` gives, and what upgrading and uninstalling leave."""

import base64
import json
from datetime import timedelta

from harness import manifests, pki, wait
from harness.manifests import path, rule
from harness.webhooks import denial

REFUSING = {
    "templateSnippets": {
        "ingress-checks-test": {"template": "{% do fail('no bad ones') if ingress.metadata.name == 'bad' %}"}
    }
}
QUICK = {"proxy": {"drain": {"delaySeconds": 0}}}


def bad_ingress(tenant, class_name=manifests.CLASS):
    return manifests.ingress(tenant.name, "bad", rule(tenant.host, path("/", "web")), class_name=class_name)


def wait_for_denial(api, obj, reason):
    wait.until(lambda: denial(api, obj), lambda text: reason in text, what="the webhook")


def secrets(release):
    return {role: release.get("v1", "Secret", f"-{role}")["data"] for role in ("controller", "agent")}


def uids(release):
    return {pod["metadata"]["uid"] for part in ("controller", "proxy") for pod in release.pods(part)}


class TestDefaults:
    def test_it_serves_http_and_https_and_fills_the_status(self, release, api, tenant):
        identity = pki.server(tenant.host)
        tenant.deploy("web")
        tenant.secret("web", identity)
        ingress = tenant.expose(secret="web")
        release.wait_until_served(tenant.host, "web")

        proxy = release.proxy
        proxy.wait_for_certificate(tenant.host, identity.certificate)
        for tls, scheme, port in ((False, "http", "80"), (True, "https", "443")):
            reply = proxy.get(tenant.host, tls=tls)
            assert reply.received("x-forwarded-proto") + reply.received("x-forwarded-port") == [scheme, port]
        wait.equal(lambda: api.get(ingress)["status"]["loadBalancer"].get("ingress"), [{"ip": proxy.address}])

    def test_the_pods_are_locked_down_and_quiet(self, release):
        for pod in release.pods("proxy"):
            name = pod["metadata"]["name"]
            mounts = release.kubectl("exec", name, "--", "cat", "/proc/mounts").stdout
            assert "/etc/tactile/credentials" in mounts
            assert "serviceaccount" not in mounts
            assert secrets(release)["controller"]["tls.key"] not in secrets(release)["agent"].values()
        for pod in release.pods("proxy") + release.pods("controller"):
            log = release.kubectl("logs", pod["metadata"]["name"]).stdout
            assert '"level":"error"' not in log
            assert '"status": 400' not in log  # As a probe might cause.
            assert pod["status"]["containerStatuses"][0]["restartCount"] == 0
        status = release.kubectl("exec", release.leader(), "--", "tactile", "status").stdout
        assert status.count("in step") == 2

    def test_the_webhook_denies_a_bad_ingress_and_a_bad_configuration(self, release, api, tenant):
        broken = manifests.ingress(
            tenant.name, "bad", rule(tenant.host, path("/a\nb", "web", "ImplementationSpecific"))
        )
        wait_for_denial(api, broken, "the path /a%0Ab holds a control character")

        refused = release.upgrade({"config": {"controler": {}}}, check=False)
        assert refused.returncode != 0
        assert "did you mean 'controller'" in refused.stderr

    def test_an_upgrade_keeps_the_certificates_and_follows_new_resources(self, release, api, tenant):
        before = secrets(release), uids(release)
        watched = {"apiVersion": "v1", "resources": "configmaps", "labelSelector": "note"}
        notes = {
            "watchedResources": {"notes": watched | {"enableValidationWebhook": True, "onError": "isolate"}},
            "maps": {"notes": {"template": "{% for note in resources.notes.list() %}{{ note.data.a }}\n{% endfor %}"}},
        }
        release.upgrade({"config": notes})
        note = manifests.manifest("v1", "ConfigMap", tenant.name, "note", data={"a": "two\nlines"})
        note["metadata"]["labels"] = {"note": "yes"}
        wait_for_denial(api, note, "outside text")
        assert (secrets(release), uids(release)) == before

    def test_certificates_that_end_soon_are_renewed_in_running_pods(self, release, api, tenant):
        def sync_mounts():
            """The kubelet would take a minute or two by itself."""
            release.kubectl("annotate", "pods", "--all", "--overwrite", f"test/sync={next(numbers)}")

        def mounted():
            command = ("--", "cat", "/etc/tactile/credentials/tls.crt")
            sync_mounts()
            return {release.kubectl("exec", pod["metadata"]["name"], *command).stdout for pod in release.pods("proxy")}

        numbers = iter(range(1000))
        release.upgrade({"config": REFUSING})
        before = uids(release)
        authority, lifetime = pki.authority("short"), timedelta(seconds=20)
        agent = pki.agent(authority, lifetime)
        files = pki.credentials(pki.controller(authority, lifetime), authority)
        files |= {"agent.crt": agent.certificate_pem, "agent.key": agent.key_pem}
        api.replace(release.get("v1", "Secret", "-controller") | {"stringData": files})
        wait.equal(mounted, {agent.certificate_pem})

        def issued():
            return base64.b64decode(secrets(release)["agent"]["tls.crt"]).decode()

        renewed = wait.until(issued, lambda text: text != agent.certificate_pem, what="a renewal")
        wait.equal(mounted, {renewed})
        tenant.deploy("web")
        tenant.expose()
        release.wait_until_served(tenant.host, "web")
        wait_for_denial(api, bad_ingress(tenant), "no bad ones")
        assert uids(release) == before

    def test_an_outage_of_the_controllers_blocks_nothing(self, release, api, tenant):
        tenant.deploy("web")
        tenant.expose()
        release.wait_until_served(tenant.host, "web")
        release.upgrade({"config": REFUSING, "controller": {"replicas": 0}})
        wait.equal(lambda: release.pods("controller"), [], timeout=60)

        assert denial(api, bad_ingress(tenant, "other")) == ""
        tenant.ingress("late", rule(f"late.{tenant.host}", path("/", "web")))
        release.wait_until_served(tenant.host, "web")

        release.upgrade({"config": REFUSING | {"controller": {"debounceInterval": "1s"}}})
        release.wait_until_served(f"late.{tenant.host}", "web")
        wait_for_denial(api, bad_ingress(tenant), "no bad ones")


def test_a_second_release_keeps_to_its_class_and_uninstalls_cleanly(release, new_release, cluster, api, tenant):
    def cluster_wide():
        kinds = "validatingwebhookconfigurations,clusterroles,clusterrolebindings,ingressclasses"
        return set(cluster.kubectl("get", kinds, "--output=name").stdout.split())

    before = cluster_wide()
    internal = new_release("internal")
    proxy = QUICK["proxy"] | {"kind": "DaemonSet"}
    values = {"ingressClass": {"name": "internal"}, "proxy": proxy, "controller": {"replicas": 1}, "config": REFUSING}
    internal.install(values)
    tenant.deploy("web")
    private = tenant.ingress("private", rule("private.test", path("/", "web")), class_name="internal")
    tenant.expose()
    release.wait_until_served(tenant.host, "web")
    internal.wait_until_served("private.test", "web")
    assert (release.proxy.get("private.test").status, internal.proxy.get(tenant.host).status) == (404, 404)
    wait.equal(lambda: api.get(private)["status"]["loadBalancer"].get("ingress"), [{"ip": internal.proxy.address}])
    wait_for_denial(api, bad_ingress(tenant, "internal"), "no bad ones")

    kept = secrets(internal)
    internal.uninstall()
    wait.equal(lambda: internal.pods("controller") + internal.pods("proxy"), [], timeout=60)
    assert cluster_wide() == before
    assert denial(api, bad_ingress(tenant, "internal")) == ""
    left = json.loads(internal.kubectl("get", "all,secrets,leases", "--output=json").stdout)["items"]
    assert {(obj["kind"], obj["metadata"]["name"].rpartition("-")[2]) for obj in left} == {
        *(("Secret", role) for role in ("controller", "agent", "state")),
        ("Lease", "leader"),
    }

    internal.install(values)
    internal.wait_until_served("private.test", "web")
    assert secrets(internal) == kept
