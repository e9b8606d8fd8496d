// A blind comparison: one disagreement of two prompts at a time, and at the end the verdict.

import { button } from "./actions.js";
import { call } from "./api.js";
import { complain, fill, h } from "./dom.js";
import { Grid } from "./grid.js";
import { tag } from "./queue.js";
import { ValueField } from "./value-field.js";

const CHOICES = {
  first: ["1", "The first is right"],
  second: ["2", "The second is right"],
  both: ["B", "Both are right"],
  neither: ["N", "Neither is"],
  varies: ["V", "It varies by row"],
  right: ["Y", "Yes, the paper reports it"],
  wrong: ["N", "No, it does not"],
  unsure: ["U", "I cannot tell"],
};

/** The values to look for in the paper, each in its row. */
function rivals(question, columns, row = 0) {
  const { rows, column, options } = question;
  if (question.kind === "row") {
    const filled = columns.filter(({ name }) => rows[0][name]);
    const numbers = filled.filter(({ numeric }) => numeric);
    const telling = numbers.find(({ critical }) => critical) ?? numbers.at(-1) ?? filled[0];
    return telling ? [{ rows, row: 0, column: telling.name }] : [];
  }
  return options.map((text, n) => ({
    rows: rows.with(row, { ...rows[row], [column]: text }),
    row,
    column,
    label: `Value ${n + 1}`,
    style: n ? "rival" : "chosen",
  }));
}

export class BlindScreen {
  element = h("section.work");
  actions = [];

  static load(app, id) {
    return call("comparison", { id });
  }

  static async prepare(app, id, question) {
    if (!question) return;
    const source = { paper: question.paper, comparison: id };
    const [{ rows, row, column } = {}] = rivals(question, app.topic.columns);
    await app.paper.viewer.prepare(source, rows && { rows, row, column });
  }

  constructor(app, id, state) {
    Object.assign(this, { app, id, state, at: -1 });
  }

  start() {
    this.#goToOpen();
  }

  close() {
    this.turn = null;
  }

  get #question() {
    return this.state.questions[this.at];
  }

  /** The next undecided question, or else the verdict. */
  #goToOpen() {
    const { questions, decisions } = this.state;
    const isOpen = ({ id }) => !decisions[id];
    const later = questions.findIndex((question, n) => n > this.at && isOpen(question));
    const next = later >= 0 ? later : questions.findIndex(isOpen);
    this.#show(next >= 0 ? next : questions.length);
  }

  #show(at) {
    const { questions, summary } = this.state;
    if (at < 0 || at > questions.length || (at === questions.length && !summary)) return;
    this.at = at;
    this.field?.close();
    const steps = [
      { label: "Previous question", keys: ["Backspace"], run: () => this.#show(this.at - 1) },
      { label: "Skip", keys: ["S"], run: () => this.#show(this.at + 1) },
    ];
    this.app.showPaper(at < questions.length);
    if (at < questions.length) return this.#ask(steps);
    this.actions = steps.slice(0, 1);
    fill(this.element, h("div.card.verdict", {}, h("div.line", {}, tag("blind"), this.id), summary.map(block)));
    this.app.queue.refresh();
  }

  #ask(steps) {
    const { app, state } = this;
    const question = this.#question;
    const made = state.decisions[question.id];
    const isRow = question.kind === "row";
    const wrong = new Set(made?.decision.wrong_columns);
    const column = app.topic.columns.find(({ name }) => name === question.column);
    const neither = (value) => this.#answer({ choice: "neither", value });
    this.field = new ValueField(app.paper, column, neither, "The right value, if you have it");
    const choose = (choice) => {
      if (choice === "neither") this.field.open(made?.decision.value ?? "");
      else this.#answer({ choice, wrong_columns: choice === "right" ? [...wrong] : [] });
    };
    const choices = question.choices.map((choice) => {
      const [key, label] = CHOICES[choice];
      return { label, keys: [key], run: () => choose(choice), style: made?.decision.choice === choice ? ".made" : "" };
    });
    const rows = [...question.rows, ...question.similar];
    const label = (row) => (!isRow ? "" : row ? "In both tables" : "This row");
    const grid = new Grid(app.topic.columns, { hidesEmpty: true, turned: rows.length < 5, label });
    grid.keeps = question.column;
    grid.decorate = (row, name) => {
      if (isRow && row > 0) return { style: "agreed" };
      return { style: wrong.has(name) ? "wrong" : name === question.column ? "doubt" : "" };
    };
    const shown = rows.map((cells) => (isRow ? cells : { ...cells, [question.column]: "?" }));
    const mark = () => {
      const { name } = grid.column;
      if (grid.at.row === 0 && rows[0][name] && !wrong.delete(name)) wrong.add(name);
      grid.show(shown);
    };
    const marking = isRow ? [{ label: "Mark as wrong", keys: ["Space"], run: mark }] : [];
    if (isRow) grid.table.ondblclick = mark;
    this.actions = [...choices, ...marking, ...steps, ...grid.actions];
    fill(this.element, this.#card(choices, marking, steps, made, column), grid.element);
    grid.show(shown);
    const [first] = rivals(question, app.topic.columns);
    grid.selectNamed(0, first?.column);
    grid.onSelect = () => this.#locate(grid, rows);
    app.paper.open({ paper: question.paper, comparison: this.id });
    this.shown = this.#locate(grid, rows);
    this.shown.then(() => BlindScreen.prepare(app, this.id, state.questions[this.at + 1])).catch(() => {});
  }

  #card(choices, marking, steps, made, column) {
    const { questions, decisions } = this.state;
    const { kind, paper, column: name, options, rows, similar } = this.#question;
    const decided = questions.filter(({ id }) => decisions[id]).length;
    const option = (text, n) => {
      const element = button(choices[n], { text: h("b", {}, text || "The paper gives none"), withKey: true });
      element.className = `value ${n ? "rival" : "chosen"} ${choices[n].style.slice(1)}`;
      return element;
    };
    const which = rows.length > 1 ? `these ${rows.length} experiments` : "this experiment";
    const others = [...choices.slice(options ? 2 : 0), ...marking];
    return h("div.card", {},
      h("div.line", {},
        tag("blind"), h("span.note.grow", {}, paper),
        h("span.progress", {}, `${decided} of ${questions.length} decided`),
        h("progress", { value: decided, max: questions.length }),
        button(steps[0], { text: "‹" }), button(steps[1], { text: "›" })),
      h("h1", {}, options ? `What is the ${name} of ${which}?` : `Does the paper report ${which}?`),
      column?.description && h("p.note", {}, column.description),
      options && h("div.values", {}, options.map(option)),
      kind === "row" && h("p.note", {}, "If it does but for a cell or two, mark those first.",
        similar.length > 0 && " Say no if it only repeats a row that both tables have."),
      h("div.choices", {}, others.map((choice) => button(choice, { style: choice.style }))),
      made && h("p.note", {}, `${made.reviewer} has decided this. Another answer replaces that one.`),
      this.field.element);
  }

  #locate(grid, rows) {
    const question = this.#question;
    const [{ row }, { name: column }] = [grid.at, grid.column];
    const turn = (this.turn = {});
    const isAsked = column === question.column;
    const wanted = isAsked ? rivals(question, this.app.topic.columns, row) : [{ rows, row, column }];
    return this.app.paper.compare(wanted, () => turn === this.turn);
  }

  async #answer(decision) {
    const { id: question } = this.#question;
    const before = this.state.decisions[question];
    if (!(await this.#record(question, decision))) return;
    this.#goToOpen();
    this.app.done(`Recorded: ${CHOICES[decision.choice][1].toLowerCase()}.`, async () => {
      if (!(await this.#record(question, before?.decision ?? null))) return false;
      if (this.element.isConnected) this.#showAgain(question);
      else await this.app.go("blind", this.id);
      return true;
    });
  }

  #showAgain(question) {
    this.#show(this.state.questions.findIndex(({ id }) => id === question));
  }

  #record(question, decision) {
    const revision = this.state.decisions[question]?.revision ?? 0;
    return this.app.asReviewer(async (reviewer) => {
      try {
        this.state = await call("answer", { id: this.id, question, decision, reviewer, revision });
        return true;
      } catch (error) {
        if (!error.isClash) throw error;
        this.state = await call("comparison", { id: this.id });
        if (this.element.isConnected) this.#showAgain(question);
        complain(error);
        return false;
      }
    });
  }
}

function block({ type, text, header, rows, text_columns: textColumns }) {
  if (type !== "Table") return h({ Heading: "h2", Verbatim: "pre" }[type] ?? "p", {}, text);
  const line = (name, cells) =>
    h("tr", {}, cells.map((cell, n) => h(n < textColumns ? name : `${name}.number`, {}, cell)));
  return h("table", {}, line("th", header), rows.map((cells) => line("td", cells)));
}
