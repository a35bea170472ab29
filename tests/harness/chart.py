"""The chart's objects, with no cluster."""

import json

import yaml

from harness import tools
from harness.api import Object
from harness.commands import Commands

CHART = tools.ROOT / "charts/tactile"


def render(commands: Commands, namespace: str, values: Object | None = None, name: str = "tactile") -> list[Object]:
    arguments = ("template", name, CHART, "--namespace", namespace, "--values=-")
    text = commands.helm(*arguments, stdin=json.dumps(values or {})).stdout
    return [obj for obj in yaml.safe_load_all(text) if obj]


def only(objects: list[Object], kind: str, name: str = "tactile") -> Object:
    (found,) = (obj for obj in objects if (obj["kind"], obj["metadata"]["name"]) == (kind, name))
    return found
