"""Delay against the number of routes."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from bench.measure import CHANGES
from bench.scaling import Results


def draw(by_size: Mapping[int, Results], path: Path) -> None:
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    panels = figure.subplots(1, len(CHANGES), sharey=True)
    for panel, change in zip(panels, CHANGES, strict=True):
        for row, label in (("theirs", "Traefik"), ("ours", "Tactile"), ("floor", "API write")):
            delays = [1000 * getattr(results, row).medians()[change] for results in by_size.values()]
            panel.loglog(list(by_size), delays, marker="o", label=label)
        panel.set(title=change.capitalize(), xlabel="Routes")
        panel.set_xticks(list(by_size), [f"{size:,}" for size in by_size])
        panel.yaxis.set_major_formatter("{x:,.0f}")
        panel.minorticks_off()
        panel.grid(alpha=0.3)
    panels[0].set(ylabel="Median delay, ms")
    panels[0].legend()
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
