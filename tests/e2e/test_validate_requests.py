"""The HAProxy of a `request` assertion follows the real rules, and reaches nothing."""

import select
import signal
import socket

import pytest

from harness import wait
from validating import Validator, own_config


@pytest.fixture
def validator(lab, series):
    return Validator(lab, series)


def request(expect, **fields):
    return {"type": "request", "expect": expect} | fields


def test_it_uses_no_address_of_the_configuration(validator):
    with socket.create_server(("127.0.0.2", 0)) as stream, socket.socket(type=socket.SOCK_DGRAM) as datagram:
        datagram.bind(stream.getsockname())
        port = stream.getsockname()[1]
        taken = f"127.0.0.2:{port}"
        pid_file = validator.folder / "pid"
        preamble = f"""
global
  daemon
  master-worker
  pidfile {pid_file}
  nbthread 2
  log {taken} local0
  stats socket {taken}
  lua-load files/call.lua
resolvers dns
  nameserver one {taken}
  timeout resolve 50ms
  timeout retry 50ms
ring events
  server sink {taken}
peers others
  bind 127.0.0.3:{port}
  server "${{HAPROXY_LOCALPEER}}"
  server other {taken}
  table seen type ip size 10
log-forward relay
  dgram-bind {taken}
  log {taken} local0
"""
        sections = f"""
  log global
frontend main
  bind 127.0.0.3:{port},127.0.0.3:80-81 thread 2
  log ring@events local0
  http-request track-sc0 src table others/seen
  http-request do-resolve(txn.address,dns) str(name.test)
  http-request lua.call
  http-request set-dst ipv4(127.0.0.2)
  default_backend app
backend app
  stick-table type ip size 10 peers others
  default-server check inter 10ms addr 127.0.0.2 port {port}
  server first {taken} ssl verify none send-proxy agent-check agent-port {port} disabled
  server second 0.0.0.0:{port} proto h2
"""
        call = f'function() core.tcp():connect("127.0.0.2", {port}) end'
        files = {"call.lua": {"template": f'core.register_action("call", {{"http-req"}}, {call})'}}
        assertions = [request({"server": f"0.0.0.0:{port}", "status": 200}, port=each) for each in (port, 81)]
        assert not validator.failures(own_config(sections, preamble) | {"files": files}, t={"assertions": assertions})
        assert select.select([stream, datagram], [], [], 0)[0] == []
        assert not pid_file.exists()

        passing_on = own_config("listen main\n  bind :80\n  option transparent\n")
        assert "can't be kept on this machine" in validator.failures(passing_on, t={"assertions": assertions})["t"]


def test_state_and_chained_frontends_work(validator):
    spec = own_config("""
frontend edge
  mode tcp
  bind :443
  tcp-request connection reject if { src 203.0.113.0/24 }
  tcp-request inspect-delay 5s
  tcp-request content accept if { req.ssl_hello_type 1 }
  use_backend passed if { req.ssl_sni passed.test }
  default_backend inward
backend passed
  mode tcp
  server pod 10.0.0.1:443
backend inward
  mode tcp
  server self abns@inner send-proxy-v2
listen inner
  bind abns@inner accept-proxy ssl crt ssl/any.pem
  stick-table type ip size 10 store http_req_cnt
  http-request track-sc0 src
  http-request deny deny_status 429 if { sc_http_req_cnt(0) gt 1 }
  http-request set-header Ends %[src]-%[dst_port]
  server pod 10.0.0.2:80
""") | {"sslCertificates": {"any.pem": {"template": "{{ fallback_certificate }}"}}}
    secure = {"port": 443, "tls": True}
    assertions = [
        request({"backend": "passed", "status": "none"}, host="passed.test", **secure),
        request({"backend": "none", "status": "none"}, client="203.0.113.1", **secure),
        request({"backend": "inner", "backendHeaders": {"Ends": "192.0.2.1-443"}, "certificate": "any.pem"}, **secure),
        request({"status": 429}, **secure),
        request({"status": 200}, client="192.0.2.2", **secure),
    ]
    assert not validator.failures(spec, t={"assertions": assertions})


def test_an_interruption_leaves_nothing(validator):
    slow = own_config("frontend main\n  bind :80\n  timeout tarpit 200ms\n  http-request tarpit\n")
    process = validator.launch("--config", validator.write(slow, t={"assertions": [request({"status": 500})] * 1000}))
    wait.until(lambda: list(validator.scratch.glob("*/state/bind0.sock")) and validator.processes(), what="HAProxy")
    process.send_signal(signal.SIGINT)
    done = validator.finish(process)
    assert (done.returncode, done.stdout, done.stderr) == (1, "", "error: interrupted\n")
