"""Stands in for every pod, and says which one was dialled.

It is an HAProxy, since the echo server would add its own milliseconds to each delay and hold back each load.
"""

from harness import tools
from harness.client import Proxy
from harness.lab import Lab
from harness.process import Process

PORT = 8088
_CONFIG = f"""\
frontend pods
  mode http
  timeout client 1m
  bind :{PORT}
  http-request return status 200 content-type application/json lf-string '{{"address":"%[dst]"}}'
"""


def start(lab: Lab) -> Process:
    folder = lab.new_folder("origin")
    (folder / "haproxy.cfg").write_text(_CONFIG)
    process = Process([tools.haproxy(tools.HAPROXY_SERIES[-1]), "-f", folder / "haproxy.cfg"], folder / "origin.log")
    process.wait_until(lambda: Proxy(PORT, 0).get("pod").outcome, "it answers")
    return process
