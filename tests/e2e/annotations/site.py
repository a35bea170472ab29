"""The objects and servers around an annotated Ingress, and a client for it."""

import http.client
import itertools
import socket
import ssl
import subprocess
from dataclasses import dataclass
from string import Template

from harness import manifests, network, pki, wait
from harness.manifests import encode, path, rule
from harness.stub import Stub

_clients = (f"127.1.{number // 250}.{number % 250 + 1}" for number in itertools.count())
CASES = []
PASSWORD = "open sesame"


@dataclass
class Case:
    prefix: str
    check: object
    proves: dict
    given: dict
    ingress: dict
    reloads: bool

    @property
    def name(self):
        return f"{self.prefix.split('.')[0]}-{next(iter(self.proves), self.check.__name__)}"


def family(prefix):
    """Gives a decorator. Its check must pass with the annotations, and fail without any one of those that it `proves`.

    `reloads` is for the changes that may reload HAProxy 3.4. `ingress` has further arguments of `Site.expose`.
    """

    def case(proves, given=None, *, reloads=False, **ingress):
        def register(check):
            CASES.append(Case(prefix, check, proves, given or {}, ingress, reloads))
            return check

        return register

    return case


class _Placeholders(Template):
    delimiter = "@@"


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes
    cipher: str
    certificate: bytes

    @property
    def redirect(self):
        return self.status, self.headers["location"]


def crypt(option):
    return subprocess.check_output(["openssl", "passwd", option, PASSWORD], text=True).strip()


class Site:
    """The Service web has four pods. secure and older speak TLS as backend.test, and take client certificates."""

    def __init__(self, tenant, tactile):
        self.tenant, self.tactile, self.host = tenant, tactile, tenant.host
        self.proxy, self.folder = tactile.proxy, tactile.scratch
        self.authority = pki.authority("site")
        self.backend = pki.server("backend.test", issuer=self.authority)
        self.web, self.other, self.auth = Stub("web"), Stub("other"), Stub("auth")
        self.secure = Stub("secure", self._server_context(ssl.TLSVersion.TLSv1_3))
        self.older = Stub("older", self._server_context(ssl.TLSVersion.TLSv1_2))
        self.stubs = (self.web, self.other, self.auth, self.secure, self.older)
        self.pod = network.new_pod()
        for stub in self.stubs:
            tenant.apply(manifests.service(tenant.name, stub.name, {"http": 80}))
            pods = [network.new_pod() for _ in range(4 if stub is self.web else 1)]
            tenant.endpoints(stub.name, *pods, ports={"http": stub.port})
        tenant.apply(manifests.service(tenant.name, "empty"))
        self._add_odd_services()
        self._add_secrets()
        self.reset()

    def _server_context(self, newest):
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(*self.backend.write(self.folder / "backend"))
        tls.load_verify_locations(cadata=self.authority.certificate_pem)
        tls.verify_mode, tls.maximum_version = ssl.CERT_OPTIONAL, newest
        return tls

    def _add_odd_services(self):
        tenant = self.tenant
        tenant.app("echo")
        # It answers only at its own address, which no kube-proxy provides here.
        self.direct = Stub("direct")
        self.stubs += (self.direct,)
        self.cluster_ip = tenant.apply(manifests.service(tenant.name, "direct", {"http": self.direct.port}))["spec"][
            "clusterIP"
        ]
        subprocess.check_call(["ip", "address", "add", f"{self.cluster_ip}/32", "dev", "lo"])
        # Once its queue is full, the kernel ignores further connections.
        self._stalled = socket.create_server(("", network.new_port()), backlog=0)
        port = self._stalled.getsockname()[1]
        self._filler = socket.create_connection(("127.0.0.1", port))
        tenant.apply(manifests.service(tenant.name, "stalled"))
        tenant.endpoints("stalled", network.new_pod(), ports={"http": port})

    def _add_secrets(self):
        own = pki.client("proxy", "site", self.authority)
        secrets = {
            "htpasswd": {"auth": f"# staff\r\nann:{crypt('-apr1')}\r\nbob::{PASSWORD}\r\n"},
            "users": {"ann": crypt("-1")},
            "crypt": {"ann": crypt("-6")},
            "ca": {"ca.crt": self.authority.certificate_pem},
            "ca-as-tls": {"tls.crt": self.authority.certificate_pem},
            "stranger": dict.fromkeys(("ca.crt", "tls.crt"), pki.authority("stranger").certificate_pem),
            "client": pki.credentials(own, self.authority),
        }
        for name, data in secrets.items():
            encoded = {key: encode(text) for key, text in data.items()}
            self.tenant.apply(manifests.manifest("v1", "Secret", self.tenant.name, name, data=encoded))
        self.tenant.secret("tls", pki.server(f"*.{self.tenant.host}"))
        self.tenant.apply(manifests.manifest("v1", "ConfigMap", self.tenant.name, "headers", data={"X-Team": "shop"}))

    def close(self):
        self._filler.close()
        self._stalled.close()
        for stub in self.stubs:
            stub.close()

    def log(self):
        return self.tactile.process.log()

    def wait_for_log(self, text):
        wait.until(lambda: text in self.log(), what=text, timeout=0.5)

    def reset(self):
        """A new client address has used none of its limits."""
        self.client = next(_clients)
        for stub in self.stubs:
            stub.reset()

    def fill(self, text):
        urls = {stub.name: f"http://{self.pod}:{stub.port}" for stub in self.stubs}
        return _Placeholders(text).substitute(urls, host=self.host, namespace=self.tenant.name)

    def expose(
        self,
        annotations,
        name="web",
        service="web",
        tls=False,
        paths=("/",),
        kind="ImplementationSpecific",
        beside=None,
    ):
        """`beside` has the annotations of an older Ingress on the same path."""
        if beside is not None:
            self.expose(beside, name="a-main")
        rules = rule(self.host, *(path(each, service, kind, "http") for each in paths))
        obj = manifests.ingress(self.tenant.name, name, rules, tls={"tls": [self.host]} if tls else None)
        return self.tenant.apply(manifests.annotated(obj, {key: self.fill(text) for key, text in annotations.items()}))

    def context(self, *chain):
        """For a client with the first of those certificates, which also sends the others."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        if chain:
            file = self.folder / "client.pem"
            file.write_text("".join(each.certificate_pem for each in chain) + chain[0].key_pem)
            context.load_cert_chain(file)
        return context

    def connect(self, tls=None, sni=None, session=None):
        address = (self.proxy.address, self.proxy.https_port if tls else self.proxy.http_port)
        plain = socket.create_connection(address, timeout=10, source_address=(self.client, 0))
        context = self.context() if tls is True else tls
        return context.wrap_socket(plain, server_hostname=sni or self.host, session=session) if tls else plain

    def get(self, target="/", headers=None, *, method="GET", body=None, host=None, over=None, **connection):
        """`connection` has the arguments of `connect`, unless it goes `over` one that is open."""
        client = http.client.HTTPConnection(host or self.host)
        client.sock = over or self.connect(**connection)
        secure = isinstance(client.sock, ssl.SSLSocket)
        details = (client.sock.cipher()[0], client.sock.getpeercert(binary_form=True)) if secure else ("", b"")
        try:
            client.request(method, target, body, headers or {})
            response = client.getresponse()
            return Response(response.status, response.headers, response.read(), *details)
        finally:
            if not over:
                client.close()

    def seen(self, *arguments, **options):
        """The request as the Service web got it."""
        assert self.get(*arguments, **options).body == b"web"
        return self.web.requests[-1]

    def statuses(self, count, *arguments, **options):
        return [self.get(*arguments, **options).status for _ in range(count)]

    def pods(self, count, *arguments, **options):
        return {self.seen(*arguments, **options).address for _ in range(count)}
