// Lists of records. Each one opens to show its further fields and the other legs of its call.

import { clock, counted, element, failure, pairs, party, table, when } from "./parts.js";
import { ask } from "./server.js";

/** @typedef {{time: string, duration: number, fields?: Record<string, string>}} Entry */
/** @typedef {Entry & {caller: string, callee: string}} Call */
/** @typedef {{calls: Call[], names: Record<string, string>}} Calls */

/** A link to the day of a call, as one of its parties sees it.
 * @param {string} number @param {Record<string, string>} names @param {Entry} call */
export const onThatDay = (number, names, call) =>
  party(number, new Map(Object.entries(names)).get(number) || "", { period: call.time.slice(0, 10) });

/** @param {Call} call @param {string} id */
async function otherLegs(call, id) {
  /** @type {Calls} */
  const { calls, names } = await ask("legs", { number: call.caller, time: call.time, call_id: id });
  /** @param {Call} each */
  const key = (each) => JSON.stringify([each.time, each.caller, each.callee, each.duration, each.fields]);
  const others = calls.filter((each) => key(each) !== key(call));
  if (others.length === 0) return [element("p", { class: "muted" }, "No other leg of this call was found.")];
  return [element("h3", {}, "Other legs of this call"), callTable({ calls: others, names }, false)];
}

/** A button with the record's disposition. It opens a row below its own.
 * @param {Call} call @param {boolean} withLegs */
function opener(call, withLegs) {
  const { fields } = call;
  if (!fields) return "";
  const text = fields.disposition || counted(Object.keys(fields).length, "field");
  const button = element("button", { class: "opener", "aria-expanded": "false" }, text);
  const cell = element("td", { colspan: "9" }, pairs("facts", fields));
  const row = element("tr", { class: "opened" }, cell);
  if (withLegs && fields.call_id) {
    button.addEventListener("click", async () => {
      cell.append(...await otherLegs(call, fields.call_id).catch((error) => [failure(error)]));
    }, { once: true });
  }
  button.addEventListener("click", () => {
    const own = button.closest("tr");
    button.setAttribute("aria-expanded", `${!row.isConnected}`);
    if (row.isConnected) row.remove();
    else own?.after(row);
  });
  return button;
}

/** Each row has a time, the two cells that `middle` gives, an opener if any record needs one, and a duration.
 * @template {Call} Each
 * @param {Each[]} calls @param {string[]} titles @param {(call: Each) => (Node | string)[]} middle */
export function recordTable(calls, titles, middle, withLegs = true) {
  const further = calls.some((call) => call.fields) ? ["Disposition"] : [];
  const headings = ["Time", ...titles, ...further, "Duration"];
  const list = table(headings, headings.length - 1, calls.map((call) =>
    [when(call.time), ...middle(call), ...further.map(() => opener(call, withLegs)), clock(call.duration)]));
  list.classList.add("records");
  return list;
}

/** @param {Calls} list */
export const callTable = ({ calls, names }, withLegs = true) => recordTable(calls, ["Caller", "Callee"],
  (call) => [onThatDay(call.caller, names, call), onThatDay(call.callee, names, call)], withLegs);
