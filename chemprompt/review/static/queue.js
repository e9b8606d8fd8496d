// What the server's queue holds, and where each of its items leads.

import { call } from "./api.js";
import { h } from "./dom.js";

export const KINDS = {
  blind: "Comparison",
  draft: "Draft",
  new: "New paper",
  gold: "Gold",
  paper: "Paper",
  edited: "Edited",
  finding: "Finding",
  spot: "Spot check",
  alias: "Alias",
  withheld: "Left out",
};

export const tag = (kind) => h(`span.tag.${kind}`, {}, KINDS[kind] ?? kind);

/** The name of an item's screen, and what that screen is given. */
export function routeOf({ id, kind, paper }) {
  if (kind === "blind") return ["blind", id];
  return ["draft", "new", "edited", "paper"].includes(kind) ? ["paper", paper] : ["item", id];
}

export class Queue {
  onChange = () => {};
  #shown = "";
  #asked = 0;
  #answered = 0;

  async refresh() {
    const asked = ++this.#asked;
    const state = await call("queue");
    const shown = JSON.stringify(state);
    if (asked < this.#answered || shown === this.#shown) return;
    [this.#answered, this.#shown] = [asked, shown];
    Object.assign(this, state);
    this.onChange();
  }

  /** Starts slow work on the server, such as a draft. */
  async start(name, values) {
    await call(name, values);
    await this.refresh();
  }

  indexOf(route) {
    return this.items.findIndex((item) => String(routeOf(item)) === String(route));
  }
}
