// The left half of a screen: the viewer, the places of the chosen value, and a search.

import { button } from "./actions.js";
import { call, newestOnly } from "./api.js";
import { fill, h } from "./dom.js";
import { Viewer } from "./viewer.js";

export class PaperPane {
  viewer = new Viewer();
  /** Gives the keyboard back to the screen after a search. */
  onLeave = () => {};
  #places = [];
  #others = [];
  #at = 0;
  #search = newestOnly();

  constructor() {
    const { viewer } = this;
    const action = (label, keys, run) => ({ label, keys, run, repeats: true });
    const next = action("Next place of the value", ["F3", "Alt+P"], () => this.#step(1));
    const previous = action("Previous place", ["Shift+F3"], () => this.#step(-1));
    const larger = action("Zoom in", ["Alt+I"], () => viewer.zoom(1.2));
    const smaller = action("Zoom out", ["Alt+O"], () => viewer.zoom(1 / 1.2));
    const take = action("Take the highlighted value", ["Alt+T"], () => this.#take());
    this.actions = [
      next, previous, take, larger, smaller,
      action("Find in the paper", ["Ctrl+F"], () => (this.finder.focus(), this.finder.select())),
      action("Scroll down", ["PageDown"], () => viewer.scroll(1)),
      action("Scroll up", ["PageUp"], () => viewer.scroll(-1)),
    ];
    this.finder = h("input", {
      type: "search",
      placeholder: "Find in the paper",
      "aria-label": "Find in the paper",
      oninput: () => this.#find(this.finder.value),
      onkeydown: (event) => {
        if (event.key === "Enter" && !event.ctrlKey) this.#step(event.shiftKey ? -1 : 1);
        else if (event.key === "Escape") this.onLeave();
        else if (event.altKey && event.code === "KeyT") this.#take();
        else return;
        event.preventDefault();
      },
    });
    this.where = h("span.where");
    this.files = h("span.files");
    const tools = [[previous, "‹"], [next, "›"]].map(([each, text]) => button(each, { text }));
    const zoom = [[smaller, "−"], [larger, "+"]].map(([each, text]) => button(each, { text }));
    const bar = h("div.bar", {}, tools, this.where, this.files, this.finder, zoom);
    this.element = h("section.paper", { "aria-label": "The paper" }, bar, viewer.element);
  }

  async open(source) {
    this.finder.value = "";
    this.#search.cancel();
    fill(this.where);
    await this.viewer.open(source);
    const files = this.viewer.files.length > 1 ? this.viewer.files : [];
    const jump = ({ name }, file) => {
      const text = file ? `SI ${file}` : "Paper";
      return button({ label: name, run: () => this.viewer.goToFile(file) }, { text });
    };
    fill(this.files, files.map(jump));
  }

  /** `places` are of one value, or have a `style` and `label` each. `absent` is said of none. */
  show(places, { absent = "", others = [], at = 0 } = {}) {
    [this.#places, this.#others, this.#at, this.absent] = [places, others, at, absent];
    return this.#step(0);
  }

  /** For a value that is not printed. `row` is where the rest of its row stands, if anywhere. */
  showAbsence(row) {
    const around = row ? [{ ...row, style: "company", label: "Not found. Its row" }] : [];
    return this.show(around, { absent: "Not found in the paper" });
  }

  /** Shows where each of some rival values stands. Each is { rows, row, column, style, label }. */
  async compare(rivals, isCurrent) {
    const { source } = this.viewer;
    const answers = await Promise.all(
      rivals.map(({ rows, row, column }) => call("places", { source, rows, row, column })),
    );
    if (!isCurrent()) return;
    const found = answers.map(({ places }, n) =>
      places.map((place) => ({ ...place, style: rivals[n].style, label: rivals[n].label })),
    );
    const best = found.flatMap((places) => places.slice(0, 1)).sort((a, b) => b.sure - a.sure);
    const rest = found.flatMap((places) => places.slice(1));
    if (best.length) await this.show([...best, ...rest], { others: best });
    else await (rivals.length ? this.showAbsence(answers[0].row) : this.show([]));
  }

  get showsNothing() {
    return !this.#places.length;
  }

  #step(by) {
    const count = this.#places.length;
    this.#at = count && (this.#at + by + count) % count;
    const place = this.#places[this.#at];
    this.where.classList.toggle("unsure", !place?.sure || place.style === "company");
    if (!place) {
      fill(this.where, this.absent);
      return this.viewer.show([]);
    }
    const file = place.file ? `SI ${place.file}, ` : "";
    const page = this.viewer.files[place.file]?.isPdf === false ? "" : `page ${place.page + 1}, `;
    const chance = place.sure ? "" : ", perhaps by chance";
    const label = place.label ? `${place.label}: ` : "";
    fill(this.where, `${label}${file}${page}place ${this.#at + 1} of ${count}${chance}`);
    const styled = (each) => ({ ...each, style: `${each.style ?? "chosen"}${each.sure ? "" : ".unsure"}` });
    const company = (place.company ?? []).map(([start, end]) => ({ ...place, start, end, style: "company" }));
    const others = this.#others.filter((other) => other !== place);
    return this.viewer.show([styled(place), ...others.map(styled), ...company]);
  }

  async #find(words) {
    const places = await this.#search("search", { source: this.viewer.source, words });
    this.show(places, { absent: words ? "No such text" : "" });
  }

  #take() {
    const place = this.#places[this.#at];
    const page = place && this.viewer.page(place);
    if (!page?.text || place.style === "company") return;
    this.viewer.onPick?.(page.pick(place, "drag"));
    this.onLeave();
  }
}

/** What a pick puts into a cell of this column, or null if it is nothing for it. */
export function pickedText({ by, words, amount }, column) {
  if (!column.numeric || column.kind === "ratio") return by === "click" ? null : words;
  if (by === "word") return null; // The first click of the two has taken the number.
  return amount ?? words;
}
