"""A cold render of one plain template, by `tactile render` and by Jinja2. Each sample is a new process."""

import json
import re
import subprocess
import sys
from pathlib import Path
from statistics import median

from bench.routes import Route, objects_of
from bench.shapes import WATCHED
from harness import tools

_TEMPLATE = Path(__file__).with_name("plain.cfg.j2").read_text()


def write_inputs(folder: Path, size: int) -> None:
    items = objects_of(Route.plain(f"route-{number}") for number in range(size))
    (folder / "objects.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    config = {"libraries": [], "watchedResources": WATCHED, "haproxyConfig": {"template": _TEMPLATE}}
    (folder / "config.json").write_text(json.dumps(config))


def _by_jinja2(folder: Path) -> tuple[float, str]:
    seconds = tools.output(sys.executable, Path(__file__).with_name("jinja2_render.py"), folder)
    return float(seconds), (folder / "jinja2.cfg").read_text()


def _by_tactile(folder: Path) -> tuple[float, str]:
    options = ["--profile", "--config", folder / "config.json", "-o", folder / "out", folder / "objects.json"]
    done = subprocess.run([tools.tactile(), "render", *map(str, options)], capture_output=True, text=True, check=True)
    (milliseconds,) = re.findall(r"^profile: render ([\d.]+) ms$", done.stderr, re.MULTILINE)
    return float(milliseconds) / 1000, (folder / "out/haproxy.cfg").read_text()


def median_times(folder: Path, size: int, samples: int) -> tuple[float, float]:
    """Tactile's and Jinja2's, from objects in memory to the text: compiling, indexing and rendering."""
    write_inputs(folder, size)
    pairs = []
    for _ in range(samples):
        (theirs, expected), (ours, text) = _by_jinja2(folder), _by_tactile(folder)
        assert text == expected, "the two texts differ"
        assert text.count("\n  server ") == 2 * size
        pairs.append((ours, theirs))
    return median(ours for ours, _ in pairs), median(theirs for _, theirs in pairs)
