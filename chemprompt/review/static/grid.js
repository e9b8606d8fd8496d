// Draws rows as a table and keeps the selection. Turned, each row is a column on the screen.

import { clamp, fill, h, storage } from "./dom.js";

const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export class Grid {
  onSelect = () => {};
  /** The classes and the tooltip of a cell, by its row and its column's name. */
  decorate = () => ({});
  /** Indexes of a row and of a shown column. The selection runs from `anchor` to `at`. */
  at = { row: 0, column: 0 };
  anchor = this.at;
  #cells = [];
  #selected = [];
  #shape = "";

  /** With `spare`, an empty row stands below the last, to type a new one into. */
  constructor(columns, { spare = false, turned, hidesEmpty, label = (row) => String(row + 1) } = {}) {
    Object.assign(this, { all: columns, columns, spare, label, rows: [] });
    this.turned = turned ?? storage.get("turned") ?? false;
    this.hidesEmpty = hidesEmpty ?? false;
    this.table = h("table", { role: "grid" });
    this.element = h("div.grid", {}, this.table);
    this.table.onmousedown = (event) => {
      event.preventDefault();
      const at = event.target.closest("td")?.at;
      if (at) this.select(at, event.shiftKey);
    };
    this.table.onmouseover = (event) => {
      const at = event.buttons === 1 && event.target.closest("td")?.at;
      if (at) this.select(at, true);
    };
  }

  get column() {
    return this.columns[this.at.column];
  }

  get cell() {
    return this.#cells[this.at.row]?.[this.at.column];
  }

  /** The selected rows' indexes and columns' names, in order. */
  get selection() {
    const [rows, columns] = ["row", "column"].map((axis) => {
      const [first, last] = [this.at[axis], this.anchor[axis]].sort((a, b) => a - b);
      return Array.from({ length: last - first + 1 }, (_, n) => first + n);
    });
    return { rows, columns: columns.map((n) => this.columns[n].name) };
  }

  get actions() {
    const moves = Object.entries(MOVES).flatMap(([key, [down, right]]) =>
      ["", "Shift+", "Ctrl+", "Ctrl+Shift+"].map((held) => {
        const far = held.includes("Ctrl") ? 1e6 : 1;
        const run = () => this.moveOnScreen(down * far, right * far, held.includes("Shift"));
        return { keys: [held + key], run, repeats: true };
      }),
    );
    return [
      ...moves,
      { keys: ["Home"], label: "First column", run: () => this.move(0, -1e6) },
      { keys: ["End"], label: "Last column", run: () => this.move(0, 1e6) },
    ];
  }

  turn() {
    storage.set("turned", (this.turned = !this.turned));
    this.show(this.rows);
    this.select(this.at);
  }

  toggleEmpty() {
    this.hidesEmpty = !this.hidesEmpty;
    this.show(this.rows);
    this.select(this.at);
  }

  /** Each row maps a column's name to its text. Only what has changed is drawn again. */
  show(rows) {
    const { name } = this.column;
    const isShown = (column) =>
      !this.hidesEmpty || column.name === this.keeps || rows.some((row) => row[column.name]);
    const columns = this.all.some(isShown) ? this.all.filter(isShown) : this.all;
    const shape = JSON.stringify([this.turned, rows.length, columns.map((column) => column.name)]);
    Object.assign(this, { rows, columns });
    if (shape !== this.#shape) this.#build(name);
    this.#shape = shape;
    this.#cells.forEach((cells, row) =>
      cells.forEach((cell, n) => {
        const text = rows[row]?.[columns[n].name] ?? "";
        const { style = "", title = "" } = this.decorate(row, columns[n].name);
        const className = `${columns[n].numeric ? "number" : ""} ${style}`.trim();
        if (cell.textContent !== text) cell.textContent = text;
        if (cell.className !== className) cell.className = className;
        if (cell.title !== title) cell.title = title;
      }),
    );
    this.#markSelection();
  }

  select({ row, column }, extending = false) {
    this.at = this.#within({ row, column });
    if (!extending) this.anchor = this.at;
    this.#markSelection();
    this.#reveal();
    this.onSelect();
  }

  selectNamed(row, name) {
    const find = () => this.columns.findIndex((column) => column.name === name);
    if (find() < 0 && this.hidesEmpty) {
      this.keeps = name;
      this.show(this.rows);
    }
    this.select({ row, column: Math.max(find(), 0) });
  }

  move(rows, columns, extending) {
    const last = this.rows.length - 1;
    // A jump ends at the last row that exists, and only a step goes into the spare one.
    const row = rows > 1 && this.at.row < last ? last : this.at.row + rows;
    this.select({ row, column: this.at.column + columns }, extending);
  }

  moveOnScreen(down, right, extending) {
    this.move(...(this.turned ? [right, down] : [down, right]), extending);
  }

  #within({ row, column }) {
    return {
      row: clamp(row, 0, this.#cells.length - 1),
      column: clamp(column, 0, this.columns.length - 1),
    };
  }

  #build(selectedName) {
    const count = this.rows.length + (this.spare ? 1 : 0);
    const numbers = Array.from({ length: count }, (_, row) =>
      h("th.index", {}, row < this.rows.length ? this.label(row) : "+"),
    );
    const names = this.columns.map(({ name, unit, description }) =>
      h("th.name", { title: description }, name, unit && h("small", {}, unit)),
    );
    this.#cells = numbers.map((_, row) => names.map((_, column) => h("td", { at: { row, column } })));
    const lines = this.turned
      ? names.map((name, n) => [name, this.#cells.map((cells) => cells[n])])
      : numbers.map((number, n) => [number, this.#cells[n]]);
    fill(this.table,
      h("thead", {}, h("tr", {}, h("th"), this.turned ? numbers : names)),
      h("tbody", {}, lines.map((line) => h("tr", {}, line))));
    this.table.classList.toggle("turned", this.turned);
    const column = this.columns.findIndex(({ name }) => name === selectedName);
    this.anchor = this.at = this.#within({ row: this.at.row, column });
  }

  #markSelection() {
    for (const cell of this.#selected) cell.removeAttribute("aria-selected");
    for (const cell of this.#selected) cell.removeAttribute("aria-current");
    const [first, last] = [this.at.column, this.anchor.column].sort((a, b) => a - b);
    this.#selected = this.selection.rows.flatMap((row) => this.#cells[row]?.slice(first, last + 1) ?? []);
    for (const cell of this.#selected) cell.setAttribute("aria-selected", "true");
    this.cell?.setAttribute("aria-current", "true");
  }

  /** Clear of the headings, which stay in place. */
  #reveal() {
    const { cell, element } = this;
    if (!cell) return;
    const corner = this.table.rows[0].cells[0];
    const keep = (scrolled, start, size, fixed, room) =>
      Math.min(start - fixed, Math.max(scrolled, start + size - room));
    const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = cell;
    element.scrollTo(
      keep(element.scrollLeft, offsetLeft, offsetWidth, corner.offsetWidth, element.clientWidth),
      keep(element.scrollTop, offsetTop, offsetHeight, corner.offsetHeight, element.clientHeight),
    );
  }
}
