"""A steady stream of changes, to routes of its own."""

import itertools
import multiprocessing
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from bench.routes import Route, Service, create_all, objects_of
from harness.api import Api
from harness.cluster import Cluster

RATE = 50
# So many that HAProxy has deleted a backend before its Service is used again.
_SERVICES = 30
_PODS = 64


class Churn:
    """Of ten changes, five move endpoints, two add a route, two remove one, and one renews a certificate."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._moving = [Route.plain(f"moving{number}") for number in range(5)]
        self._renewed = Route.plain("renewed").secured()
        self._services = [Service(f"passing{number}") for number in range(_SERVICES)]
        self._objects = objects_of([*self._moving, self._renewed])
        self._objects += [obj for service in self._services for obj in service.objects()]
        create_all(cluster, self._objects)
        # Made here, since another process would hand out the addresses that this one does.
        self._slices = [route.service.move() for _ in range(_PODS) for route in self._moving]

    def run(self, going: Callable[[int], bool]) -> int:
        """Asks `going` after each ten, with the number of changes so far, and returns the last such number."""
        made, start = 0, time.monotonic()
        with closing(self._cluster.connect()) as api:
            for _ in self._writes(api):
                made += 1
                time.sleep(max(0, start + made / RATE - time.monotonic()))
                if made % 10 == 0 and not going(made):
                    break
        assert time.monotonic() - start < 1 + 1.05 * made / RATE, f"the API server took fewer than {RATE} a second"
        return made

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """In a process of its own, so that it delays no probe."""
        forking = multiprocessing.get_context("fork")
        done = forking.Event()
        process = forking.Process(target=self.run, args=[lambda _: not done.is_set()], daemon=True)
        process.start()
        yield
        done.set()
        process.join()
        assert process.exitcode == 0, "the stream of changes broke off"

    def close(self) -> None:
        for obj in self._objects:
            self._cluster.api.delete(obj)

    def _writes(self, api: Api) -> Iterator[object]:
        slices, services = itertools.cycle(self._slices), itertools.cycle(self._services)
        for number in itertools.count(step=2):
            passing = [Route.plain(f"passing{number + offset}", next(services)).ingress() for offset in (0, 1)]
            for write, obj in itertools.product((api.create, api.delete), passing):
                yield write(obj)
                yield api.replace(next(slices))
            yield api.replace(self._renewed.secured().secret())
            yield api.replace(next(slices))
