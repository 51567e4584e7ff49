import { callList, filters, scopeOf } from "./call_list.js";
import { barChart } from "./charts.js";
import { card, clock, count, counted, element, message, needsReport, pairs, party, ranking, warning, when, zoneNote }
  from "./parts.js";
import { between, during, isPeriod, partsOf, shifted, shortName, SIZES, trailTo } from "./periods.js";
import { address, ask } from "./server.js";

/** A view is a number, a period or else `from` and `to`, and the filters.
 * @typedef {Record<string, string>} View */

/** @param {View} view @param {string} period */
const at = (view, period) => address({ ...view, period, from: "", to: "" });

/** @param {View} view @param {string} unit @param {string[]} parts those of the period that have calls */
function periodLinks(view, unit, parts) {
  /** @param {string} period @param {string} text */
  const link = (period, text = shortName(period)) =>
    element("a", period === view.period ? { href: at(view, period), "aria-current": "page" } : { href: at(view, period) }, text);
  const trail = element("nav", { "aria-label": "Period" }, ...trailTo(view.period || "all").map((each) => link(each)));
  if (view.period && unit === "hour") {
    trail.append("·", link(shifted(view.period, -1), "Previous day"), link(shifted(view.period, 1), "Next day"));
  } else if (view.period && parts.length > 0) {
    trail.append("›", ...parts.map((each) => link(each)));
  }
  return trail;
}

/** @param {any} activity @param {View} view */
function charts({ unit, series }, view) {
  const found = Object.keys(series).sort();
  const whole = view.period && view.period !== "all";
  const parts = whole ? partsOf(view.period) : between(found[0], found[found.length - 1]);
  /** @param {string} field @param {number} scale */
  const values = (field, scale = 1) => parts.map((part) => (part in series ? series[part][field] / scale : 0));
  const common = {
    along: unit[0].toUpperCase() + unit.slice(1),
    labels: parts.map(shortName),
    links: unit === "hour" ? undefined : parts.map((part) => at(view, part)),
  };
  return [
    card(`Calls by ${unit}`, "half", barChart({ ...common, amount: "Calls", stacks: { Made: values("made"), Received: values("received") } })),
    card(`Minutes by ${unit}`, "half", barChart({
      ...common,
      amount: "Minutes",
      stacks: { Made: values("made_seconds", 60), Received: values("received_seconds", 60) },
      format: (minutes) => clock(60 * minutes),
    })),
  ];
}

/** @param {any} activity */
function portraitOf(activity) {
  const { portrait, report } = activity;
  if (!report) return [element("p", {}, ...needsReport("Names and the portrait come", activity))];
  if (!portrait) return [element("p", {}, `The report of ${report.made_at} has no portrait of this number.`)];
  /** @param {string | null} day @param {number} seconds */
  const dayOf = (day, seconds) => (day ? when(`${day} (${clock(seconds)})`) : "none");
  const limits = [report.period_from && `from ${report.period_from}`, report.period_to && `to ${report.period_to}`].filter(Boolean);
  const there = limits.length > 0 ? " in that period" : "";
  const facts = pairs("facts", {
    [`First day${there}`]: when(portrait.first_day),
    [`Newest day${there}`]: when(portrait.newest_day),
    [`Time${there || " in all"}`]: `${clock(portrait.total_seconds)} on ${counted(portrait.active_days, "day")}`,
    "Effective days": count(portrait.effective_days),
    "Average effective day": portrait.effective_days ? clock(portrait.average_effective_seconds) : "none",
    "Longest day": dayOf(portrait.max_day, portrait.max_day_seconds),
    "Last effective day": dayOf(portrait.last_effective_day, portrait.last_effective_seconds),
    "The one before": dayOf(portrait.previous_effective_day, portrait.previous_effective_seconds),
    [`7 days before ${report.as_of.replace(/-/g, "\u2011")}`]: `${clock(portrait.last7_seconds)} on ${counted(portrait.last7_days, "day")}`,
    "Report made": when(report.made_at),
  });
  if (!there) return [facts];
  return [element("p", { class: "note" }, `The report covers only the calls ${limits.join(" ")}. This is not the number's whole history.`), facts];
}

/** @param {string[]} spellings @param {View} view */
function spellingsNotice(spellings, view) {
  if (spellings.length === 0) return [];
  const links = spellings.flatMap((number) => [" and ", party(number, "", { ...view, number })]).slice(1);
  return [warning("This number is also stored as ", ...links, ". Those calls are not on this page.")];
}

/** @param {View} view */
function noCalls({ period, direction, peer, disposition }) {
  if (!period || direction || peer || disposition) return message("No call matches these filters.");
  return message(period === "all" ? "No call to or from this number is stored." : `No calls ${during(period)}.`);
}

/** Without a period, it shows the newest year that has calls. It then names the other spellings of
 * all years, which come as `spellings`.
 * @param {Record<string, string>} fields of the address @param {string[]} [spellings]
 * @returns {Promise<Node[]>} */
export async function numberPage(fields, spellings) {
  const { period: asked, from, to, direction, peer, disposition } = fields;
  if (asked && !isPeriod(asked)) throw new Error("A period is a year, month or day, such as 2018-03.");
  const inside = asked === "all" ? "" : asked;
  const span = from || to ? { period: "", from: from || inside, to: to || inside } : { period: asked || "all" };
  const typed = /** @type {View} */ ({ number: fields.number, ...span, direction, peer, disposition });
  const activity = await ask("number", scopeOf(typed));
  const { number, name, total, series, unit } = activity;
  /** @type {View} */
  const view = { ...typed, number };
  const parts = Object.keys(series).sort();
  if (!asked && view.period && parts.length > 0) {
    const newest = { ...view, period: parts[parts.length - 1].slice(0, SIZES.year) };
    history.replaceState(history.state, "", address(newest));
    return numberPage(newest, activity.other_spellings);
  }

  document.title = `${name || number} · calllog`;
  const head = [
    element("h1", {}, element("bdi", {}, name || number), " ", element("span", { class: "muted" }, name && number)),
    ...spellingsNotice(spellings || activity.other_spellings, spellings ? { ...view, period: "all" } : view),
    periodLinks(view, unit, parts),
    filters(view),
  ];
  if (total.calls === 0) return [...head, noCalls(view)];
  return [
    ...head,
    pairs("figures", {
      [inside && view.period ? `Calls ${during(inside)}` : "Calls"]: count(total.calls),
      "Time in all": clock(total.seconds),
      [`Made, ${counted(total.made, "call")}`]: clock(total.made_seconds),
      [`Received, ${counted(total.received, "call")}`]: clock(total.received_seconds),
    }),
    element("p", { class: "muted" }, zoneNote(activity.timezone), " Durations are hours, minutes and seconds."),
    await callList(view, fields, total.calls),
    ...charts(activity, view),
    card("Closest peers", "half", ranking(activity.peers, /** @type {View} */ (span))),
    card("Portrait", "half", ...portraitOf(activity)),
  ];
}
