// The list of the paper's quantities that no row uses, where a missing row shows.

import { button, keyCap, keyName } from "./actions.js";
import { clamp, fill, h, raised } from "./dom.js";

const RANKS = ["It stands beside values that rows use", "It may be a result", ""];

export class UnusedList {
  #quantities = [];
  #at = -1;

  /** Each handler gets a quantity, but for `onLeave`. */
  constructor({ onShow, onTake, onNewRow, onLeave }) {
    Object.assign(this, { onShow, onNewRow });
    const chosen = (handler) => () => this.#quantities[this.#at] && handler(this.#quantities[this.#at]);
    const keys = {
      ArrowDown: () => this.#choose(this.#at + 1),
      ArrowUp: () => this.#choose(this.#at - 1),
      Enter: chosen(onTake),
      "Shift+Enter": chosen(onNewRow),
      Escape: onLeave,
    };
    this.list = h("ul", {
      tabIndex: -1,
      role: "listbox",
      "aria-label": "Quantities that no row uses",
      onkeydown: (event) => {
        if (!(keyName(event) in keys)) return;
        event.preventDefault();
        keys[keyName(event)]();
      },
    });
    this.title = h("h2");
    const hint = h("span.hint", {}, keyCap("Enter"), " into the cell ", keyCap("Shift+Enter"), " into a new row");
    this.element = h("section.unused", {}, h("div.line", {}, this.title, keyCap("Alt+U"), hint), this.list);
    fill(this.title, "In the paper, in no row …");
  }

  focus() {
    this.list.focus();
    this.#choose(this.#at);
  }

  show(quantities) {
    this.#quantities = quantities;
    this.#at = Math.min(this.#at, quantities.length - 1);
    fill(this.title, `In the paper, in no row (${quantities.length})`);
    const line = (quantity, n) => {
      const { text, columns, context, place, rank } = quantity;
      const add = { label: `Start a row with it as ${columns[0]}`, run: () => this.onNewRow(quantity) };
      const properties = {
        role: "option",
        title: RANKS[rank],
        ariaSelected: n === this.#at,
        onmousedown: (event) => event.preventDefault(),
        onclick: (event) => event.target.closest("button") || this.#choose(n),
      };
      return h(`li.rank${rank}`, properties,
        h("b", {}, raised(text)),
        h("span.columns", {}, columns.join(", ")),
        h("span.context", {}, `${place.file ? "SI " : ""}p. ${place.page + 1}  ·  ${raised(context)}`),
        button(add, { text: "+ row" }));
    };
    fill(this.list, quantities.map(line));
  }

  #choose(n) {
    this.#at = clamp(n, 0, this.#quantities.length - 1);
    [...this.list.children].forEach((line, at) => (line.ariaSelected = at === this.#at));
    this.list.children[this.#at]?.scrollIntoView({ block: "nearest" });
    if (this.#quantities[this.#at]) this.onShow(this.#quantities[this.#at]);
  }
}
