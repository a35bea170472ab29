"""The credentials that the controllers issue themselves."""

import base64
import signal
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509

from fleet_checks import flawless_traffic, time_a_move
from harness import manifests, pki, wait

OWN = {"credentialsSecretRef": {"name": "own-controller"}}


@pytest.fixture
def issuing(fleet, lab):
    for controller in fleet.controllers:
        controller.kubeconfig = lab.cluster.kubeconfig
        controller.options["--issue-credentials"] = "own"
    fleet.configure(OWN)
    return fleet


@pytest.fixture
def files(api, fleet):
    """Those of the Secret of the "controller" or the "agent"."""

    def read(role):
        data = api.get(manifests.manifest("v1", "Secret", fleet.home.name, f"own-{role}"))["data"]
        return {name: base64.b64decode(text).decode() for name, text in data.items()}

    return read


def launch(fleet):
    for controller in fleet.controllers:
        controller.launch(fleet.config.reference)


def mount(fleet, files):
    for pod in fleet.pods:
        pod.mount(files)


def test_two_replicas_agree_on_one_set_and_restore_the_agents_copy(issuing, files, api, tenant):
    tenant.site()
    launch(issuing)
    agent = wait.until(lambda: files("agent"), what="the agents' Secret")
    own = files("controller")
    assert sorted(agent) == ["ca.crt", "tls.crt", "tls.key"]
    assert own["tls.key"] not in agent.values()
    mount(issuing, agent)
    issuing.start_pods()
    issuing.wait_ready()
    time_a_move(tenant, issuing.pods)

    api.delete(manifests.manifest("v1", "Secret", issuing.home.name, "own-agent"))
    wait.equal(lambda: files("agent"), agent)
    assert files("controller") == own


def test_they_are_renewed_before_they_end(issuing, files, tenant):
    lifetime = timedelta(seconds=12)
    agent = pki.agent(issuing.authority, lifetime)
    old = pki.credentials(pki.controller(issuing.authority, lifetime), issuing.authority)
    issuing.write_credentials(old | {"agent.crt": agent.certificate_pem, "agent.key": agent.key_pem}, "own-controller")
    tenant.site()
    issuing.start_pods()
    launch(issuing)
    issuing.wait_ready()

    with flawless_traffic(issuing.pods, tenant.host):
        trusting = wait.until(lambda: files("agent"), lambda seen: seen["ca.crt"] != old["ca.crt"], what="new trust")
        assert trusting["tls.crt"] == agent.certificate_pem
        mount(issuing, trusting)
        renewed = wait.until(lambda: files("agent"), lambda seen: seen != trusting, what="a new certificate")
        assert datetime.now(UTC) < agent.certificate.not_valid_after_utc
        left = x509.load_pem_x509_certificate(renewed["tls.crt"].encode()).not_valid_after_utc - datetime.now(UTC)
        assert left.days == 364
        mount(issuing, renewed)
        for pod in issuing.pods:
            pod.process.stop(signal.SIGKILL)
            pod.launch()
        time_a_move(tenant, issuing.pods)


def test_a_secret_that_someone_else_made_is_left_alone(issuing, files):
    theirs = pki.credentials(pki.controller(issuing.authority), issuing.authority)
    issuing.write_credentials(theirs, "own-controller")
    issuing.start(OWN)
    issuing.controllers[0].wait_for_log("own-controller", "didn't issue it")
    assert files("controller") == theirs
