"""A web server whose answers a test sets, for `http.fetch`."""

import hashlib
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import network


@dataclass(frozen=True)
class Page:
    body: str = ""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    # No answer comes until the server closes.
    hangs: bool = False


@dataclass(frozen=True)
class Visit:
    path: str
    authorization: str | None
    status: int


class Origin:
    """Gives each page an ETag, and answers 304 to it."""

    def __init__(self) -> None:
        self.pages: dict[str, Page] = {}
        self.visits: list[Visit] = []
        self._closing = threading.Event()
        origin = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                with suppress(ConnectionError):
                    origin._answer(self)

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", network.new_port()), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,)).start()

    def _answer(self, request: BaseHTTPRequestHandler) -> None:
        page = self.pages.get(request.path.partition("?")[0], Page(status=404))
        etag = f'"{hashlib.sha256(page.body.encode()).hexdigest()}"'
        unchanged = page.status == 200 and request.headers["If-None-Match"] == etag
        status, body = (304, b"") if unchanged else (page.status, page.body.encode())
        self.visits.append(Visit(request.path, request.headers["Authorization"], status))
        if page.hangs:
            self._closing.wait()
            return
        request.send_response(status)
        for name, value in {"ETag": etag, "Content-Length": str(len(body)), **page.headers}.items():
            request.send_header(name, value)
        request.end_headers()
        request.wfile.write(body)

    def close(self) -> None:
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
