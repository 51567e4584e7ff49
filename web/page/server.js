// Asking calllog serve, and saying what to do when that fails.

/** @typedef {Record<string, string>} Fields */

const PATIENCE_SECONDS = 60;

/** @param {Fields} fields */
export const address = (fields) =>
  `?${new URLSearchParams(Object.entries(fields).filter(([, value]) => value))}`;

/** @param {number} status @param {string | undefined} cause what calllog itself has said */
function explain(status, cause) {
  if (status === 401) return "You are not signed in, or your token is no longer valid. Reload the page to sign in.";
  if (status === 504) return "The proxy in front of calllog has stopped waiting (504). Try again, or choose a shorter period.";
  if (!cause) return `The proxy in front of calllog has answered with status ${status}. Check that calllog serve is running.`;
  if (status === 400) return `This address is not right: ${cause}.`;
  if (status === 429) return `The server is busy: ${cause}.`;
  if (status === 503) return `The calls cannot be read now: ${cause}. Reload the page when that is fixed.`;
  return `The request was refused: ${cause}.`;
}

/** @param {string} path @param {Fields} fields @returns {Promise<any>} */
export async function ask(path, fields) {
  // A request may not inherit credentials that were typed into the address.
  const url = new URL(`api/${path}${address(fields)}`, location.origin + location.pathname);
  const signal = AbortSignal.timeout(1000 * PATIENCE_SECONDS);
  const reply = await fetch(url, { signal }).catch(() => null);
  const answer = reply && await reply.json().catch(() => null);
  if (reply && reply.ok && answer) return answer;
  if (signal.aborted) {
    throw new Error(`calllog serve has not answered in ${PATIENCE_SECONDS} seconds. Try again, or choose a shorter period.`);
  }
  if (!reply) throw new Error("calllog serve does not answer. Check that it is running, and reload the page.");
  if (reply.ok) throw new Error("The answer was cut off on its way here. Reload the page.");
  throw new Error(explain(reply.status, answer?.error));
}
