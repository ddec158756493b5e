"""One row of the benchmarks' table, and whether it meets its target."""

from dataclasses import dataclass

LAYOUT = "{:<44} {:>14} {:>26} {:>7}  {:<18} {}"
HEADING = LAYOUT.format("what", "jobeff", "peer", "ratio", "target", "").rstrip()


def quantity(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


@dataclass(frozen=True)
class Peer:
    name: str
    value: float


@dataclass(frozen=True)
class Row:
    """The bounds apply to the ratio to the peer if there is one, and else to the value."""

    what: str
    value: float
    unit: str
    peer: Peer | None = None
    at_least: float | None = None
    at_most: float | None = None

    @property
    def judged(self) -> float:
        return self.value / self.peer.value if self.peer else self.value

    @property
    def missed(self) -> bool:
        return (self.at_least is not None and self.judged < self.at_least
                or self.at_most is not None and self.judged > self.at_most)

    def __str__(self) -> str:
        bounds = ((">=", self.at_least), ("<=", self.at_most))
        target = ", ".join(f"{sign} {quantity(bound, 'x' if self.peer else self.unit)}"
                           for sign, bound in bounds if bound is not None)
        return LAYOUT.format(
            self.what, quantity(self.value, self.unit),
            f"{self.peer.name} {quantity(self.peer.value, self.unit)}" if self.peer else "-",
            quantity(self.judged, "x") if self.peer else "-", target or "-",
            "MISSED" if self.missed else "met" if target else "").rstrip()
