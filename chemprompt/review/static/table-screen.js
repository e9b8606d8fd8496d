// A paper beside its editable table: a draft, a new paper, or gold that is to be corrected.

import { button } from "./actions.js";
import { call, newestOnly } from "./api.js";
import { CellBar } from "./cell-bar.js";
import { counted, fill, h, raised, say } from "./dom.js";
import { Editor } from "./editor.js";
import { Grid } from "./grid.js";
import { pickedText } from "./paper-pane.js";
import { Saver, saveLeftovers } from "./saver.js";
import { Sheet, asRows, origins, sameRows } from "./sheet.js";
import { REJECTIONS, TableHead } from "./table-head.js";
import { UnusedList } from "./unused.js";

const TYPING_PAUSE = 200;

/** The column at which a review begins: a number of the first row, and a critical one if any is. */
function firstColumn(columns, cells = {}) {
  const filled = columns.filter(({ name }) => cells[name]);
  const numbers = filled.filter(({ numeric }) => numeric);
  return (numbers.find(({ critical }) => critical) ?? numbers[0] ?? filled[0] ?? columns[0]).name;
}

export class TableScreen {
  #doubts = [];
  #asks = { places: newestOnly(), doubts: newestOnly(), unused: newestOnly() };

  static async load(app, paper) {
    app.paper.open({ paper });
    await saveLeftovers(app.topic);
    return call("table", { paper });
  }

  static async prepare(app, paper) {
    const rows = (await call("table", { paper })).rows.map((row) => row.cells);
    const cell = { rows, row: 0, column: firstColumn(app.topic.columns, rows[0]) };
    await app.paper.viewer.prepare({ paper }, rows.length ? cell : null);
  }

  constructor(app, paper, { stored, rows }) {
    Object.assign(this, { app, paper, stored, source: { paper } });
    const sheet = (this.sheet = new Sheet(rows));
    const grid = (this.grid = new Grid(app.topic.columns, { spare: true }));
    const editor = (this.editor = new Editor(sheet, grid));
    this.saver = Object.assign(new Saver(app.topic, paper, sheet), {
      isBusy: () => Boolean(editor.editing),
      onState: (table, hasChanged) => this.#saved(table, hasChanged),
    });
    this.bar = new CellBar(editor, sheet, grid);
    this.unused = new UnusedList({
      onShow: ({ place }) => app.paper.show([place]),
      onTake: ({ text, place }) => this.#write(text, place),
      onNewRow: ({ text, columns, place }) => {
        editor.commit();
        grid.selectNamed(sheet.rows.length, columns[0]);
        this.#write(text, place);
      },
      onLeave: () => this.focus(),
    });
    grid.decorate = (row, column) => this.#decoration(row, column);
    grid.onSelect = () => this.#cellChanged();
    sheet.onChange = (at) => this.#edited(at);
    sheet.onAdopt = (earlier) => this.#followRow(earlier);
    editor.onTyping = () => {
      clearTimeout(this.pause);
      this.pause = setTimeout(() => (this.#cellChanged(), this.#check()), TYPING_PAUSE);
    };
    this.#layOut();
  }

  start() {
    this.app.paper.viewer.onPick = (pick) => this.#picked(pick);
    this.#draw();
    this.grid.selectNamed(0, firstColumn(this.app.topic.columns, this.sheet.cells[0]));
    this.#saved();
    this.focus();
    this.shown.then(() => this.#check());
  }

  focus() {
    this.editor.focus();
  }

  refresh() {
    return this.app.isDeciding ? null : this.saver.refresh();
  }

  /** Ends the typing. Returns whether the edits would outlive the tab. */
  settle() {
    this.editor.commit();
    return this.saver.isSaved || (this.saver.isKept && !this.saver.error);
  }

  close() {
    this.editor.commit();
    clearTimeout(this.pause);
    for (const ask of Object.values(this.#asks)) ask.cancel();
    return this.saver.close();
  }

  #layOut() {
    const { editor, grid } = this;
    const action = (label, keys, run) => ({ label, keys, run });
    this.confirm = action("Confirm the table", ["Ctrl+Enter"], () => this.#confirm());
    this.reject = action("Reject the draft or the paper", ["Alt+R"], () => this.#reject());
    this.nextDoubt = action("Next doubt", ["F8", "Alt+X"], () => this.#goToDoubt());
    const turn = action("Turn the table", ["Alt+V"], () => (editor.commit(), grid.turn()));
    const hide = action("Hide or show empty columns", ["Alt+H"], () => (editor.commit(), grid.toggleEmpty()));
    const revert = () => this.sheet.replace(asRows(this.stored.rows.map(withoutEmpty)));
    this.revert = action("Drop all edits", ["Alt+0"], revert);
    this.actions = [
      this.confirm, this.reject, this.nextDoubt,
      action("Quantities that no row uses", ["Alt+U"], () => this.unused.focus()),
      ...editor.actions, ...this.bar.actions, ...grid.actions, turn, hide, this.revert,
      action("Leave the table, for Tab to reach the buttons", ["Escape"], () => editor.field.blur()),
    ];
    const { add, copy, fill: down, remove, undo } = editor.rowActions;
    const tools = Object.entries({ "+ Row": add, Copy: copy, "Fill down": down, Delete: remove, Undo: undo });
    const views = Object.entries({ Turn: turn, "Empty columns": hide });
    const buttons = (named) => named.map(([text, each]) => button(each, { text }));
    const { app, paper, confirm, reject } = this;
    const draft = app.topic.canDraft && action("Draft it", [], () => app.queue.start("draft", { paper }));
    const takeSettled = action("Take its table", [], () => this.sheet.replace(asRows(this.stored.settled)));
    this.head = new TableHead(paper, { confirm, reject, revert: this.revert, draft, takeSettled });
    this.doubtCount = h("span");
    this.checking = h("span.note.checking", { hidden: true }, "Checking …");
    this.element = h("section.work", {},
      this.head.element,
      h("div.bar", {}, buttons(tools), this.doubtCount, h("span.grow", {}, this.checking), buttons(views)),
      grid.element, this.bar.element, this.unused.element);
  }

  #draw() {
    this.wasStored = origins(this.stored.rows, this.sheet.cells).map((row) => this.stored.rows[row]);
    this.doubtsAt = Map.groupBy(this.#doubts, ({ row, column }) => `${row} ${column}`);
    this.grid.show(this.sheet.cells);
    this.editor.follow();
    this.bar.showDoubts(this.doubtsAt);
    const count = this.#troubled().length;
    const text = counted(count, "doubt");
    fill(this.doubtCount, count > 0 && button(this.nextDoubt, { text, style: ".doubts", withKey: true }));
  }

  #decoration(row, column) {
    const text = this.sheet.text(row, column);
    const doubts = this.doubtsAt.get(`${row} ${column}`);
    const isEdited = text !== (this.wasStored[row]?.[column] ?? "");
    const hasRival = column in (this.sheet.rows[row]?.rivals ?? {});
    const style = [isEdited && "edited", doubts && "doubt", hasRival && "clash"].filter(Boolean).join(" ");
    return { style, title: doubts?.map(({ message }) => message).join("\n") ?? (text.length > 24 ? text : "") };
  }

  /** The cells with a doubt or a clash, in reading order. */
  #troubled() {
    return this.sheet.rows.flatMap(({ rivals }, row) =>
      this.app.topic.columns
        .map(({ name }, place) => ({ row, column: name, place }))
        .filter(({ column }) => column in rivals || this.doubtsAt.has(`${row} ${column}`)),
    );
  }

  #saved(table, hasChanged) {
    if (table) this.stored = table.stored;
    if (hasChanged) {
      const hasRivals = this.sheet.rows.some(({ rivals }) => Object.keys(rivals).length);
      say(`The table has changed elsewhere${hasRivals ? ". Red cells have two values: choose one" : ""}.`);
      this.#rowsChanged();
    }
    const isEdited = !sameRows(this.sheet.rows, asRows(this.stored.rows.map(withoutEmpty)));
    this.head.show(this.stored, this.saver, isEdited);
  }

  /** The selection stays with its experiment, or the next value would be typed into another. */
  #followRow(earlier) {
    const { grid, sheet } = this;
    const { row, column } = grid.at;
    const now = row < earlier.length ? origins(earlier, sheet.cells).indexOf(row) : sheet.rows.length;
    if (now < 0 || now === row || !earlier.length) return;
    this.#draw();
    grid.select({ row: now, column });
  }

  #edited(at) {
    this.saver.save();
    this.#rowsChanged();
    if (at) this.grid.selectNamed(at.row, at.column);
  }

  #rowsChanged() {
    this.warnedOf = null;
    this.#draw();
    this.#cellChanged();
    this.#check();
  }

  async #check() {
    const rows = this.editor.cells;
    this.#asks.unused("unused", { source: this.source, rows }).then((found) => this.unused.show(found));
    this.checking.hidden = false;
    this.#doubts = await this.#asks.doubts("doubts", { paper: this.paper, rows });
    this.checking.hidden = true;
    this.#draw();
  }

  #cellChanged() {
    this.editor.follow();
    this.bar.show();
    this.shown = this.#locate();
  }

  /** A value that was picked on the page is shown where it was picked. */
  async #locate() {
    const [rows, { row }, { name: column }] = [this.editor.cells, this.grid.at, this.grid.column];
    const text = rows[row]?.[column];
    const picked = this.pick?.cell === `${row} ${column} ${text}` ? this.pick.place : null;
    if (!text) {
      this.#asks.places.cancel();
      return this.app.paper.show([]);
    }
    const found = await this.#asks.places("places", { source: this.source, rows, row, column });
    const { places } = found;
    this.bar.show(found.reading);
    if (!places.length && !picked) return this.app.paper.showAbsence(found.row);
    const isPicked = (place) => ["file", "page", "start"].every((key) => place[key] === picked[key]);
    const shown = picked && !places.some(isPicked) ? [{ ...picked, sure: true }, ...places] : places;
    const at = picked ? shown.findIndex(isPicked) : 0;
    return this.app.paper.show(shown, { at });
  }

  #picked(pick) {
    const { column } = this.grid;
    const text = pickedText(pick, column);
    if (text === null) {
      if (pick.number && pick.by === "word") return;
      const isNumber = column.numeric && column.kind !== "ratio";
      const how = isNumber ? "a number: click one" : "words: drag over them, or double-click one";
      return say(`${column.name} takes ${how}.`);
    }
    this.#write(text, pick.place);
    const { unit, unitIsFar, heading } = pick.number ?? {};
    let how = unitIsFar ? `, with the unit from “${heading}”` : "";
    if (pick.number && column.unit && !unit) {
      how = `. No unit was found for it${heading ? ` under “${heading}”` : ""}, so it counts as ${column.unit}`;
    }
    say(raised(`Row ${this.grid.at.row + 1}, ${column.name} is now ${text}${how}.`));
  }

  #write(printed, place) {
    const text = raised(printed);
    this.pick = { cell: `${this.grid.at.row} ${this.grid.column.name} ${text}`, place };
    this.editor.write(text);
    this.focus();
  }

  #goToDoubt() {
    this.editor.commit();
    const here = this.app.topic.columns.indexOf(this.grid.column);
    const troubled = this.#troubled();
    const isLater = ({ row, place }) => row > this.grid.at.row || (row === this.grid.at.row && place > here);
    const next = troubled.find(isLater) ?? troubled[0];
    if (next) this.grid.selectNamed(next.row, next.column);
    else say("No cell is in doubt.");
    this.focus();
  }

  /** A table with doubts, or with no rows, takes the key twice. */
  #confirm() {
    this.editor.commit();
    return this.app.decide(async (reviewer) => {
      const { paper, sheet, saver } = this;
      const { rows, cells } = sheet;
      await saver.save();
      if (saver.error) throw saver.error;
      if (this.warnedOf !== rows) {
        say("Checking the table …");
        this.#doubts = await call("doubts", { paper, rows: cells });
        this.#draw();
        const isEmpty = cells.every((row) => !Object.keys(row).length);
        if (this.#troubled().length || isEmpty) {
          if (!isEmpty) this.#goToDoubt();
          this.warnedOf = rows;
          const why = isEmpty ? "The table is empty" : `It has ${counted(this.#troubled().length, "doubt")}`;
          return say(h("span.failure", {}, `Not confirmed. ${why}. Confirm again if that is as it should be.`));
        }
      }
      // A click on the page may have changed a cell while the doubts were awaited.
      if (sheet.rows !== rows) return say("Not confirmed, as the table has just changed.");
      return call("confirm", { paper, rows, reviewer });
    });
  }

  #reject() {
    const item = this.app.queue.items.find((each) => each.paper === this.paper && REJECTIONS[each.kind]);
    if (!item) return;
    this.editor.commit();
    this.app.decide(async (reviewer) => {
      await this.saver.save();
      return call("decide", { id: item.id, action: "reject", reviewer });
    });
  }
}

const withoutEmpty = (cells) => Object.fromEntries(Object.entries(cells).filter(([, text]) => text));
