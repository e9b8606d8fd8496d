// The queue as a list, the most informative item first. Below it, any paper can be opened.

import { button } from "./actions.js";
import { clamp, counted, fill, h } from "./dom.js";
import { KINDS, routeOf, tag } from "./queue.js";
import { choosePapers } from "./uploads.js";

const MOST_LISTED = 300;

const note = (text) => h("li.note", { role: "presentation" }, text);

export class QueueScreen {
  static hasPaper = false;
  #at = 0;
  #kind = null;

  static load(app) {
    return app.queue.refresh();
  }

  constructor(app) {
    this.app = app;
    const move = (by) => () => this.#choose(this.#at + by);
    const add = { label: "Add papers", keys: ["Alt+A"], run: () => choosePapers(app) };
    const spot = { label: "Draw a spot check", keys: ["Alt+S"], run: () => app.queue.start("spot_check") };
    this.actions = [
      { label: "Open the item", keys: ["Enter"], run: () => this.#open(this.listed[this.#at]) },
      { label: "Next line", keys: ["ArrowDown"], run: move(1), repeats: true },
      { label: "Previous line", keys: ["ArrowUp"], run: move(-1), repeats: true },
      add, spot,
    ];
    this.filter = h("input.resting", {
      type: "search",
      placeholder: "Filter, or find any paper",
      "aria-label": "Filter",
      oninput: () => ((this.#at = 0), this.queueChanged()),
    });
    [this.kinds, this.list] = [h("div.line.grow.kinds"), h("ul", { role: "listbox", "aria-label": "The queue" })];
    const drafting = app.topic.canDraft ? "The model drafts each." : "With model= each would be drafted.";
    this.element = h("section.queue", {},
      h("div.line", {}, this.filter, this.kinds, button(spot, { withKey: false }), button(add, { withKey: false })),
      this.list,
      h("p.drop", {}, `Drop PDFs anywhere on this page to add them, a supplement as name_SI.pdf. ${drafting}`));
  }

  start() {
    this.queueChanged();
    this.focus();
  }

  focus() {
    this.filter.focus();
  }

  queueChanged() {
    const { items, finished, papers, edited } = this.app.queue;
    const selected = this.#at && this.listed?.[this.#at]?.id;
    const words = this.filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const queued = new Set(items.map(routeOf).map(String));
    const others = papers
      .filter((paper) => !queued.has(`paper,${paper}`))
      .map((paper) => ({ id: paper, kind: "paper", paper, title: paper, reasons: [], isOther: true }));
    const fits = (item) => {
      const text = [KINDS[item.kind], item.paper, item.title, ...item.reasons].join(" ").toLowerCase();
      return (!this.#kind || item.kind === this.#kind) && words.every((word) => text.includes(word));
    };
    const all = [...items, ...finished.map((item) => ({ ...item, isOther: true })), ...others].filter(fits);
    this.listed = all.slice(0, MOST_LISTED);
    const line = (item, n) => {
      const isEdited = routeOf(item)[0] === "paper" && edited.includes(item.paper);
      const reasons = [isEdited && "Has edits that are not confirmed.", ...item.reasons].filter(Boolean).join(" ");
      const opensOthers = item.isOther && !this.listed[n - 1]?.isOther;
      return [
        opensOthers && note(`${items.length ? "" : "The queue is empty. "}Not in the queue:`),
        h("li", { role: "option", onclick: () => this.#open(item) },
          tag(item.kind), h("b", { title: item.title }, item.title), h("span.note", { title: reasons }, reasons)),
      ];
    };
    const more = all.length - this.listed.length;
    fill(this.list,
      this.listed.map(line),
      more > 0 && note(`${counted(more, "more line")}: filter to see them.`),
      !all.length && note(words.length ? "Nothing fits." : "There are no papers yet."));
    this.#showKinds(items);
    this.#choose(selected ? this.listed.findIndex(({ id }) => id === selected) : 0, false);
  }

  #showKinds(items) {
    const chips = [...Map.groupBy(items, ({ kind }) => kind)].map(([kind, own]) => {
      const run = () => {
        this.#kind = this.#kind === kind ? null : kind;
        this.queueChanged();
      };
      return button({ label: `${KINDS[kind]} ${own.length}`, run }, { style: this.#kind === kind ? ".made" : "" });
    });
    fill(this.kinds, chips);
  }

  #choose(n, reveals = true) {
    const lines = this.list.querySelectorAll("[role=option]");
    this.#at = clamp(n, 0, lines.length - 1);
    lines.forEach((line, at) => (line.ariaSelected = at === this.#at));
    if (reveals) lines[this.#at]?.scrollIntoView({ block: "nearest" });
  }

  #open(item) {
    if (item) this.app.go(...routeOf(item));
  }
}
