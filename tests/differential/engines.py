"""Renders the same case with Python's Jinja2 and with Tactile.

A case has a `template`, and may have `snippets` and `data`.
"""

import copy
import json
import subprocess
from collections.abc import ItemsView, Iterator, KeysView, ValuesView
from dataclasses import dataclass, field

import jinja2

from harness import tools


@dataclass(frozen=True)
class Outcome:
    """The output, or None after an error. Errors agree whatever their words."""

    output: str | None = None
    error: str = field(default="", compare=False)


class Missing(jinja2.ChainableUndefined):
    """Chains, is false and iterates as empty, but can't be printed."""

    __str__ = __repr__ = jinja2.Undefined._fail_with_undefined_error


def as_tactile_prints(value):
    """Tuples, ranges and lazy sequences are all lists in Tactile."""
    if isinstance(value, list | tuple | range | Iterator | KeysView | ValuesView | ItemsView):
        return [as_tactile_prints(item) for item in value]
    if isinstance(value, dict):
        return {key: as_tactile_prints(item) for key, item in value.items()}
    return value


ENVIRONMENT = jinja2.Environment(
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
    undefined=Missing,
    finalize=as_tactile_prints,
    # Folding constants writes (-2) ** x as -2 ** x.
    optimized=False,
)


def with_jinja2(case):
    environment = ENVIRONMENT.overlay(loader=jinja2.DictLoader(case.get("snippets", {})))
    try:
        return Outcome(environment.from_string(case["template"]).render(data=copy.deepcopy(case.get("data"))))
    except Exception as error:
        return Outcome(error=repr(error))


def with_tactile(cases):
    lines = "".join(json.dumps(case) + "\n" for case in cases)
    answers = subprocess.check_output([tools.built("render-cases")], input=lines.encode(), timeout=60)
    return [Outcome(**json.loads(line)) for line in answers.splitlines()]


def assert_agreement(cases):
    """Returns the outcomes."""
    outcomes = [with_jinja2(case) for case in cases]
    disagreements = [
        f"{case['template']}\n  Jinja2:  {expected}\n  Tactile: {actual}"
        for case, expected, actual in zip(cases, outcomes, with_tactile(cases), strict=True)
        if expected != actual
    ]
    assert not disagreements, f"{len(disagreements)} disagree:\n" + "\n".join(sorted(disagreements, key=len)[:20])
    return outcomes
