"""Mutual TLS between the controllers and the agents."""

import signal
import ssl

from cryptography import x509

from fleet_checks import flawless_traffic, time_a_move
from harness import pki, wait
from harness.fleet import CREDENTIALS


def greeted(pod, identity):
    """Whether the agent talks to that client. It speaks first, and a refusal closes the connection."""
    try:
        with pod.connect_as(identity) as connection:
            return connection.recv(1) != b""
    except ssl.SSLError, ConnectionResetError, BrokenPipeError:
        return False


def mount(fleet, issuer, *trusted):
    """Gives every agent a new certificate, and waits until it shows that."""

    def shown(pod):
        with pod.connect_as(client) as connection:
            return x509.load_der_x509_certificate(connection.getpeercert(binary_form=True))

    identity, client = pki.agent(issuer), pki.controller(issuer)
    for pod in fleet.pods:
        pod.mount(pki.credentials(identity, *trusted))
    wait.equal(lambda: {shown(pod) for pod in fleet.pods}, {identity.certificate})


def reconnect(fleet, tenant):
    """Shows that new connections work, which the old ones can't."""
    for pod in fleet.pods:
        pod.process.stop(signal.SIGKILL)
        pod.launch()
    time_a_move(tenant, fleet.pods)


def test_certificates_and_their_authority_rotate_under_load(fleet, tenant):
    old, new = fleet.authority, pki.authority("next")
    tenant.site()
    fleet.start()

    with flawless_traffic(fleet.pods, tenant.host):
        before = fleet.processes()
        # New leaves; then the new authority is trusted, then it is used, and then the old one is dropped.
        for issuer, *trusted in ((old, old), (old, old, new), (new, old, new), (new, new)):
            fleet.write_credentials(pki.credentials(pki.controller(issuer), *trusted))
            mount(fleet, issuer, *trusted)
            time_a_move(tenant, fleet.pods)
        assert fleet.processes() == before
        assert not any(greeted(pod, pki.controller(old)) for pod in fleet.pods)
        reconnect(fleet, tenant)

        # The follower has kept up too.
        assert fleet.leader_and_follower()[0].process.stop() == 0
        time_a_move(tenant, fleet.pods)


def test_a_bad_secret_keeps_the_old_credentials(fleet, tenant):
    tenant.site()
    fleet.start()
    key = pki.controller(fleet.authority).key_pem

    with flawless_traffic(fleet.pods, tenant.host):
        fleet.write_credentials(pki.credentials(pki.controller(fleet.authority), fleet.authority) | {"tls.key": key})
        for controller in fleet.controllers:
            controller.wait_for_log('"level":"(warn|error)"', CREDENTIALS, "key")
        reconnect(fleet, tenant)
    for controller in fleet.controllers:
        assert controller.probe("/readyz") == 200
        assert key.splitlines()[1] not in controller.process.log()


def test_an_agent_talks_to_a_controller_only(fleet, tenant):
    tenant.site()
    fleet.start()
    pod, before = fleet.pods[0], fleet.processes()
    clients = {
        "a controller": pki.controller(fleet.authority),
        "an agent": pki.agent(fleet.authority),
        "an agent whose certificate has no limit on its use": pki.server("tactile-agent", issuer=fleet.authority),
        "a controller of another authority with the same name": pki.controller(pki.authority("fleet")),
        "no certificate": None,
    }
    assert [name for name, identity in clients.items() if greeted(pod, identity)] == ["a controller"]

    with pod.connect() as plain:
        plain.sendall(b"GET /")
        # At most a TLS alert comes back before the end.
        assert plain.makefile("rb").read()[:1] in (b"", b"\x15")

    time_a_move(tenant, fleet.pods)
    assert fleet.processes() == before


def test_a_controller_gives_nothing_to_an_agent_of_another_authority(fleet, tenant):
    tenant.site()
    fleet.start()
    stranger = fleet.new_pod()
    other = pki.authority("other")
    stranger.mount(pki.credentials(pki.agent(other), other, fleet.authority))
    stranger.launch()
    stranger.wait_healthy()
    fleet.register(stranger)
    fleet.leader_and_follower()[0].wait_for_log(stranger.name, "(?i)certificate")
    time_a_move(tenant, fleet.pods)
    assert stranger.probe("/readyz") == 503
    assert not stranger.haproxy.running
