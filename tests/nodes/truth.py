"""What a job really used, from the reports of load.c and of the shell's `times`."""

import bisect
import re
from dataclasses import dataclass

from store import Record

MIB = 1024 * 1024
SHELL_TIME = re.compile(r"(\d+)m([\d.]+)s")
REPORT = re.compile(r"^(cpu|memory|trace) (\S+) ([\d.]+) ([\d.]+)$", re.MULTILINE)

Series = list[tuple[float, float]]


def value_at(series: Series, time: float) -> float:
    """Straight lines between the points, and level beyond them."""
    after = bisect.bisect(series, (time,))
    if after in (0, len(series)):
        return series[max(after - 1, 0)][1]
    (start, low), (end, high) = series[after - 1], series[after]
    return low + (high - low) * (time - start) / (end - start)


@dataclass
class Run:
    record: Record
    output: str

    def node(self, name: str) -> Record:
        (entry,) = (entry for entry in self.record["per_node"] if entry["node"] == name)
        return entry

    def series(self, kind: str, node: str | None = None) -> Series:
        return [(float(time), float(value))
                for reported, where, time, value in REPORT.findall(self.output)
                if reported == kind and node in (None, where)]

    def true_cpu_on(self, node: str | None) -> float:
        return sum(seconds for _, seconds in self.series("cpu", node))

    def true_cpu(self) -> float:
        shells = sum(60 * int(minutes) + float(seconds)
                     for minutes, seconds in SHELL_TIME.findall(self.output))
        return shells + self.true_cpu_on(None)

    def true_mean_mib(self) -> float:
        """Of a job that is one `load`, from its first change in memory to its last."""
        points = self.series("memory")
        area = sum((end - start) * (low + high) / 2
                   for (start, low), (end, high) in zip(points, points[1:]))
        return area / (points[-1][0] - points[0][0])

    def true_busiest(self, window: float) -> tuple[float, float]:
        """The CPU seconds of the busiest window, with the worst and the best placing of windows.

        A busy machine gives a job less than a core, and unevenly. On an idle one, the two agree.
        """
        traces = [trace for entry in self.record["per_node"]
                  if (trace := self.series("trace", entry["node"]))]
        first = min(trace[0][0] for trace in traces) - window
        count = int((max(trace[-1][0] for trace in traces) - first) / window) + 1

        def gain(start: float) -> float:
            return sum(value_at(trace, start + window) - value_at(trace, start) for trace in traces)

        peaks = [max(gain(first + (index + shift / 50) * window) for index in range(count))
                 for shift in range(50)]
        # Shells and srun are not traced; the jobs keep them apart from the busy phases.
        untraced = self.true_cpu() - sum(trace[-1][1] - trace[0][1] for trace in traces)
        return min(peaks), max(*peaks, untraced)
