"""Clients of the proxy. None retries a request that the server may have seen, so no failure is hidden."""

import json
import socket
import ssl
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPResponse
from typing import Any, BinaryIO

import hpack
from cryptography import x509
from hyperframe import frame as h2
from websockets.sync import client as websockets

from harness import wait

Headers = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict[str, str] = field(repr=False)
    body: bytes
    protocol: str = field(repr=False)

    @property
    def echo(self) -> dict[str, Any]:
        """What the pod saw."""
        assert self.status == 200, self
        return dict(json.loads(self.body))

    @property
    def outcome(self) -> str | int:
        """The address of the pod that answered, or else the status."""
        return str(self.echo["address"]) if self.status == 200 else self.status

    def received(self, header: str) -> list[str]:
        """The values of a request header, as they reached the pod."""
        return [value for name, value in self.echo["headers"] if name == header]


@dataclass(frozen=True)
class Proxy:
    http_port: int
    https_port: int
    address: str = "127.0.0.1"

    def connect(self, *, tls: bool = False, sni: str | None = None, alpn: str = "http/1.1") -> socket.socket:
        """Accepts any certificate."""
        plain = socket.create_connection((self.address, self.https_port if tls else self.http_port), timeout=10)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if not tls:
            return plain
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        context.set_alpn_protocols([alpn])
        secure = context.wrap_socket(plain, server_hostname=sni)
        assert (secure.selected_alpn_protocol() or "http/1.1") == alpn, f"the server does not offer {alpn}"
        return secure

    def get(self, host: str, path: str = "/", headers: Headers = (), *, tls: bool = False) -> Reply:
        """One request on a connection of its own."""
        with closing(Http1(self, tls=tls)) as connection:
            return connection.request(host, path, headers)

    def wait_for(self, routes: Mapping[str, str | int], timeout: float = 20) -> None:
        """Waits until each "host/path" has its outcome: the address of a pod, or a status. Timeout 0 asks once."""

        def wrong() -> dict[str, str | int]:
            seen = {url: self.get(url.partition("/")[0], "/" + url.partition("/")[2]).outcome for url in routes}
            return {url: outcome for url, outcome in seen.items() if outcome != routes[url]}

        wait.until(wrong, lambda found: not found, what=str(routes), timeout=timeout)

    def wait_for_certificate(self, sni: str, expected: x509.Certificate) -> None:
        wait.equal(lambda: self.certificate(sni), expected)

    def certificate(self, sni: str | None) -> x509.Certificate:
        with self.connect(tls=True, sni=sni) as connection:
            assert isinstance(connection, ssl.SSLSocket)
            return x509.load_der_x509_certificate(connection.getpeercert(binary_form=True) or b"")

    def websocket(self, host: str, *, tls: bool = False) -> websockets.ClientConnection:
        return websockets.connect(f"ws://{host}/", sock=self.connect(tls=tls, sni=host), ping_interval=None)


class Http1:
    """Keeps its connection until the server asks to close it. Sends the host and path exactly as given."""

    def __init__(self, proxy: Proxy, *, tls: bool = False) -> None:
        self._proxy = proxy
        self._tls = tls
        self._connection = HTTPConnection(proxy.address)

    def request(
        self, host: str, path: str = "/", headers: Headers = (), body: bytes | None = None, method: str | None = None
    ) -> Reply:
        """By default a POST if there is a body, else a GET."""
        method = method or ("GET" if body is None else "POST")
        connection = self._connection
        try:
            connection.sock = connection.sock or self._proxy.connect(tls=self._tls, sni=host)
            connection.putrequest(method, path, skip_host=True, skip_accept_encoding=True)
            for name, value in (("Host", host), *headers):
                connection.putheader(name, value)
            if body is not None:
                connection.putheader("Content-Length", str(len(body)))
            connection.endheaders(body)
            response = connection.getresponse()
            fields = {name.lower(): value for name, value in response.getheaders()}
            return Reply(response.status, fields, response.read(), f"HTTP/{response.version / 10}")
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()


class UnfinishedRequest:
    """A request that has reached a pod, with half of its body and half of the reply still to come."""

    def __init__(self, proxy: Proxy, host: str) -> None:
        self._socket = proxy.connect()
        self._socket.sendall(
            f"POST / HTTP/1.1\r\nHost: {host}\r\nX-Echo: stream\r\nContent-Length: 2\r\n\r\na".encode()
        )
        self._response = HTTPResponse(self._socket)
        self._response.begin()
        assert (self._response.status, self._response.read(1)) == (200, b"a")

    def finish(self) -> bool:
        """Whether the rest made it there and back."""
        with self._socket, self._response:
            self._socket.sendall(b"b")
            return self._response.read() == b"b"


class Http2:
    """One GET at a time, over TLS. It works on frames, because the h2 package can't finish a stream after GOAWAY."""

    _PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
    _WINDOW = 2**30

    def __init__(self, proxy: Proxy) -> None:
        self._proxy = proxy
        self._socket: socket.socket | None = None

    def request(self, host: str, path: str = "/", headers: Headers = ()) -> Reply:
        fields = [(":method", "GET"), (":scheme", "https"), (":authority", host), (":path", path)]
        fields += [(name.lower(), value) for name, value in headers]
        try:
            # A stream that GOAWAY declares unprocessed belongs on a new connection (RFC 9113, 8.7).
            reply = self._exchange(host, fields) or self._exchange(host, fields)
        except BaseException:
            self.close()
            raise
        if reply is None:
            raise ConnectionError("two connections in a row turned the stream away")
        return reply

    def close(self) -> None:
        if self._socket:
            self._input.close()
            self._socket.close()
            self._socket = None

    def _open(self, host: str) -> None:
        self._socket = self._proxy.connect(tls=True, sni=host, alpn="h2")
        self._input: BinaryIO = self._socket.makefile("rb")
        self._decoder = hpack.Decoder()
        self._encoder = hpack.Encoder()
        self._stream = -1
        self._socket.sendall(self._PREFACE)
        self._send(h2.SettingsFrame(settings={h2.SettingsFrame.INITIAL_WINDOW_SIZE: self._WINDOW}))
        self._send(h2.WindowUpdateFrame(0, self._WINDOW))

    def _send(self, frame: h2.Frame) -> None:
        assert self._socket
        with suppress(OSError):  # Reading tells why: a GOAWAY may be waiting.
            self._socket.sendall(frame.serialize())

    def _read(self, size: int) -> memoryview:
        data = self._input.read(size)
        if len(data) < size:
            raise ConnectionError("the connection closed before the end of the reply")
        return memoryview(data)

    def _exchange(self, host: str, fields: Headers) -> Reply | None:
        if not self._socket:
            self._open(host)
        self._stream += 2
        self._send(h2.HeadersFrame(self._stream, self._encoder.encode(fields), flags=["END_HEADERS", "END_STREAM"]))
        headers: dict[str, str] = {}
        body = b""
        closing_down = False
        while True:
            frame, length = h2.Frame.parse_frame_header(self._read(9))
            frame.parse_body(self._read(length))
            if isinstance(frame, h2.SettingsFrame) and "ACK" not in frame.flags:
                self._send(h2.SettingsFrame(flags=["ACK"]))
            elif isinstance(frame, h2.GoAwayFrame):
                closing_down = True
                if frame.last_stream_id < self._stream:
                    self.close()
                    return None
            elif isinstance(frame, h2.RstStreamFrame) and frame.stream_id == self._stream:
                raise ConnectionError(f"the stream was reset with code {frame.error_code}")
            elif isinstance(frame, h2.HeadersFrame):
                headers |= {str(name): str(value) for name, value in self._decoder.decode(frame.data)}
            elif isinstance(frame, h2.DataFrame):
                body += frame.data
            if "END_STREAM" in frame.flags:
                if closing_down:
                    self.close()
                return Reply(int(headers.pop(":status")), headers, body, "HTTP/2")
