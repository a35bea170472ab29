"""Waiting on conditions."""

import time
from collections.abc import Callable, Mapping
from datetime import datetime
from http.client import HTTPException
from typing import Any

_SHORTEST_PAUSE = 0.00025
_PAUSE_SHARE = 0.02


def until[T](probe: Callable[[], T], accept: Callable[[T], object] = bool, *, what: str, timeout: float = 20) -> T:
    """Calls `probe` until `accept` takes its result, and returns that. A connection error counts as "not yet".

    The pause between calls is 2% of the time waited so far, and 0.25 ms at least. So the time this takes measures
    a quick change and a slow one with a like error, and the probing takes little CPU from either.
    """
    start = time.perf_counter()
    while True:
        last: object
        try:
            last = result = probe()
            if accept(result):
                return result
        except (OSError, HTTPException) as error:
            last = error
        waited = time.perf_counter() - start
        if waited > timeout:
            raise AssertionError(f"waited {timeout:g} s for {what}; last saw {last!r}")
        time.sleep(max(_SHORTEST_PAUSE, waited * _PAUSE_SHARE))


def equal[T](probe: Callable[[], T], expected: T, *, timeout: float = 20) -> None:
    until(probe, lambda seen: seen == expected, what=repr(expected), timeout=timeout)


def for_a_later_creation(obj: Mapping[str, Any]) -> None:
    """Until a new object would be younger than that one. A creationTimestamp has whole seconds."""
    created = datetime.fromisoformat(obj["metadata"]["creationTimestamp"]).timestamp()
    until(lambda: time.time() >= created + 1, what="a later creationTimestamp")
