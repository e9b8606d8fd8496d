// Calls the server. Addresses are relative, so each carries the token of the page's own.

const GONE =
  "The review server does not answer. Edits are kept in this browser: start " +
  "`chemprompt review` again, and go on at the address that it prints.";
const RESTARTED =
  "The review was started again. Go on at its new address, where the edits from this tab arrive.";

/** A refusal with a cause for the reviewer. Its status is 0 if no server answered. */
export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }

  get isClash() {
    return this.status === 409;
  }

  get isOffline() {
    return this.status === 0 || this.status === 403;
  }
}

const MOST_AHEAD = 6;
const ahead = new Map();

export async function call(name, values = {}, signal = null) {
  const body = JSON.stringify(values);
  const known = ahead.get(name + body);
  ahead.delete(name + body);
  return known ?? post(`call/${name}`, body, signal);
}

/** Asks what depends on the paper alone, and keeps the answer for the next such `call`. */
export async function callAhead(name, values) {
  const answer = await call(name, values);
  ahead.set(name + JSON.stringify(values), answer);
  if (ahead.size > MOST_AHEAD) ahead.delete(ahead.keys().next().value);
  return answer;
}

export const upload = (file, reviewer) =>
  post(`upload?${new URLSearchParams({ name: file.name, reviewer })}`, file);

/**
 * Like `call`, for a question that each key may ask again. One request is under way at a time, so
 * slow ones cannot use up the browser's connections. Only the newest gets its answer.
 */
export function newestOnly() {
  const never = new Promise(() => {});
  let [last, underWay, abort] = [0, null, null];
  const newest = async (name, values) => {
    const own = ++last;
    await underWay;
    if (own !== last) return never;
    abort = new AbortController();
    const answer = call(name, values, abort.signal);
    await (underWay = answer.catch(() => {}));
    return own === last ? answer : never;
  };
  newest.cancel = () => {
    last++;
    abort?.abort();
  };
  return newest;
}

async function post(address, body, signal) {
  const response = await fetch(address, { method: "POST", body, signal }).catch(() => null);
  signal?.throwIfAborted();
  const trouble = !response ? GONE : response.status === 403 ? RESTARTED : "";
  Object.assign(document.getElementById("connection"), { hidden: !trouble, textContent: trouble });
  if (trouble) throw new Refusal("The server was not reached.", response?.status ?? 0);
  if (response.ok) return response.json();
  const bug = { error: "The server failed.", fix: "This is a bug. Its terminal says more." };
  const { error, fix } = await response.json().catch(() => bug);
  throw new Refusal(`${error} ${fix}`.trim(), response.status);
}
