"""What the tests of a fleet and of live configuration share."""

import time
from contextlib import ExitStack, contextmanager

from harness import wait
from harness.load import Load

LEASE_SECONDS = 3
SHORT_LEASE = {
    "controller": {
        "leaderElection": {"leaseDuration": f"{LEASE_SECONDS}s", "renewDeadline": "2s", "retryPeriod": "500ms"}
    }
}


def directive(line):
    """The part of a spec that adds a line to the frontend, which takes a reload."""
    return {"templateSnippets": {"frontend-directives-test": {"template": f"  {line}\n"}}}


def stamp(value):
    """The part of a spec that marks every response."""
    return directive(f"http-after-response set-header X-Stamp {value}")


def wait_for_stamp(pods, value, timeout=20):
    wait.equal(lambda: {pod.proxy.get("any.test").headers.get("x-stamp") for pod in pods}, {value}, timeout=timeout)


def publish(address):
    return {"templatingSettings": {"extraContext": {"publishAddresses": [address]}}}


def wait_for_address(api, ingress, address):
    wait.equal(lambda: api.get(ingress)["status"]["loadBalancer"].get("ingress"), [{"ip": address}])


def time_a_move(tenant, pods):
    """Gives the tenant's site a new endpoint, and returns the seconds until all the pods use it."""
    start = time.perf_counter()
    route = {tenant.host: tenant.move()}
    for pod in pods:
        pod.proxy.wait_for(route)
    return time.perf_counter() - start


@contextmanager
def flawless_traffic(pods, host, accept=lambda _: True):
    with ExitStack() as stack:
        loads = {pod.name: stack.enter_context(Load(pod.proxy, host, accept)) for pod in pods}
        yield
    assert {name: load.failures for name, load in loads.items() if load.failures} == {}
