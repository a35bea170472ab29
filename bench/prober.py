"""A client that does as little as it can, since its own time is part of each delay."""

import re
import socket
import ssl
from contextlib import suppress
from functools import cache

from bench.routes import Route
from harness.client import Proxy

_SERVER_HELLO_DONE = b"\x0e\0\0\0"
_LENGTH = re.compile(rb"(?i)content-length: (\d+)")


@cache
def _client_hello(host: str) -> bytes:
    """For TLS 1.2, where the certificate comes in the clear."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    sent = ssl.MemoryBIO()
    with suppress(ssl.SSLWantReadError):
        context.wrap_bio(ssl.MemoryBIO(), sent, server_hostname=host).do_handshake()
    return sent.read()


def _receive(connection: socket.socket) -> bytes:
    if data := connection.recv(65536):
        return data
    raise ConnectionError("the proxy closed the connection")


class Prober:
    """Keeps its connection until the proxy asks to close it."""

    def __init__(self, proxy: Proxy) -> None:
        self._proxy = proxy
        self._connection: socket.socket | None = None

    def get(self, route: Route) -> bytes:
        """The response, or just its start if it states no length."""
        connection, self._connection = self._connection or self._proxy.connect(), None
        connection.sendall(f"GET {route.path} HTTP/1.1\r\nHost: {route.host}\r\n\r\n".encode())
        response = _receive(connection)
        length = _LENGTH.search(response)
        while length and len(response.partition(b"\r\n\r\n")[2]) < int(length[1]):
            response += _receive(connection)
        if length and b"connection: close" not in response.lower():
            self._connection = connection
        return response

    def outcome(self, route: Route) -> str | int:
        """The address of the pod that answered, or else the status."""
        response = self.get(route)
        return response.rsplit(b'"', 2)[1].decode() if response[9:12] == b"200" else int(response[9:12])

    def server_hello(self, route: Route) -> bytes:
        """The server's first messages of a TLS handshake, up to its signature."""
        with Proxy(self._proxy.https_port, 0, self._proxy.address).connect() as connection:
            connection.sendall(_client_hello(route.host))
            answer = b""
            while not answer.endswith(_SERVER_HELLO_DONE):
                answer += _receive(connection)
            return answer

    def close(self) -> None:
        if self._connection:
            self._connection.close()
