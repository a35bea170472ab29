"""Stands in for every pod: it listens on all addresses and says which one was dialled, and what arrived.

A WebSocket gets each message back. With the header `X-Echo: stream`, the body comes back as it arrives.
"""

import asyncio
import json
import socket
import sys
from pathlib import Path

from aiohttp import web

from harness.process import Process

PORT = 8080
OTHER_PORT = 8081
CLOSED_PORT = 8089


def start(folder: Path) -> Process:
    packages = str(Path(__file__).parents[1])
    process = Process([sys.executable, "-m", "harness.echo"], folder / "echo.log", {"PYTHONPATH": packages})

    def listening() -> bool:
        with socket.create_connection(("127.0.0.1", OTHER_PORT)):
            return True

    process.wait_until(listening, "it listens")
    return process


async def _answer(request: web.BaseRequest) -> web.StreamResponse:
    address, port, *_ = request.get_extra_info("sockname")

    if request.headers.get("Upgrade", "").lower() == "websocket":
        websocket = web.WebSocketResponse()
        await websocket.prepare(request)
        async for message in websocket:
            await websocket.send_str(message.data)
        return websocket

    if request.headers.get("X-Echo") == "stream":
        stream = web.StreamResponse()
        await stream.prepare(request)
        async for chunk in request.content.iter_any():
            await stream.write(chunk)
        return stream

    seen = {
        "address": address,
        "port": port,
        "method": request.method,
        "target": request.raw_path,
        "headers": [(name.lower(), value) for name, value in request.headers.items()],
        "body": (await request.content.read()).decode(),
    }
    return web.Response(text=json.dumps(seen) + "\n", content_type="application/json")


async def _serve() -> None:
    server = web.Server(_answer, access_log=None)
    for port in (PORT, OTHER_PORT):
        await asyncio.get_running_loop().create_server(server, port=port, backlog=1024)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(_serve())
