"""A server in the test's own process, which answers as it is told and remembers what it was asked."""

import json
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from harness import network


@dataclass
class Request:
    line: str
    address: str
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    tls: dict[str, Any] = field(default_factory=dict)


@dataclass
class Answer:
    status: int = 200
    headers: list[tuple[str, str]] = field(default_factory=list)
    body: bytes | None = None  # By default, the stub's name.
    delay: float = 0


class Stub:
    """It listens on every pod address. A request that isn't HTTP/1 leaves its first line."""

    def __init__(self, name: str, tls: ssl.SSLContext | None = None) -> None:
        self.name = name
        self.port = network.new_port()
        self.requests: list[Request] = []
        self.answer: Callable[[Request], Answer] = lambda _: Answer()
        self._tls = tls
        if tls:
            tls.sni_callback = lambda connection, name, _: setattr(connection, "sent_name", name)
        self._server = _Server(("", self.port), _Handler)
        self._server.stub = self
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def reset(self) -> None:
        self.requests, self.answer = [], lambda _: Answer()

    def answers(self, *arguments: Any, **fields: Any) -> None:
        self.answer = lambda _: Answer(*arguments, **fields)

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    stub: Stub
    request_queue_size = 128

    def finish_request(self, request: Any, client_address: Any) -> None:
        with suppress(OSError, ValueError):
            tls = self.stub._tls
            super().finish_request(tls.wrap_socket(request, server_side=True) if tls else request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server
    raw_requestline: bytes

    def log_message(self, *_: object) -> None:
        pass

    def __getattr__(self, name: str) -> Callable[[], None]:
        if not name.startswith("do_"):
            raise AttributeError(name)
        return self._serve

    def parse_request(self) -> bool:
        connection = self.connection
        self._seen = Request(self.raw_requestline.decode("latin-1").strip(), connection.getsockname()[0])
        if isinstance(connection, ssl.SSLSocket):
            self._seen.tls = {
                "name": getattr(connection, "sent_name", None),
                "version": connection.version(),
                "cipher": (connection.cipher() or [None])[0],
                "client": json.dumps(connection.getpeercert()),
            }
        if self._seen.line.startswith("PRI"):
            self.server.stub.requests.append(self._seen)
        return super().parse_request()

    def _read_body(self) -> bytes:
        if "transfer-encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("content-length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def _serve(self) -> None:
        stub, seen = self.server.stub, self._seen
        seen.headers = {name.lower(): ", ".join(self.headers.get_all(name, [])) for name in self.headers}
        seen.body = self._read_body()
        stub.requests.append(seen)
        answer = stub.answer(seen)
        threading.Event().wait(answer.delay)
        body = stub.name.encode() if answer.body is None else answer.body
        self.send_response_only(answer.status)
        for name, value in [*answer.headers, ("content-length", str(len(body)))]:
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)
