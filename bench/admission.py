"""What the webhook adds to the write of an ordinary Ingress."""

import itertools
import time
from contextlib import closing
from statistics import median

from bench import usage
from bench.routes import NAMESPACE, Route
from harness import manifests
from harness.lab import Lab
from harness.tactile import Tactile
from harness.webhooks import Serving, registered

# On 3.0 each write is followed by a reload, which the next sample waits for.
MOST_SAMPLES = {"3.0": 15}
_PROBE = Route.plain("probe")
_SPEC = {
    "templatingSettings": {"extraContext": {"accessLog": False}},
    "templateSnippets": {
        "ingress-checks-probe": {"template": '{% if ingress.metadata.name == "probe" %}{% do fail("no") %}{% endif %}'}
    },
}
_numbers = itertools.count()


def median_writes(lab: Lab, series: str, samples: int) -> tuple[float, float]:
    """In seconds, without the webhook and with it. Tactile runs in both cases."""

    def time_write() -> float:
        route = Route.plain(f"admitted{next(_numbers)}")
        route.service.create(api)
        made.append(route)
        haproxy = tactile.haproxy.processes()
        usage.wait_until_quiet([*lab.cluster.pids(), tactile.process.pid, haproxy.master])
        start = time.perf_counter()
        api.create(route.ingress())
        elapsed = time.perf_counter() - start
        assert api.warnings == [], "it was admitted unchecked"
        tactile.process.wait_until(lambda: tactile.proxy.get(route.host).outcome in route.pods, "it is served")
        return elapsed

    api, serving = lab.cluster.api, Serving(lab)
    made: list[Route] = []
    count = min(samples, MOST_SAMPLES.get(series, samples))
    ingress_class = api.create(manifests.ingress_class())
    with closing(Tactile(lab, series)) as tactile:
        serving.equip(tactile)
        tactile.start(_SPEC)
        without = median(time_write() for _ in range(count))
        with registered(api, serving.tactile_registration(NAMESPACE), _PROBE.ingress()):
            with_webhook = median(time_write() for _ in range(count))
    for route in made:
        api.delete(route.ingress())
        route.service.delete(api)
    api.delete(ingress_class)
    return without, with_webhook
