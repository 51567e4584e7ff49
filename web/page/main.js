// The address is the whole state, and every link loads a page, so Back and bookmarks work.

import { numberPage } from "./number.js";
import { overviewPage } from "./overview.js";
import { card, element, failure, message, needsReport, party, table } from "./parts.js";
import { address, ask } from "./server.js";

/** @param {string} q */
async function searchPage(q) {
  const answer = await ask("search", { q });
  /** @type {{report: any, whole: boolean, matches: {number: string, name: string}[]}} */
  const { report, whole, matches } = answer;
  // Part of a number may also match one that is newer than the report, so it is only listed.
  if (matches.length === 1 && (whole || /\p{L}/u.test(q))) {
    history.replaceState(null, "", address({ number: matches[0].number }));
    return numberPage({ number: matches[0].number });
  }
  const rows = matches.map(({ number, name }) => [party(number, name)]);
  const found = rows.length === 0 ? message(`No number or name matches “${q}”.`) :
    card(`${rows.length < 50 ? "Matches" : "The first matches"} for “${q}”`, "", table(["Number"], 1, rows));
  const limits = report ? [`A number that is newer than the report of ${report.made_at} is found only by its first digits.`] :
    needsReport("Numbers are found by their first digits. Names and other digits come", answer);
  return [element("h1", {}, "Search"), found, element("p", { class: "muted" }, ...limits)];
}

function chosenPage() {
  const fields = Object.fromEntries(new URLSearchParams(location.search));
  document.getElementsByTagName("input")[0].value = fields.q || "";
  if (fields.number) return numberPage(fields);
  return fields.q ? searchPage(fields.q) : overviewPage();
}

// The browser cannot do this itself, since the page is still empty when it tries.
function restorePlace() {
  const list = location.hash && document.getElementById("calls");
  if (list) (document.getElementById(location.hash.slice(1)) || list).focus({ preventScroll: true });
  if (history.state) scrollTo(0, history.state.scrolled);
  else if (list) list.scrollIntoView();
}

const rememberPlace = () => history.replaceState({ scrolled: scrollY }, "");

async function show() {
  const main = document.getElementsByTagName("main")[0];
  main.replaceChildren(...await chosenPage().catch((error) => [failure(error)]));
  main.removeAttribute("aria-busy");
  restorePlace();
}

history.scrollRestoration = "manual";
show().then(() => {
  for (const event of ["scrollend", "click", "submit", "beforeunload"]) addEventListener(event, rememberPlace, true);
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show); // charts hold colours
