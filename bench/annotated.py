"""What annotated routes cost the requests of a route that has no annotations."""

import re
from collections.abc import Sequence
from contextlib import ExitStack, closing
from statistics import median

from bench import usage
from harness import manifests, tools
from harness.lab import Lab
from harness.tactile import Tactile
from harness.tenant import Tenant

PLAIN_HOST = "plain.test"
POLICIES: Sequence[dict[str, str]] = (
    {"whitelist-source-range": "10.0.0.0/8", "limit-rps": "100"},
    {"enable-cors": "true", "proxy-body-size": "8m", "proxy-read-timeout": "120"},
    {"rewrite-target": "/$1", "use-regex": "true"},
    {"auth-url": "http://auth.test/check", "auth-signin": "https://auth.test/start"},
    {"affinity": "cookie", "force-ssl-redirect": "true"},
)


def _start(lab: Lab, stack: ExitStack, tenant: Tenant, routes: int, annotated: bool) -> Tactile:
    """The one with no annotations doesn't have their libraries either, and so loads no Lua."""
    name = "annotated" if annotated else "bare"
    for number in range(routes):
        rule = manifests.rule(f"{name}{number}.test", manifests.path("/", "web"))
        policy = POLICIES[number % len(POLICIES)] if annotated else {}
        ingress = manifests.ingress(tenant.name, f"{name}{number}", rule, class_name=name)
        tenant.apply(manifests.annotated(ingress, {f"nginx.ingress.kubernetes.io/{k}": v for k, v in policy.items()}))
    tenant.ingress(name, manifests.rule(PLAIN_HOST, manifests.path("/", "web")), class_name=name)
    tactile = stack.enter_context(closing(Tactile(lab)))
    options = {"templatingSettings": {"extraContext": {"accessLog": False, "shadowedClasses": [name]}}}
    tactile.start(options if annotated else options | {"libraries": ["ingress"]})
    refused = tactile.proxy.get(f"{name}0.test").status == 403
    assert refused == annotated, "the annotations must be in force on one side alone"
    return tactile


def _seconds_per_request(tactile: Tactile) -> float:
    workers = tactile.haproxy.processes().workers
    before = usage.cpu_seconds(workers)
    url = f"http://{tactile.proxy.address}:{tactile.proxy.http_port}/"
    report = tools.output("wrk", "-t1", "-c16", "-d1s", "-H", f"Host: {PLAIN_HOST}", url)
    assert not re.search("Non-2xx|Socket errors", report), report
    return (usage.cpu_seconds(workers) - before) / int(re.findall(r"(\d+) requests in", report)[0])


def median_costs(lab: Lab, routes: int, rounds: int) -> tuple[float, float]:
    """HAProxy's CPU seconds for a request, beside plain routes and beside annotated ones. The two take turns."""
    with ExitStack() as stack:
        tenant = Tenant(lab.cluster.api, "annotations")
        stack.callback(tenant.clear)
        tenant.app()
        sides = [_start(lab, stack, tenant, routes, annotated) for annotated in (False, True)]
        bare, annotated = zip(*([_seconds_per_request(side) for side in sides] for _ in range(rounds)), strict=True)
    return median(bare), median(annotated)
