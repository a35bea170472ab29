"""The closing table: each figure beside its target."""

from dataclasses import dataclass, field


@dataclass
class Targets:
    rows: list[tuple[str, str, str, str]] = field(default_factory=list)

    def at_most(self, measure: str, figure: float, limit: float, unit: str) -> None:
        shown = f"{figure:.3g}" if figure < 1000 else f"{figure:.0f}"
        self.rows.append((measure, f"{shown} {unit}", f"≤ {limit:g}", "met" if figure <= limit else "MISSED"))

    def all_met(self) -> bool:
        return all(verdict == "met" for *_, verdict in self.rows)

    def table(self) -> str:
        rows = [("Measure", "Figure", "Target", ""), *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)
