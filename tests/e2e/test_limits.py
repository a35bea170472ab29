"""What a peer on the network can take of a controller."""

import os
import socket
import ssl
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from harness import wait
from harness.client import Proxy
from harness.webhooks import Serving

MIB = 2**20


def peak_mib(program):
    return int(Path(f"/proc/{program.process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


@pytest.fixture
def serving(lab, local, spec):
    serving = Serving(lab)
    serving.equip(local)
    local.start(spec())
    return serving


def test_idle_connections_use_up_no_descriptors_and_lock_nobody_out(local, serving, tenant):
    def descriptors():
        return len(os.listdir(f"/proc/{local.process.pid}/fd"))

    before = descriptors()
    with ExitStack() as stack:
        for port, count in ((local.metrics_port, 200), (serving.port, 700)):
            for _ in range(count):
                stack.enter_context(socket.create_connection(("127.0.0.1", port)))
        # These come after all the others.
        assert local.metrics()
        assert Proxy(0, serving.port).get("localhost", "/unknown", tls=True).status == 404
        wait.until(descriptors, lambda now: now - before < 64 + 512 + 10, what="few descriptors", timeout=2)
        local.proxy.wait_for({tenant.host: tenant.site()})


@pytest.mark.optimised
def test_unfinished_reviews_take_little_memory(local, serving):
    webhook, before = Proxy(0, serving.port), peak_mib(local)
    with ExitStack() as stack:
        for _ in range(40):
            connection = stack.enter_context(webhook.connect(tls=True))
            with suppress(ConnectionError, ssl.SSLError):
                connection.sendall(b"POST / HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % (8 * MIB) + bytes(7 * MIB))
        assert webhook.get("localhost", "/unknown", tls=True).status == 404
        assert peak_mib(local) - before < 100


@pytest.mark.parametrize("start", [b"1;", b"0\r\nTrailer: "], ids=["extension", "trailer"])
def test_a_line_among_chunks_cannot_go_on_for_ever(local, serving, start):
    with socket.create_connection(("127.0.0.1", local.metrics_port), timeout=5) as connection:
        connection.sendall(b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" + start)
        with pytest.raises(ConnectionError):
            connection.sendall(b"a" * 32 * MIB)
    assert local.metrics()
