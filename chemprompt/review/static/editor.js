// Editing a sheet in its grid: typing, the clipboard, and what is done to whole rows.
//
// One field lies unseen over the selected cell and holds the keyboard. So typing starts an edit
// with any character, also one from a dead key or an input method.

import { keyName } from "./actions.js";
import { fill, h, say } from "./dom.js";
import { asRows } from "./sheet.js";

export class Editor {
  /** Called as the text in the field changes. */
  onTyping = () => {};
  /** The cell that is being typed into, as { row, column }. */
  editing = null;

  constructor(sheet, grid) {
    Object.assign(this, { sheet, grid });
    this.suggestions = h("datalist", { id: "suggestions" });
    this.field = h("input.resting", {
      spellcheck: false,
      autocomplete: "off",
      oninput: () => this.#begin(),
      onblur: () => document.hasFocus() && this.commit(),
      onkeydown: (event) => this.#onKeyWhileEditing(event),
      oncopy: (event) => this.#copy(event),
      oncut: (event) => this.#copy(event) && this.#clear(),
      onpaste: (event) => this.#paste(event),
    });
    grid.element.append(this.field, this.suggestions);
    grid.table.addEventListener("mousedown", () => this.commit(), { capture: true });
    grid.table.addEventListener("mousedown", () => this.focus());
    grid.table.ondblclick = () => this.#open();
    const when = () => document.activeElement === this.field;
    const action = (label, keys, run) => ({ label, keys, run: () => (this.commit(), run()) });
    this.rowActions = {
      add: action("Add a row", ["Alt+N"], () => this.#insert([{}])),
      copy: action("Copy the rows", ["Alt+C"], () => this.#insert(this.#selectedRows())),
      fill: action("Fill down", ["Ctrl+D"], () => this.#fillDown()),
      remove: action("Delete the rows", ["Alt+Delete", "Alt+Backspace"], () => this.#remove()),
      undo: action("Undo", ["Ctrl+Z"], () => sheet.undo() || say("There is no edit to undo.")),
    };
    this.actions = [
      ...Object.values(this.rowActions),
      action("Redo", ["Ctrl+Y", "Ctrl+Shift+Z"], () => sheet.redo()),
      { ...action("Edit the cell", ["Enter", "F2"], () => this.#open()), when },
      { ...action("Empty the cells", ["Delete", "Backspace"], () => this.#clear()), when },
      { keys: ["Tab"], run: () => this.#tab(1), when, repeats: true },
      { keys: ["Shift+Tab"], run: () => this.#tab(-1), when, repeats: true },
    ];
  }

  get #at() {
    return { row: this.grid.at.row, column: this.grid.column.name };
  }

  /** The first cell of the selection, to which an undo leads back. */
  get #corner() {
    const { rows, columns } = this.grid.selection;
    return { row: rows[0], column: columns[0] };
  }

  /** The rows as they would be if the typing ended now. */
  get cells() {
    const rows = this.sheet.cells;
    if (!this.editing) return rows;
    const { row, column } = this.editing;
    return rows.toSpliced(row, 1, { ...rows[row], [column]: this.field.value.trim() });
  }

  focus() {
    this.field.focus({ preventScroll: true });
  }

  /** Lays the field over the selected cell. */
  follow() {
    const { cell, column, at } = this.grid;
    const { style } = this.field;
    [style.left, style.top] = [`${cell.offsetLeft}px`, `${cell.offsetTop}px`];
    style.width = `${this.editing ? Math.max(cell.offsetWidth, 150) : cell.offsetWidth}px`;
    style.height = `${cell.offsetHeight}px`;
    this.field.ariaLabel = `Row ${at.row + 1}, ${column.name}: ${cell.textContent}`;
  }

  write(text) {
    this.#end();
    const at = this.#at;
    this.sheet.write([[at.row, at.column, text]], at);
  }

  commit() {
    if (!this.editing) return;
    const [at, text] = [this.editing, this.field.value];
    this.#end();
    this.sheet.write([[at.row, at.column, text]], at);
  }

  #open() {
    const { row, column } = this.#at;
    this.field.value = this.sheet.text(row, column);
    this.focus();
    this.#begin();
    this.isOpened = true;
  }

  #begin() {
    if (!this.editing) {
      [this.editing, this.isOpened] = [this.#at, false];
      this.field.classList.remove("resting");
      const { name, numeric, allowed } = this.grid.column;
      const known = new Set([...allowed, ...this.sheet.cells.map((cells) => cells[name])]);
      fill(this.suggestions, [...known].map((value) => value && h("option", { value })));
      if (!numeric) this.field.setAttribute("list", this.suggestions.id);
      this.follow();
    }
    this.onTyping();
  }

  #end() {
    this.editing = null;
    this.field.value = "";
    this.field.classList.add("resting");
    this.field.removeAttribute("list");
  }

  #onKeyWhileEditing(event) {
    if (!this.editing || event.isComposing) return;
    const move = (down, right) => () => this.grid.moveOnScreen(down, right);
    const onward = {
      Enter: move(1, 0),
      "Shift+Enter": move(-1, 0),
      Tab: () => this.#tab(1),
      "Shift+Tab": () => this.#tab(-1),
      // As in a spreadsheet, arrows leave a cell that was typed over, and stay in one that was opened.
      ...(this.isOpened ? {} : { ArrowLeft: move(0, -1), ArrowRight: move(0, 1) }),
      ...(this.field.list ? {} : { ArrowUp: move(-1, 0), ArrowDown: move(1, 0) }),
    };
    const key = keyName(event);
    if (key === "Escape") {
      this.#end();
      this.onTyping();
    } else if (key in onward) {
      this.commit();
      onward[key]();
    } else return;
    event.preventDefault();
  }

  /** Along the row, and on into the next. */
  #tab(step) {
    const { at, columns } = this.grid;
    const position = Math.max(at.row * columns.length + at.column + step, 0);
    this.grid.select({ row: Math.floor(position / columns.length), column: position % columns.length });
  }

  #selectedRows() {
    return this.grid.selection.rows.map((row) => this.sheet.cells[row] ?? {});
  }

  #insert(rows) {
    const before = Math.min(this.grid.selection.rows.at(-1) + 1, this.sheet.rows.length);
    this.sheet.insert(before, asRows(rows), this.#corner);
    this.grid.select({ row: before, column: this.grid.at.column });
  }

  #remove() {
    const { rows } = this.grid.selection;
    this.sheet.remove(rows[0], rows.at(-1), this.#corner);
    this.grid.select({ row: Math.min(rows[0], this.sheet.rows.length - 1), column: this.grid.at.column });
  }

  #clear() {
    const { rows, columns } = this.grid.selection;
    this.sheet.write(rows.flatMap((row) => columns.map((name) => [row, name, ""])), this.#corner);
  }

  /** From the first selected row into the others. With one row selected, from the row above. */
  #fillDown() {
    const { rows, columns } = this.grid.selection;
    const [from, ...into] = rows.length > 1 ? rows : [rows[0] - 1, rows[0]];
    if (from < 0) return;
    const changes = into.flatMap((row) => columns.map((name) => [row, name, this.sheet.text(from, name)]));
    this.sheet.write(changes, this.#corner);
  }

  #copy(event) {
    if (this.editing) return false;
    const { rows, columns } = this.grid.selection;
    const lines = rows.map((row) => columns.map((name) => this.sheet.text(row, name)));
    const quoted = (text) => (text.startsWith('"') ? `"${text.replaceAll('"', '""')}"` : text);
    const text = this.#asOnScreen(lines).map((line) => line.map(quoted).join("\t")).join("\n");
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
    return true;
  }

  /** One value fills the whole selection. A block starts at its first cell. */
  #paste(event) {
    if (this.editing) return;
    event.preventDefault();
    const text = event.clipboardData.getData("text/plain");
    if (!text) return;
    let block = this.#asOnScreen(readTabbed(text));
    const { rows, columns } = this.grid.selection;
    if (block.flat().length === 1) block = rows.map(() => columns.map(() => block[0][0]));
    const shown = this.grid.columns.map((column) => column.name);
    const names = shown.slice(shown.indexOf(columns[0]));
    if (block.some((line) => line.length > names.length)) {
      return say("Nothing was pasted: the block has more columns than the table has from here on.");
    }
    const changes = block.flatMap((line, n) => line.map((cell, m) => [rows[0] + n, names[m], cell]));
    this.sheet.write(changes, this.#corner);
  }

  #asOnScreen(lines) {
    if (!this.grid.turned) return lines;
    const length = Math.max(...lines.map((line) => line.length));
    return Array.from({ length }, (_, n) => lines.map((line) => line[n] ?? ""));
  }
}

/** As a spreadsheet copies cells: one with a line break or a leading quote stands in quotes. */
function readTabbed(text) {
  const lines = [[]];
  const cells = `${text.replace(/\r?\n$/, "")}\n`.matchAll(/(?:"((?:[^"]|"")*)"|([^\t\n]*?))(\t|\r?\n)/gy);
  for (const [, inQuotes, bare, end] of cells) {
    lines.at(-1).push(bare ?? inQuotes.replaceAll('""', '"'));
    if (end !== "\t") lines.push([]);
  }
  return lines.slice(0, -1);
}
