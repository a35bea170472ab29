"""No request fails while pods come and go. Each disruption begins and ends inside the load."""

from contextlib import contextmanager

import pytest

from harness import manifests, wait
from harness.client import Proxy
from harness.load import Load

_PROCESSES = 'for each in /proc/[0-9]*; do read -r name <"$each/comm" && echo "${each#/proc/} $name"; done; true'
# It is there while the files match HAProxy, within 3 s of a change. Without it, the next agent has to reload.
_SEAL = "/run/tactile/state/agent.seal"


@pytest.fixture(scope="module")
def values():
    return {"proxy": {"drain": {"delaySeconds": 3}}}


@pytest.fixture(scope="module")
def tenant(release, module_tenant):
    """One for all tests: the removal of an earlier one would be a second disruption."""
    module_tenant.deploy("web", replicas=2)
    module_tenant.expose()
    release.wait_until_served(module_tenant.host, "web")
    return module_tenant


@pytest.fixture
def flawless_traffic(release, tenant, counted):
    """Yields the names of the app's pods that have answered so far."""

    @contextmanager
    def during(what):
        answered = set()

        def accept(reply):
            answered.add(reply.echo["pod"])
            return reply.echo["service"] == "web"

        with Load(release.proxy, tenant.host, accept) as load:
            yield answered
        counted(f"requests through {what}, of which {len(load.failures)} failed", load.requests)
        assert load.failures == []

    return during


def names(pods):
    return {pod["metadata"]["name"] for pod in pods}


def readiness(pod):
    return next((each for each in pod["status"].get("conditions", []) if each["type"] == "Ready"), {})


def wait_for_pods(list_pods, count, without=frozenset()):
    """Waits until there are just so many, all ready, and returns their names."""

    def states():
        return {pod["metadata"]["name"]: readiness(pod).get("status") for pod in list_pods()}

    def done(seen):
        return list(seen.values()) == ["True"] * count and without.isdisjoint(seen)

    return set(wait.until(states, done, what=f"{count} ready pods, and none of {set(without)}", timeout=120))


def add_a_host(release, tenant, name):
    host = f"{name}.{tenant.host}"
    assert release.proxy.get(host).status == 404
    tenant.ingress(name, manifests.rule(host, manifests.path("/", "web")))
    release.wait_until_served(host, "web")


def pids(release, pod, program):
    lines = release.kubectl("exec", pod, "--", "sh", "-c", _PROCESSES).stdout.splitlines()
    return {int(pid) for pid, name in (line.split(" ", 1) for line in lines) if name == program}


def test_an_app_rolls_out(cluster, tenant, flawless_traffic):
    old = names(tenant.pods())
    with flawless_traffic("an app's roll-out") as answered:
        wait.equal(answered.copy, old)
        cluster.kubectl("rollout", "restart", "--namespace", tenant.name, "deployment/web")
        new = wait_for_pods(tenant.pods, 2, without=old)
        wait.equal(answered.copy, old | new)


def test_the_proxies_roll_out(release, flawless_traffic):
    old = names(release.pods("proxy"))
    with flawless_traffic("a roll-out of the proxies"):
        release.kubectl("rollout", "restart", "deployment/tactile-proxy")
        wait_for_pods(lambda: release.pods("proxy"), 2, without=old)


def test_a_stopping_proxy_goes_unready_while_it_still_accepts(cluster, release, tenant):
    def is_ready():
        slices = cluster.api.items("discovery.k8s.io/v1", "EndpointSlice", release.namespace)
        endpoints = (endpoint for each in slices for endpoint in each["endpoints"] or [])
        return any(address in each["addresses"] and each["conditions"]["ready"] for each in endpoints)

    pod = release.pods("proxy")[0]
    name, address = pod["metadata"]["name"], pod["status"]["podIP"]
    assert is_ready()
    release.kubectl("delete", "pod", name, "--wait=false")
    wait.equal(is_ready, False)
    assert Proxy(80, 443, address).get(tenant.host).status == 200
    wait_for_pods(lambda: release.pods("proxy"), 2, without={name})


def test_the_proxies_are_scaled_up_and_down(release, flawless_traffic):
    old = names(release.pods("proxy"))
    # The newest pods would go first, but it is the old ones that hold the kept-alive connections.
    release.kubectl("annotate", "pods", *old, "controller.kubernetes.io/pod-deletion-cost=-1")
    with flawless_traffic("scaling the proxies from 2 to 4 and back"):
        release.kubectl("scale", "deployment/tactile-proxy", "--replicas=4")
        assert wait_for_pods(lambda: release.pods("proxy"), 4) > old
        release.kubectl("scale", "deployment/tactile-proxy", "--replicas=2")
        wait_for_pods(lambda: release.pods("proxy"), 2, without=old)


def test_an_upgrade_changes_the_configuration_and_every_pod(release, tenant, values, flawless_traffic):
    marked = {"podAnnotations": {"upgraded": "yes"}}
    stamp = {"frontend-directives-stamp": {"template": "  http-after-response set-header X-Stamp upgraded\n"}}
    config = {"templatingSettings": {"extraContext": {"maxconn": 4321}}, "templateSnippets": stamp}
    old = names(release.pods("proxy") + release.pods("controller"))
    with flawless_traffic("helm upgrade"):
        release.upgrade({"config": config, "controller": marked, "proxy": values["proxy"] | marked})
        wait_for_pods(lambda: release.pods("proxy") + release.pods("controller"), 4, without=old)
        release.wait_for_replies(tenant.host, "/", lambda reply: reply.headers.get("x-stamp") == "upgraded")


def test_the_leader_is_deleted(release, tenant, flawless_traffic):
    controllers = names(release.pods("controller"))
    old = wait.until(release.leader, controllers.__contains__, what="a leader")
    with flawless_traffic("the deletion of the leader"):
        release.kubectl("delete", "pod", old, "--wait=false")
        successors = wait_for_pods(lambda: release.pods("controller"), 2, without={old})
        wait.until(release.leader, successors.__contains__, what="a new leader")
        add_a_host(release, tenant, "new-leader")


def test_every_agent_is_killed(release, tenant, flawless_traffic):
    def agents(pod):
        return pids(release, pod, "tactile") - {1}  # The first process is the one that restarts the agent.

    def has_saved(pod):
        return release.kubectl("exec", pod, "--", "test", "-e", _SEAL, check=False).returncode == 0

    def kill_agent(pod):
        wait.until(lambda: has_saved(pod), what="the agent to write its files")
        (agent,) = agents(pod)
        release.kubectl("exec", pod, "--", "sh", "-c", f"kill -KILL {agent}")
        wait.until(lambda: agents(pod), lambda seen: seen and agent not in seen, what="a new agent")

    def newest_haproxy(pod):
        return max(pids(release, pod, "haproxy"))

    def health():
        return {
            pod["metadata"]["name"]: (readiness(pod), pod["status"]["containerStatuses"][0]["restartCount"])
            for pod in release.pods("proxy")
        }

    pods = wait_for_pods(lambda: release.pods("proxy"), 2)
    before = health()  # With the time of each pod's last change of readiness.
    workers = {pod: newest_haproxy(pod) for pod in pods}
    with flawless_traffic("SIGKILL of every agent"):
        for pod in pods:
            kill_agent(pod)
        add_a_host(release, tenant, "new-agents")  # This takes no reload.
    assert {pod: newest_haproxy(pod) for pod in pods} == workers
    assert health() == before
