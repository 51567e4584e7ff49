// The pieces that pages are made of. Text only ever enters a page as text nodes.

import { address } from "./server.js";

/** @typedef {Node | string} Content */
/** @typedef {Record<string, string>} Fields */

/** @param {string} tag @param {Fields} attributes @param {Content[]} children */
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {number} value */
export const count = (value) => Math.round(value).toLocaleString("en");

/** "1 day", "2,000 days".
 * @param {number} value @param {string} noun */
export const counted = (value, noun) => `${count(value)} ${noun}${Math.round(value) === 1 ? "" : "s"}`;

/** @param {number} seconds */
export function clock(seconds) {
  const whole = Math.round(seconds);
  const rest = [Math.floor(whole / 60) % 60, whole % 60].map((part) => String(part).padStart(2, "0"));
  return [Math.floor(whole / 3600), ...rest].join(":");
}

/** @param {string} number @param {string} name @param {Fields} more */
export function party(number, name, more = {}) {
  const link = element("a", { href: address({ number, ...more }) }, element("bdi", {}, name || number));
  if (name) link.append(" ", element("span", { class: "muted whole" }, number));
  return link;
}

/** @param {string} title @param {string} width @param {Content[]} children */
export const card = (title, width, ...children) =>
  element("section", { class: width, "aria-label": title }, element("h2", {}, title), ...children);

/** @param {Content[]} children */
export const message = (...children) => element("p", { class: "message" }, ...children);

/** @param {Content[]} children */
export const warning = (...children) => element("p", { class: "message", role: "alert" }, ...children);

/** @param {unknown} error */
export const failure = (error) => warning(error instanceof Error ? error.message : String(error));

/** Why something is missing, and the command that brings it.
 * @param {string} what @param {{report: unknown, report_problem: string | null, report_command: string}} answer */
export function needsReport(what, { report, report_problem: problem, report_command: command }) {
  let cause = "there is none yet";
  if (report) cause = "this one was made by another workflow";
  if (problem) cause = `this one is damaged (${problem})`;
  return [`${what} from the built-in report, and ${cause}. Run `, element("code", {}, command), " and reload."];
}

/** Lines break only between a day and its time.
 * @param {string} text */
export const when = (text) => element("time", {},
  ...text.split(/( )/).map((part) => (part === " " ? part : element("span", { class: "whole" }, part))));

/** @param {string | null} zone */
export const zoneNote = (zone) =>
  (zone ? `Times are in ${zone}.` : "Times are as stored; the table does not say in which zone.");

/** @param {string} style @param {Record<string, Content>} entries */
export function pairs(style, entries) {
  const rows = Object.entries(entries).map(([term, value]) =>
    element("div", {}, element("dt", {}, term), element("dd", {}, value)));
  return element("dl", { class: style }, ...rows);
}

/** Columns from `firstAmount` on are aligned right.
 * @param {string[]} headings @param {number} firstAmount @param {Content[][]} rows */
export function table(headings, firstAmount, rows) {
  /** @param {string} tag @param {Content[]} cells */
  const line = (tag, cells) => element("tr", {}, ...cells.map((cell, i) =>
    element(tag, i >= firstAmount ? { class: "amount" } : {}, cell)));
  const head = element("thead", {}, line("th", headings));
  const body = element("tbody", {}, ...rows.map((row) => line("td", row)));
  return element("div", { class: "scroll" }, element("table", {}, head, body));
}

/** @param {{number: string, name: string, calls: number, seconds: number}[]} parties
 * @param {Fields} more */
export const ranking = (parties, more = {}) => table(["Number", "Calls", "Time"], 1,
  parties.map((each) => [party(each.number, each.name, more), count(each.calls), clock(each.seconds)]));
