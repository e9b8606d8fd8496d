// One question about the gold, beside its paper: a finding, a spot check, an alias or a lacking cell.

import { button } from "./actions.js";
import { call } from "./api.js";
import { h } from "./dom.js";
import { Grid } from "./grid.js";
import { tag } from "./queue.js";
import { ValueField } from "./value-field.js";

/** The values to look for in the paper, each in the row that it would stand in. */
function rivals({ row, column, gold, value, kind }, rows) {
  const known = row !== null && row < rows.length;
  const among = (text) => (known ? rows.with(row, { ...rows[row], [column]: text }) : [{ [column]: text }]);
  const names = kind === "alias" ? ["Extracted", "In the gold"] : ["Proposed", "In the gold"];
  return [value, gold]
    .map((text, n) => ({ text, label: names[n], style: n ? "chosen" : "rival" }))
    .filter(({ text }) => text && column)
    .map((each) => ({ ...each, rows: among(each.text), row: known ? row : 0, column }));
}

export class ItemScreen {
  static async load(app, id) {
    const item = await call("item", { id });
    app.paper.open({ paper: item.paper });
    // The item may be about a gold file that cannot be read.
    const table = await call("table", { paper: item.paper }).catch(() => null);
    return { item, rows: table?.stored.rows ?? [] };
  }

  static async prepare(app, id) {
    const item = await call("item", { id });
    const source = { paper: item.paper };
    const [{ rows, row, column } = {}] = rivals(item, (await call("table", source)).stored.rows);
    await app.paper.viewer.prepare(source, rows && { rows, row, column });
  }

  constructor(app, id, { item, rows }) {
    Object.assign(this, { app, item, rows });
    const column = app.topic.columns.find(({ name }) => name === item.column);
    this.field = new ValueField(app.paper, column, (value) => this.#decide("correct", { value }));
    this.field.check = (text) => this.#doubtsOf(text);
    const offered = (name, key, run) => item.actions[name] && { label: item.actions[name], keys: [key], run };
    const onlyHere = () => this.#decide("accept", { paper: item.paper });
    const choices = [
      offered("accept", "A", () => this.#decide("accept")),
      item.kind === "alias" && { label: "In this paper only", keys: ["P"], run: onlyHere },
      offered("correct", "C", () => this.field.open(item.value ?? item.gold ?? "")),
      offered("reject", "R", () => this.#decide("reject")),
      { label: "Edit the table", keys: ["E"], run: () => app.go("paper", item.paper) },
    ].filter(Boolean);
    const grid = (this.grid = new Grid(app.topic.columns, { hidesEmpty: true }));
    grid.keeps = item.column;
    grid.decorate = (row, name) => ({ style: item.rows.includes(row) && name === item.column ? "doubt" : "" });
    this.actions = [...choices, ...grid.actions];
    const unit = (text) => (item.unit && /^[-+~<>\d.,e ]+$/.test(text) ? ` ${item.unit}` : "");
    const value = (label, text, style) =>
      h(`div.value.${style}`, {}, h("small", {}, label), h("b", {}, text ? text + unit(text) : "(empty)"));
    const proposed = item.kind === "alias" ? "Extracted" : "Proposed";
    const papers = item.title.includes(item.paper) ? "" : item.papers.join(", ");
    const card = h("div.card", {},
      h("div.line", {}, tag(item.kind), h("span.note.grow", {}, papers)),
      h("h1", {}, item.title),
      item.column && h("div.values", {},
        value("In the gold", item.gold, "chosen"),
        item.value !== null && value(proposed, item.value, "rival")),
      item.reasons.map((reason) => h("p", {}, reason)),
      item.quote && h("blockquote", {}, item.quote),
      h("div.choices", {}, choices.map((choice) => button(choice))),
      this.field.element);
    this.element = h("section.work", {}, card, grid.element);
  }

  start() {
    const { grid, item } = this;
    grid.show(this.rows);
    if (item.row !== null && this.rows.length) grid.selectNamed(item.row, item.column);
    grid.onSelect = () => this.#locate();
    this.shown = this.#showItem();
  }

  close() {
    this.turn = null;
    this.field.close();
  }

  async #doubtsOf(text) {
    const { paper, column, rows: numbers } = this.item;
    const rows = this.rows.filter((_, n) => numbers.includes(n)).map((cells) => ({ ...cells, [column]: text }));
    const doubts = await call("doubts", { paper, rows });
    return [...new Set(doubts.filter((doubt) => doubt.column === column).map(({ message }) => message))];
  }

  async #showItem() {
    const { item, app } = this;
    const turn = (this.turn = {});
    await app.paper.compare(rivals(item, this.rows), () => turn === this.turn);
    if (turn === this.turn && app.paper.showsNothing && item.page) app.paper.viewer.goToPage(item.page);
  }

  #locate() {
    const [{ row }, { name: column }] = [this.grid.at, this.grid.column];
    if (row === this.item.row && column === this.item.column) return this.#showItem();
    const turn = (this.turn = {});
    return this.app.paper.compare([{ rows: this.rows, row, column }], () => turn === this.turn);
  }

  #decide(action, more = {}) {
    this.app.decide((reviewer) => call("decide", { id: this.item.id, action, reviewer, ...more }));
  }
}
