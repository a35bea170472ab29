"""The program of the tests' pods: it reports who it is and what arrived. It has only the standard library."""

import json
import os
import signal
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8080
READY_PATH = "/-/ready"
# A pod is told to stop at the same moment as its proxies are, so it has to serve a little longer.
_DRAIN_SECONDS = 3

_stopping = threading.Event()
_connections: set[socket.socket] = set()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128
    daemon_threads = False  # Closing waits for the requests under way.


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        _connections.add(self.connection)
        with suppress(ConnectionError):
            super().handle()
        _connections.remove(self.connection)

    def _answer(self) -> None:
        seen = {
            "pod": socket.gethostname(),
            "service": os.environ["SERVICE"],
            "address": self.connection.getsockname()[0],
            "method": self.command,
            "target": self.path,
            "host": self.headers["Host"],
            "protocol": self.request_version,
            "headers": [(name.lower(), value) for name, value in self.headers.items()],
            "body": self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(),
        }
        body = json.dumps(seen).encode()
        # Like the backend of Kubernetes' conformance suite, it sends no Server header.
        self.send_response_only(503 if self.path == READY_PATH and _stopping.is_set() else 200)
        self.send_header("Date", self.date_time_string())
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if _stopping.is_set():
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _answer


def _serve() -> None:
    signal.signal(signal.SIGTERM, lambda *_: _stopping.set())
    with _Server(("", PORT), _Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        _stopping.wait()
        time.sleep(_DRAIN_SECONDS)
        server.shutdown()
        for connection in list(_connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RD)  # Ends an idle one, and lets a reply go out.


if __name__ == "__main__":
    _serve()
