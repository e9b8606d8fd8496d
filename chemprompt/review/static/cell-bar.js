// The lines under the table: what the selected cell means, its doubts, and a clash over it.

import { button } from "./actions.js";
import { fill, h, sentence } from "./dom.js";

export class CellBar {
  element = h("div.cell-bar", { "aria-live": "polite" });
  #doubts = new Map();
  #reading = "";

  constructor(editor, sheet, grid) {
    Object.assign(this, { editor, sheet, grid });
    const when = () => this.#rival !== undefined;
    const keep = (label, key, text) => ({ label, keys: [key], when, run: () => editor.write(text()) });
    this.actions = [
      keep("In a clash, keep the cell's value", "Alt+1", () => this.#text),
      keep("In a clash, take the other", "Alt+2", () => this.#rival),
    ];
  }

  get #text() {
    return this.sheet.text(this.grid.at.row, this.grid.column.name);
  }

  get #rival() {
    return this.sheet.rows[this.grid.at.row]?.rivals[this.grid.column.name];
  }

  /** What the row is about, since a wide table scrolls that out of sight. */
  get #subject() {
    const words = this.grid.all.filter(({ numeric }) => !numeric);
    const molecules = words.filter(({ kind }) => kind === "molecule");
    const names = molecules.length ? molecules : words;
    const texts = names.map(({ name }) => this.sheet.text(this.grid.at.row, name));
    return texts.filter(Boolean).slice(0, 2).join(" · ");
  }

  /** `doubts` are by "row column". */
  showDoubts(doubts) {
    this.#doubts = doubts;
    this.show(this.#reading);
  }

  /** `reading` is the cell's number in the unit of its heading. */
  show(reading = "") {
    this.#reading = reading;
    const [{ row }, { name, description, allowed }] = [this.grid.at, this.grid.column];
    const doubts = this.#doubts.get(`${row} ${name}`) ?? [];
    const meaning = [description, allowed.length && `one of ${allowed.join(", ")}`].filter(Boolean).join("; ");
    const choices = [this.#text, this.#rival].map((text, n) =>
      button(this.actions[n], { text: text || "(empty)", withKey: true }),
    );
    fill(this.element,
      h("div.line", {},
        h("b", {}, `Row ${row + 1}, ${name}`),
        !reading && this.#text.length > 20 && h("span.reading.whole", {}, this.#text),
        reading && h("span.reading", {}, `= ${reading}`),
        h("span.note.grow", { title: meaning }, meaning),
        h("span.note.subject", {}, this.#subject)),
      this.#rival !== undefined &&
        h("div.line.clash", {}, "It was changed in two places at once. Which holds?", choices),
      doubts.map(({ message }) => h("p.doubt", {}, sentence(message))));
  }
}
