"""Certificates."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import ExtendedKeyUsageOID

_LIFETIME = timedelta(days=30)

Key = ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey


@dataclass(frozen=True)
class Identity:
    certificate: x509.Certificate
    key: Key

    @property
    def certificate_pem(self) -> str:
        return self.certificate.public_bytes(Encoding.PEM).decode()

    @property
    def key_pem(self) -> str:
        return self.key.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption()).decode()

    def write(self, stem: Path) -> tuple[Path, Path]:
        """Writes STEM.crt and STEM.key, and returns their paths."""
        certificate, key = stem.with_suffix(".crt"), stem.with_suffix(".key")
        certificate.write_text(self.certificate_pem)
        key.write_text(self.key_pem)
        return certificate, key


def authority(name: str, issuer: Identity | None = None) -> Identity:
    return _issue(f"CN={name}", issuer, _new_key(), x509.BasicConstraints(ca=True, path_length=None))


def server(
    *hosts: str, issuer: Identity | None = None, use_rsa: bool = False, lifetime: timedelta = _LIFETIME
) -> Identity:
    """For host names or IPv4 addresses. Self-signed without an issuer."""
    names = [x509.IPAddress(ip_address(host)) if host[-1].isdigit() else x509.DNSName(host) for host in hosts]
    key = rsa.generate_private_key(65537, 2048) if use_rsa else _new_key()
    return _issue(f"CN={hosts[0]}", issuer, key, x509.SubjectAlternativeName(names), lifetime=lifetime)


def client(user: str, group: str, issuer: Identity) -> Identity:
    usage = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH])
    return _issue(f"CN={user},O={group}", issuer, _new_key(), usage)


def controller(issuer: Identity, lifetime: timedelta = _LIFETIME) -> Identity:
    return _peer("tactile-controller", ExtendedKeyUsageOID.CLIENT_AUTH, issuer, lifetime)


def agent(issuer: Identity, lifetime: timedelta = _LIFETIME) -> Identity:
    return _peer("tactile-agent", ExtendedKeyUsageOID.SERVER_AUTH, issuer, lifetime)


def credentials(identity: Identity, *trusted: Identity) -> dict[str, str]:
    """The files of a controller's or an agent's Secret."""
    authorities = "".join(each.certificate_pem for each in trusted)
    return {"ca.crt": authorities, "tls.crt": identity.certificate_pem, "tls.key": identity.key_pem}


def _peer(name: str, usage: x509.ObjectIdentifier, issuer: Identity, lifetime: timedelta) -> Identity:
    names = x509.SubjectAlternativeName([x509.DNSName(name)])
    return _issue(f"CN={name}", issuer, _new_key(), names, x509.ExtendedKeyUsage([usage]), lifetime=lifetime)


def _new_key() -> Key:
    return ec.generate_private_key(ec.SECP256R1())


def _issue(
    subject: str, issuer: Identity | None, key: Key, *extensions: x509.ExtensionType, lifetime: timedelta = _LIFETIME
) -> Identity:
    name = x509.Name.from_rfc4514_string(subject)
    now = datetime.now(UTC)
    builder = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(issuer.certificate.subject if issuer else name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(hours=1))
        .not_valid_after(now + lifetime)
    )
    for extension in extensions:
        builder = builder.add_extension(extension, critical=False)
    return Identity(builder.sign(issuer.key if issuer else key, hashes.SHA256()), key)
