// Draws `trend` and `spreads`, which the page defines, and makes its tables sortable.
const BLUE = "#2b6cb0", ORANGE = "#d9730d", GREY = "#8a96a3", GREEN = "#2f855a";
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const percent = (ratio) => Math.round(100 * ratio) + "%";
const charts = [];

function draw(figure, labels, series, format, top) {
  const shown = series.filter((one) => one.values.some((value) => value !== null));
  const width = () => figure.clientWidth;
  const steps = [1, 2, 3, 5, 10, 20, 50, 100, 500];
  const chart = new uPlot({
    width: width(),
    height: 210,
    legend: { show: series.length > 1, live: false },
    cursor: { show: false },
    scales: {
      x: { time: false, range: [-0.6, labels.length - 0.4] },
      y: { range: (_, least, most) => [0, top || most * 1.05 || 1] },
    },
    axes: [
      { incrs: steps, space: 9 * (labels[0] || "").length + 8, grid: { show: false }, size: 32,
        values: (_, ticks) => ticks.map((tick) => labels[tick] || "") },
      { size: 52, grid: { width: 1 }, values: (_, ticks) => ticks.map(format) },
    ],
    series: [{}, ...shown.map(({ values, ...style }) => ({ width: 2, ...style }))],
  }, [labels.map((_, index) => index), ...shown.map((one) => one.values)], figure);
  charts.push(() => chart.setSize({ width: width(), height: 210 }));
}

const periods = trend.map((row) => row[period]);
const line = (label, field, stroke) => ({ label, stroke, values: trend.map((row) => row[field]) });

draw(document.getElementById("hours"), periods,
  [line("Held", "core_hours", GREY), line("Used", "used_core_hours", BLUE),
    line("Idle", "idle_core_hours", ORANGE)], compact.format);
draw(document.getElementById("efficiency"), periods,
  [line("Cores", "core_efficiency", BLUE), line("Memory", "memory_efficiency", GREEN),
    line("GPUs, peak", "gpu_utilization", ORANGE)], percent, 1);
document.querySelectorAll(".spread").forEach((figure, index) => {
  const values = spreads[index];
  draw(figure, values.map((_, bin) => `${10 * bin}–${10 * bin + 10}%`),
    [{ values, fill: BLUE, width: 0, points: { show: false }, paths: uPlot.paths.bars({ size: [0.85] }) }],
    compact.format);
});
const redraw = () => charts.forEach((resize) => resize());
addEventListener("resize", redraw);
matchMedia("print").addEventListener("change", redraw);

for (const heading of document.querySelectorAll("thead th")) {
  heading.addEventListener("click", () => {
    const isKey = heading.classList.contains("key");
    const order = heading.getAttribute("aria-sort");
    const ascending = order ? order === "descending" : isKey;
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const body = heading.closest("table").tBodies[0];
    const cell = (row) => row.cells[heading.cellIndex];
    const compare = (a, b) => isKey
      ? cell(a).textContent.localeCompare(cell(b).textContent, "en", { numeric: true })
      : cell(a).dataset.value - cell(b).dataset.value;
    body.append(...[...body.rows].sort((a, b) => ascending ? compare(a, b) : compare(b, a)));
  });
}
