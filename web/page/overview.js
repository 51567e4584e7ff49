import { barChart } from "./charts.js";
import { card, clock, count, element, message, needsReport, pairs, ranking, warning, when, zoneNote } from "./parts.js";
import { between, SIZES } from "./periods.js";
import { callTable } from "./records.js";
import { ask } from "./server.js";

/** @typedef {{day: string, calls: number, seconds: number}} Day */

/** Days, months or years without calls have their places too, so that an outage shows.
 * @param {Day[]} days */
function overTime(days) {
  const [first, last] = [days[0].day, days[days.length - 1].day];
  const years = (Date.parse(last) - Date.parse(first)) / (365 * 86400000);
  const unit = (years > 20 && "year") || (years > 1.1 && "month") || "day";
  const labels = between(first.slice(0, SIZES[unit]), last.slice(0, SIZES[unit]));
  const totals = Object.fromEntries(labels.map((label) => [label, { calls: 0, minutes: 0 }]));
  for (const { day, calls, seconds } of days) {
    const total = totals[day.slice(0, SIZES[unit])];
    total.calls += calls;
    total.minutes += seconds / 60;
  }
  const along = unit[0].toUpperCase() + unit.slice(1);
  return [
    card(`Calls by ${unit}`, "half", barChart(
      { along, labels, amount: "Calls", stacks: { Calls: labels.map((label) => totals[label].calls) } })),
    card(`Minutes by ${unit}`, "half", barChart({
      along,
      labels,
      amount: "Minutes",
      stacks: { Time: labels.map((label) => totals[label].minutes) },
      format: (minutes) => clock(60 * minutes),
    })),
  ];
}

/** @param {any} overview */
function live({ table, newest }) {
  if (table.problem) return warning(`The calls cannot be read now: ${table.problem}. Reload the page when that is fixed.`);
  if (table.empty) return message("The table holds no calls yet. Store some with calllog consume or calllog replay, and reload.");
  if (!newest) return message("The newest calls are shown only for a table with a time view, which calllog upgrade adds.");
  return card("Newest calls", "", callTable(newest), element("p", { class: "muted note" }, zoneNote(table.timezone)));
}

/** @param {any} overview */
function reported(overview) {
  /** @type {{report: any, days: Day[], top_callers: any[] | null, session_steps: any[], buckets: any[]}} */
  const { report, days, top_callers: top, session_steps: steps, buckets } = overview;
  if (!report || !overview.has_totals) return [message(...needsReport("Totals and names come", overview))];
  const made = element("p", { class: "muted" }, "The rest is from the report made ", when(report.made_at), ` (${report.timezone})`,
    report.period_from ? `, from ${report.period_from}` : "",
    report.period_to ? `, to ${report.period_to}` : "", ".");
  if (days.length === 0) {
    return [made, message("This report holds no calls. Once there are some, run ", element("code", {}, overview.report_command), ".")];
  }
  const callers = top ? ranking(top) : element("p", {}, "They show again when the table can be read.");
  callers.classList.add("short");
  return [
    made,
    pairs("figures", {
      Calls: count(days.reduce((sum, day) => sum + day.calls, 0)),
      "Time in all": clock(days.reduce((sum, day) => sum + day.seconds, 0)),
      "First day": when(days[0].day),
      "Newest day": when(days[days.length - 1].day),
    }),
    ...overTime(days),
    card("Top callers, by time in calls that they made", "", callers),
    card("Tries before a subscriber's first call got through", "half", barChart({
      along: "Earlier tries in that session",
      amount: "Subscribers",
      labels: steps.map((each) => (each.steps === null ? "never" : `${each.steps}`)),
      stacks: { Subscribers: steps.map((each) => each.subscribers) },
    })),
    card("Rows in each salt bucket", "half", barChart({
      along: "Bucket",
      amount: "Rows",
      labels: buckets.map((each) => `${each.bucket}`.padStart(2, "0")),
      stacks: { Rows: buckets.map((each) => each.rows) },
    })),
  ];
}

export async function overviewPage() {
  const overview = await ask("overview", {});
  return [element("h1", {}, "Overview"), live(overview), ...reported(overview)];
}
