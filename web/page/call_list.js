// One number's calls: the filters, and a page of the list.

import { card, count, element } from "./parts.js";
import { onThatDay, recordTable } from "./records.js";
import { address, ask } from "./server.js";

/** @typedef {Record<string, string>} Fields */

const PAGE_SIZE = 25;

/** What the API is asked, for a view that the page's address gives.
 * @param {Fields} view */
export const scopeOf = ({ number, period, from, to, direction, peer, disposition }) =>
  ({ number, period: period === "all" ? "" : period, from, to, direction, peer, where: disposition && `disposition=${disposition}` });

/** @param {Fields} view */
export function filters(view) {
  /** @param {string} label @param {HTMLElement} control */
  const labelled = (label, control) => element("label", {}, label, control);
  /** @param {string} name @param {string} value @param {string} placeholder */
  const input = (name, value, placeholder) => element("input", { name, value: value || "", placeholder, autocomplete: "off" });
  const ways = Object.entries({ "": "Both", out: "Made", in: "Received" }).map(([value, text]) =>
    element("option", value === view.direction ? { value, selected: "" } : { value }, text));
  const period = view.period === "all" ? "" : view.period;
  const form = element("form", { class: "filters", "aria-label": "Filters" },
    labelled("From", input("from", view.from || period, "2018-03-27 08:00")),
    labelled("To", input("to", view.to || period, "2018-04")),
    labelled("Direction", element("select", { name: "direction" }, ...ways)),
    labelled("Peer", input("peer", view.peer, "Any number")),
    labelled("Disposition", input("disposition", view.disposition, "Such as BUSY")),
    element("button", {}, "Filter"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const entries = new FormData(/** @type {HTMLFormElement} */ (form)).entries();
    const { from, to, ...rest } = Object.fromEntries([...entries].map(([name, value]) => [name, `${value}`.trim()]));
    const same = from === to && from === (period || "");
    location.assign(address({ number: view.number, ...(same ? { period: period || "all" } : { from, to }), ...rest }));
  });
  return form;
}

/** @param {Fields} view @param {Fields} place which page @param {number} total */
export async function callList(view, { after, before, first }, total) {
  /** @type {{calls: any[], names: Fields, previous?: string, next?: string}} */
  const answer = await ask("calls", { ...scopeOf(view), after, before, limit: `${PAGE_SIZE}` });
  const calls = answer.calls.map((call) => {
    const [caller, callee] = call.direction === "out" ? [call.number, call.peer] : [call.peer, call.number];
    return { ...call, caller, callee };
  });
  const rows = recordTable(calls, ["Way", "Peer"], (call) => [call.direction, onThatDay(call.peer, answer.names, call)]);

  const start = answer.previous ? Math.max(2, parseInt(first, 10) || 2) : 1;
  /** @param {string} text @param {Fields} to */
  const turn = (text, to) =>
    element("a", { id: text.toLowerCase(), href: `${address({ ...view, ...to })}#${text.toLowerCase()}` }, text);
  const shown = calls.length ? `${count(start)} to ${count(start + calls.length - 1)}` : "None";
  const pager = element("nav", { "aria-label": "Pages" },
    element("span", { class: "muted" }, `${shown} of ${count(total)}`),
    answer.previous ? turn("Previous", { before: answer.previous, first: `${start - PAGE_SIZE}` }) : "",
    answer.next ? turn("Next", { after: answer.next, first: `${start + calls.length}` }) : "",
    element("a", { href: `api/calls.csv${address(scopeOf(view))}` }, "Download CSV"));
  const list = card("Call list", "", rows, pager);
  list.id = "calls";
  list.tabIndex = -1;
  return list;
}
