// A period is "all", "2018", "2018-03" or "2018-03-27". A day's parts are hours: "2018-03-27 08".

const MONTHS = ["January", "February", "March", "April", "May", "June", "July", "August",
  "September", "October", "November", "December"];

/** @param {string} period */
export const isPeriod = (period) => /^(all|\d{4}(-\d\d){0,2})$/.test(period);

/** @type {Record<string, number>} how many characters of "2018-03-27 08" name each unit */
export const SIZES = { year: 4, month: 7, day: 10, hour: 13 };

/** The year, month, day or hour that lies so many of them later.
 * @param {string} period @param {number} steps */
export function shifted(period, steps) {
  const [year, month = 1, day = 1, hour = 0] = period.split(/[- ]/).map(Number);
  /** @param {string} unit */
  const by = (unit) => (period.length === SIZES[unit] ? steps : 0);
  const time = new Date(Date.UTC(year + by("year"), month - 1 + by("month"), day + by("day"), hour + by("hour")));
  return time.toISOString().replace("T", " ").slice(0, period.length);
}

/** With both ends, which are of one unit.
 * @param {string} first @param {string} last */
export function between(first, last) {
  const all = [first];
  while (all[all.length - 1] < last) all.push(shifted(all[all.length - 1], 1));
  return all;
}

/** The months of a year, the days of a month, or the hours of a day.
 * @param {string} period */
export function partsOf(period) {
  const first = period + (period.length === SIZES.day ? " 00" : "-01");
  return Array.from({ length: 31 }, (_, i) => shifted(first, i)).filter((part) => part.startsWith(period));
}

/** Among its siblings.
 * @param {string} period */
export function shortName(period) {
  if (period === "all") return "All years";
  if (period.length === 7) return MONTHS[Number(period.slice(5)) - 1].slice(0, 3);
  return period.length === 4 ? period : String(Number(period.slice(-2)));
}

/** "in March 2018", "on 27 March 2018".
 * @param {string} period */
export function during(period) {
  const [year, month, day] = period.split("-").map(Number);
  return [day ? "on" : "in", day, MONTHS[month - 1], year].filter(Boolean).join(" ");
}

/** From "all" down to the period itself.
 * @param {string} period */
export function trailTo(period) {
  const sizes = period === "all" ? [] : [4, 7, 10].filter((size) => size <= period.length);
  return ["all", ...sizes.map((size) => period.slice(0, size))];
}
