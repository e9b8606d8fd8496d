// The field for one corrected value, which is typed or picked on the page.

import { button, keyCap } from "./actions.js";
import { h } from "./dom.js";
import { pickedText } from "./paper-pane.js";

export class ValueField {
  /** `column` may be unknown. `onDone` gets the text. */
  constructor(paper, column, onDone, label = "The right value") {
    Object.assign(this, { paper, column });
    this.input = h("input", {
      spellcheck: false,
      onkeydown: (event) => {
        if (event.isComposing || event.repeat) return;
        if (event.key === "Enter") onDone(this.input.value.trim());
        else if (event.key === "Escape") this.close();
        else return;
        event.preventDefault();
      },
    });
    const save = { label: "Save", keys: ["Enter"], run: () => onDone(this.input.value.trim()) };
    const unit = column?.unit ? ` A bare number is in ${column.unit}.` : "";
    this.element = h("div.value-field", { hidden: true },
      h("div.line", {}, h("label.line.grow", {}, label, this.input), button(save, { style: ".primary" })),
      h("p.note", {}, `Type it as printed, or pick it on the page.${unit} `, keyCap("Escape"), " goes back."));
  }

  open(text) {
    this.element.hidden = false;
    this.input.value = text;
    this.input.focus();
    this.input.select();
    this.paper.viewer.onPick = (pick) => {
      this.input.value = pickedText(pick, this.column ?? {}) ?? this.input.value;
      this.input.focus();
    };
  }

  close() {
    this.input.blur();
    this.element.hidden = true;
    this.paper.viewer.onPick = null;
  }
}
