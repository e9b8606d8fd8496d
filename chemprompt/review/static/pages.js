// One page of a paper. Both kinds turn a span of the page's text into rectangles, and back.

import { call } from "./api.js";
import { clamp, h } from "./dom.js";

class Page {
  constructor(source, file, page, element) {
    Object.assign(this, { source, file, page, element });
    this.marks = h("div.marks");
    this.runs = [];
    this.numbers = [];
    element.append(this.marks);
  }

  /** Fetches its text once. */
  load() {
    this.loading ??= call("page", { source: this.source, file: this.file, page: this.page }).then(
      (content) => this.read(content),
      (error) => {
        this.loading = null;
        throw error;
      },
    );
    return this.loading;
  }

  read({ runs, numbers }) {
    this.text = "";
    this.runs = runs.map(([text, joint, left, top, right, bottom, inTable, edges, turn]) => {
      const start = this.text.length + joint.length;
      this.text += joint + text;
      return { text, joint, left, top, right, bottom, inTable, edges, turn, start };
    });
    this.numbers = numbers.map(([start, end, , unit, text, heading, unitIsFar]) => (
      { start, end, unit, text, heading, unitIsFar }
    ));
  }

  numberAt(offset) {
    return this.numbers.find(({ start, end }) => start <= offset && offset < end);
  }

  wordAt(offset) {
    const before = /\S*$/.exec(this.text.slice(Math.max(offset - 200, 0), offset))[0];
    let word = before + /^\S*/.exec(this.text.slice(offset))[0];
    let start = offset - before.length;
    word = word.replace(/[.,;:]+$/, "");
    // A bracket belongs to the word only with its partner, as in CB[7].
    if (/^\([^)]*$|^\([^()]*\)$/.test(word)) [word, start] = [word.slice(1), start + 1];
    if (/^[^(]*\)$/.test(word)) word = word.slice(0, -1);
    return { start, end: start + word.length };
  }

  /**
   * What a span offers to a cell. `by` is "click", "word" or "drag". Its `amount` has each number
   * whole, and the unit of the last one even if that stands in a heading or after a series.
   */
  pick({ start, end }, by) {
    const words = (from, to) => this.text.slice(from, to).replace(/ \| |\s+/g, " ").trim();
    const touched = this.numbers.filter((number) => number.start < end && start < number.end);
    const [first, last] = [touched[0], touched.at(-1)];
    const amount = last && this.text.slice(Math.min(start, first.start), last.start) + last.text;
    const place = { file: this.file, page: this.page, start, end };
    return { by, place, words: words(start, end), amount, number: last };
  }

  /** For each run that the span touches: the run, and the part of its text. */
  *parts({ start, end }) {
    for (const run of this.runs) {
      const [first, last] = [start, end].map((at) => clamp(at - run.start, 0, run.text.length));
      if (first < last) yield [run, first, last];
    }
  }
}

/** Turns a point of an upright run into one of the page, or with a negative angle back. */
function turned(x, y, degrees) {
  const [cos, sin] = [Math.cos, Math.sin].map((of) => of((-degrees * Math.PI) / 180));
  return [x * cos - y * sin, x * sin + y * cos];
}

export function pictureAddress(source, file, page, version, cssWidth) {
  const width = clamp(Math.ceil((cssWidth * Math.max(devicePixelRatio, 1.3)) / 200) * 200, 200, 3000);
  return `picture?${new URLSearchParams({ ...source, file, page, width, version })}`;
}

export class PdfPage extends Page {
  constructor(source, file, page, { width, height, blank }, version) {
    const picture = h("img", { alt: "", draggable: false });
    const label = `Page ${page + 1}${blank ? ", which has no text to search" : ""}`;
    super(source, file, page, h("div.page", { "data-label": label }, picture));
    Object.assign(this, { width, height, version, picture });
  }

  resize(scale) {
    this.scale = scale;
    this.element.style.width = `${this.width * scale}px`;
    this.element.style.height = `${this.height * scale}px`;
  }

  load() {
    const { source, file, page, version, picture } = this;
    const address = pictureAddress(source, file, page, version, this.width * this.scale);
    const hasFailed = picture.complete && !picture.naturalWidth;
    if (picture.getAttribute("src") !== address || hasFailed) picture.src = address;
    return super.load();
  }

  rectangles(span) {
    return [...this.parts(span)].map(([run, first, last]) => {
      const [x0, y0] = turned(run.edges[first], run.top, run.turn);
      const [x1, y1] = turned(run.edges[last], run.bottom, run.turn);
      const box = [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
      return new DOMRect(...box.map((length) => length * this.scale));
    });
  }

  offsetAt({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    for (const run of this.runs) {
      const [x, y] = turned((clientX - left) / this.scale, (clientY - top) / this.scale, -run.turn);
      if (x < run.left - 1 || x > run.right + 1 || y < run.top || y > run.bottom) continue;
      return run.start + clamp(run.edges.findLastIndex((edge) => edge <= x), 0, run.text.length - 1);
    }
    return null;
  }
}

export class TextPage extends Page {
  constructor(source, file) {
    super(source, file, 0, h("div.page.text"));
    this.runOf = new Map();
  }

  resize(zoom) {
    this.element.style.fontSize = `${14 * zoom}px`;
  }

  read(content) {
    super.read(content);
    const blocks = [];
    let table, row;
    for (const run of this.runs) {
      run.node = new Text(run.text);
      this.runOf.set(run.node, run);
      if (!run.inTable) {
        table = null;
        blocks.push(h(run.text.startsWith("#") ? "p.heading" : "p", {}, run.node));
        continue;
      }
      if (!table) blocks.push((table = h("table")));
      if (run.joint === "\n") row = table.insertRow();
      row.insertCell().append(run.node);
    }
    for (const block of blocks) this.element.insertBefore(block, this.marks);
  }

  rectangles(span) {
    const { left, top } = this.element.getBoundingClientRect();
    return [...this.parts(span)].flatMap(([run, first, last]) => {
      const range = new Range();
      range.setStart(run.node, first);
      range.setEnd(run.node, last);
      return [...range.getClientRects()].map((r) => new DOMRect(r.x - left, r.y - top, r.width, r.height));
    });
  }

  offsetAt({ clientX, clientY }) {
    const caret =
      document.caretPositionFromPoint?.(clientX, clientY) ??
      document.caretRangeFromPoint?.(clientX, clientY);
    const run = this.runOf.get(caret?.offsetNode ?? caret?.startContainer);
    if (!run) return null;
    // A caret stands between two characters, and also far beyond the end of a line.
    const after = run.start + (caret.offset ?? caret.startOffset);
    const { left, top } = this.element.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top];
    const holds = (r) => r.left <= x && x <= r.right && r.top - 3 <= y && y <= r.bottom + 3;
    const isHit = (start) => this.rectangles({ start, end: start + 1 }).some(holds);
    return [after, after - 1].find(isHit) ?? null;
  }
}
