"""Which certificate a client is shown."""

import socket
import ssl

import pytest

from harness import manifests, pki
from harness.manifests import path, rule


@pytest.fixture
def fallback(proxy):
    return proxy.certificate("unknown.test")


def secure_site(tenant, identity, name="web", host=None):
    tenant.secret(name, identity)
    return tenant.site(name, host, secret=name)


def test_unknown_names_get_the_fallback_certificate_and_404(proxy, fallback):
    assert proxy.certificate(None) == fallback
    assert proxy.get("unknown.test", tls=True).status == 404


def test_sni_chooses_the_certificate(proxy, tenant, fallback):
    named, wild = f"named.{tenant.host}", f"*.{tenant.host}"
    identities = {named: pki.server(named, use_rsa=True), wild: pki.server(wild)}
    wild_pod = secure_site(tenant, identities[wild], "wild", wild)
    named_pod = secure_site(tenant, identities[named], "named", named)
    proxy.wait_for_certificate(f"any.{tenant.host}", identities[wild].certificate)
    # The client takes either key type, and the wildcard's ECDSA key must not win over the name.
    proxy.wait_for_certificate(named, identities[named].certificate)
    proxy.wait_for({named: named_pod, f"any.{tenant.host}": wild_pod})
    assert proxy.get(named, tls=True).outcome == named_pod
    assert proxy.certificate(named.upper()) == identities[named].certificate
    assert proxy.certificate(f"a.b.{tenant.host}") == fallback


def test_a_certificate_follows_its_secret(proxy, tenant, fallback):
    pod = tenant.site(secret="web")
    proxy.wait_for({tenant.host: pod})
    assert proxy.certificate(tenant.host) == fallback

    for identity in (pki.server(tenant.host), pki.server(tenant.host)):
        tenant.secret("web", identity)
        proxy.wait_for_certificate(tenant.host, identity.certificate)

    tenant.delete("Secret", "web")
    proxy.wait_for_certificate(tenant.host, fallback)


def test_a_shared_secret_outlives_one_of_its_ingresses(proxy, tenant, fallback):
    first, second = f"first.{tenant.host}", f"second.{tenant.host}"
    identity = pki.server(first, second)
    tenant.secret("shared", identity)
    for name, host in (("first", first), ("second", second)):
        tenant.site(name, host, secret="shared")
        proxy.wait_for_certificate(host, identity.certificate)
    tenant.delete("Ingress", "first")
    proxy.wait_for_certificate(first, fallback)
    assert proxy.certificate(second) == identity.certificate


def test_the_chain_is_sent(proxy, tenant):
    root = pki.authority("root")
    intermediate = pki.authority("intermediate", root)
    leaf = pki.server(tenant.host, issuer=intermediate)
    chain = leaf.certificate_pem + intermediate.certificate_pem
    tenant.apply(manifests.tls_secret(tenant.name, "web", chain, leaf.key_pem))
    tenant.site(secret="web")
    proxy.wait_for_certificate(tenant.host, leaf.certificate)

    verifying = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    verifying.load_verify_locations(cadata=root.certificate_pem)
    plain = socket.create_connection((proxy.address, proxy.https_port))
    with verifying.wrap_socket(plain, server_hostname=tenant.host) as connection:
        assert connection.getpeercert()["issuer"] == ((("commonName", "intermediate"),),)


def test_untidy_pem_is_served(proxy, tenant):
    habits = {
        "no-final-newline": str.rstrip,
        "blank-lines": lambda pem: f"\n\n{pem}\n\n",
        "crlf": lambda pem: pem.replace("\n", "\r\n"),
        "trailing-space": lambda pem: pem.replace("\n", " \n"),
        "text-before": lambda pem: f"Bag Attributes\n    friendlyName: web\n{pem}",
    }
    expected = {}
    for name, spoil in habits.items():
        host = f"{name}.{tenant.host}"
        identity = pki.server(host)
        tenant.apply(manifests.tls_secret(tenant.name, name, spoil(identity.certificate_pem), spoil(identity.key_pem)))
        tenant.ingress(name, rule(host, path("/", "web")), tls={name: [host]})
        expected[host] = identity.certificate
    for host, certificate in expected.items():
        proxy.wait_for_certificate(host, certificate)


@pytest.mark.parametrize("fault", ["empty", "not-pem", "mismatched"])
def test_an_unusable_secret_is_left_out_and_reported(proxy, tenant, neighbour, fallback, fault):
    identity, stranger = pki.server(tenant.host), pki.server("stranger.test")
    certificate, key = {
        "empty": ("", ""),
        "not-pem": ("certificate", "key"),
        "mismatched": (identity.certificate_pem, stranger.key_pem),
    }[fault]
    tenant.apply(manifests.tls_secret(tenant.name, "unusable", certificate, key))
    pod = tenant.site(secret="unusable")
    tenant.wait_for_warning("Ingress", "web", "unusable")
    assert stranger.key_pem.splitlines()[1] not in str(tenant.warnings("Ingress", "web"))

    healthy = pki.server(neighbour.host)
    secure_site(neighbour, healthy)
    proxy.wait_for_certificate(neighbour.host, healthy.certificate)
    proxy.wait_for({tenant.host: pod})
    assert proxy.certificate(tenant.host) == fallback

    tenant.secret("unusable", identity)
    proxy.wait_for_certificate(tenant.host, identity.certificate)


def test_a_certificate_serves_only_the_hosts_that_its_ingress_declares(proxy, tenant, neighbour, fallback):
    plain = f"plain.{neighbour.host}"
    greedy = pki.server(tenant.host, neighbour.host, plain, f"*.{neighbour.host}")
    secure_site(tenant, greedy)
    proxy.wait_for_certificate(tenant.host, greedy.certificate)

    own = pki.server(neighbour.host)
    pod = neighbour.site("plain", plain)
    secure_site(neighbour, own)
    proxy.wait_for_certificate(neighbour.host, own.certificate)
    proxy.wait_for({plain: pod})
    assert proxy.certificate(plain) == fallback
    assert proxy.certificate(f"other.{neighbour.host}") == fallback


def test_an_acme_solver_is_reached_over_http_before_the_certificate_exists(proxy, tenant):
    challenge = "/.well-known/acme-challenge/token"
    web, solver = tenant.site(secret="not-issued-yet"), tenant.app("solver")
    tenant.ingress("solver", rule(tenant.host, path(challenge, "solver", "Exact")))
    proxy.wait_for({tenant.host + challenge: solver, tenant.host: web})
