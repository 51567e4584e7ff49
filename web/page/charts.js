import { count, element, table } from "./parts.js";

/** @type {any} */
const Chart = Reflect.get(window, "Chart");

/** @param {string} name */
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

/** @typedef {object} Bars
 * @property {string} along what the labels are
 * @property {string} amount what the values are
 * @property {string[]} labels
 * @property {Record<string, number[]>} stacks
 * @property {(value: number) => string} [format]
 * @property {string[]} [links] where each label leads */

/** The same figures, for a keyboard or a screen reader.
 * @param {Bars} bars */
function figures({ along, labels, stacks, format = count, links }) {
  const details = element("details", { class: "short" }, element("summary", {}, "Show as a table"));
  details.addEventListener("toggle", () => details.append(table([along, ...Object.keys(stacks)], 1,
    labels.map((label, i) => [
      links ? element("a", { href: links[i] }, label) : label,
      ...Object.values(stacks).map((values) => format(values[i])),
    ]))), { once: true });
  return details;
}

/** @param {Bars} bars */
export function barChart(bars) {
  const { along, amount, labels, stacks, format = count, links } = bars;
  const canvas = element("canvas", { role: "img", "aria-label": `${amount} by ${along.toLowerCase()}` });
  const box = element("div", { class: "chart" }, canvas);
  Chart.defaults.color = colour("--muted");
  Chart.defaults.borderColor = colour("--line");
  Chart.defaults.font.family = "system-ui, sans-serif";
  const datasets = Object.entries(stacks).map(([label, data], i) =>
    ({ label, data, backgroundColor: colour(i === 0 ? "--accent" : "--second"), maxBarThickness: 48 }));
  /** @param {unknown} _ @param {{index: number}[]} parts */
  const onClick = (_, parts) => {
    if (links && parts.length > 0) location.assign(links[parts[0].index]);
  };
  /** @param {any} point */
  const label = (point) => `${point.dataset.label}: ${format(point.raw)}`;
  if (links) canvas.style.cursor = "pointer";
  new Chart(canvas, {
    type: "bar",
    data: { labels, datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      onClick,
      interaction: { mode: "index", intersect: false },
      plugins: {
        legend: { display: datasets.length > 1, position: "top", align: "end", labels: { boxWidth: 12 } },
        tooltip: { callbacks: { label } },
      },
      scales: {
        x: { stacked: true, title: { display: true, text: along }, grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 12 } },
        y: { stacked: true, title: { display: true, text: amount }, ticks: format === count ? { precision: 0 } : {} },
      },
    },
  });
  return element("div", {}, box, figures(bars));
}
