// The field for one corrected value, which is typed or picked on the page.

import { button, keyCap } from "./actions.js";
import { fill, h, sentence } from "./dom.js";
import { pickedText } from "./paper-pane.js";

const TYPING_PAUSE = 200;

export class ValueField {
  /** Gives the messages of a value's doubts. */
  check = async () => [];

  /** `column` may be unknown. `onDone` gets the text. */
  constructor(paper, column, onDone, label = "The right value") {
    Object.assign(this, { paper, column, onDone });
    this.input = h("input", {
      spellcheck: false,
      oninput: () => this.#changed(),
      onkeydown: (event) => {
        if (event.isComposing || event.repeat) return;
        if (event.key === "Enter") this.#save();
        else if (event.key === "Escape") this.close();
        else return;
        event.preventDefault();
      },
    });
    const save = { label: "Save", keys: ["Enter"], run: () => this.#save() };
    this.doubts = h("div", { "aria-live": "polite" });
    const unit = column?.unit ? ` A bare number is in ${column.unit}.` : "";
    this.element = h("div.value-field", { hidden: true },
      h("div.line", {}, h("label.line.grow", {}, label, this.input), button(save, { style: ".primary" })),
      this.doubts,
      h("p.note", {}, `Type it as printed, or pick it on the page.${unit} `, keyCap("Escape"), " goes back."));
  }

  open(text) {
    this.element.hidden = false;
    this.input.value = text;
    this.#changed();
    this.input.focus();
    this.input.select();
    this.paper.viewer.onPick = (pick) => {
      this.input.value = pickedText(pick, this.column ?? {}) ?? this.input.value;
      this.#changed();
      this.input.focus();
    };
  }

  get #text() {
    return this.input.value.trim();
  }

  #changed() {
    this.warnedOf = null;
    fill(this.doubts);
    clearTimeout(this.pause);
    this.pause = setTimeout(() => this.#showDoubts(this.#text), TYPING_PAUSE);
  }

  /** Returns their number, or null if the field has moved on meanwhile. */
  async #showDoubts(text) {
    const messages = text ? await this.check(text) : [];
    if (text !== this.#text || this.element.hidden) return null;
    const again = messages.length > 0 && this.warnedOf === text && "Not saved. Save again if that is as it should be.";
    fill(this.doubts, messages.map((message) => h("p.doubt", {}, sentence(message))), again && h("p.failure", {}, again));
    return messages.length;
  }

  /** As with a table, a value with doubts takes the key twice. */
  async #save() {
    const text = this.#text;
    clearTimeout(this.pause);
    if (this.isChecking) return;
    if (this.warnedOf !== text) {
      [this.warnedOf, this.isChecking] = [text, true];
      const count = await this.#showDoubts(text).finally(() => (this.isChecking = false));
      if (count !== 0) return;
    }
    this.onDone(text);
  }

  close() {
    clearTimeout(this.pause);
    this.input.blur();
    this.element.hidden = true;
    this.paper.viewer.onPick = null;
  }
}
