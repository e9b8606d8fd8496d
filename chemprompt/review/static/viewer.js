// The pages of a paper and its supplements in one scroll, with marks on them and text to pick.

import { call, callAhead } from "./api.js";
import { clamp, fill, h, storage } from "./dom.js";
import { PdfPage, TextPage, pictureAddress } from "./pages.js";

const MARGIN = 12;

export class Viewer {
  /** Called with a page's `pick` for what is clicked or dragged over. */
  onPick = null;
  #pages = [];
  #marks = [];
  #zoom = storage.get("zoom") ?? 1;

  constructor() {
    this.element = h("div.viewer", { tabIndex: -1 });
    const load = (entry) => entry.isIntersecting && this.#pageOf(entry.target)?.load();
    const near = { root: this.element, rootMargin: "40% 0px" };
    this.inSight = new IntersectionObserver((entries) => entries.forEach(load), near);
    new ResizeObserver(() => this.#layOut()).observe(this.element);
    this.#listenForPicks();
  }

  /** Keeps the pages if they are already those of this paper. */
  open(source) {
    const key = JSON.stringify(source);
    if (key === this.key) return this.opening;
    this.key = key;
    this.source = source;
    this.#build([]);
    fill(this.element, h("p.note", {}, "Reading the paper …"));
    this.opening = call("files", { source }).then(
      (files) => key === this.key && this.#build(files),
      (error) => {
        if (key !== this.key) return;
        this.key = null;
        fill(this.element, h("p.warning", {}, error.message));
      },
    );
    return this.opening;
  }

  /** Each mark is a place with a `style`. The first is brought into sight. */
  async show(marks) {
    this.#marks = marks;
    await this.opening;
    await Promise.all(marks.map((mark) => this.page(mark)?.load()));
    if (marks !== this.#marks) return;
    this.#draw();
    if (marks.length) this.#reveal(marks[0]);
    // Other pages come only now, so that they do not hold up the one that is wanted.
    await (marks.length && this.page(marks[0])?.picture?.decode().catch(() => {}));
    if (marks !== this.#marks) return;
    for (const page of this.#pages) this.inSight.observe(page.element);
  }

  page({ file, page }) {
    return this.#pages.find((each) => each.file === file && each.page === page);
  }

  /** From 1, counting on through the supplements. */
  goToPage(number) {
    const top = this.#pages[number - 1]?.element.offsetTop;
    if (top !== undefined) this.element.scrollTop = top - 2 * MARGIN;
  }

  goToFile(file) {
    this.element.scrollTop = this.element.querySelectorAll(".file")[file].offsetTop;
  }

  scroll(screens) {
    this.element.scrollBy(0, screens * 0.8 * this.element.clientHeight);
  }

  zoom(factor) {
    this.#zoom = clamp(this.#zoom * factor, 0.5, 3);
    storage.set("zoom", this.#zoom);
    this.#layOut();
  }

  /** Fetches all that is needed to show a cell next. `cell` is { rows, row, column }, if any. */
  async prepare(source, cell) {
    const found = cell && (await callAhead("places", { source, ...cell }));
    const { file, page } = found?.places[0] ?? found?.row ?? { file: 0, page: 0 };
    const described = (await callAhead("files", { source }))[file];
    if (!described?.pages[page]) return;
    await callAhead("page", { source, file, page });
    if (!described.isPdf) return;
    const width = described.pages[page].width * this.#scale(described);
    this.nextPicture = h("img", { src: pictureAddress(source, file, page, described.version, width) });
    await this.nextPicture.decode();
  }

  #build(files) {
    this.inSight.disconnect();
    this.files = files;
    if (files.some(({ fault }) => fault)) this.key = null; // It may be there the next time.
    const pages = files.map(({ isPdf, pages, version }, file) =>
      pages.map((size, page) =>
        isPdf ? new PdfPage(this.source, file, page, size, version) : new TextPage(this.source, file),
      ),
    );
    this.#pages = pages.flat();
    const sections = files.map(({ name, fault }, file) =>
      h("div.file", {},
        file > 0 && h("h2", {}, `Supplement: ${name}`),
        fault && h("p.warning", {}, fault),
        pages[file].map((page) => page.element)),
    );
    fill(this.element, sections).scrollTop = 0;
    this.#layOut();
  }

  /** At zoom 1 the printed part fills the pane, and the margins lie outside it. */
  #scale({ isPdf, pages, printed }) {
    if (!isPdf) return this.#zoom;
    const { width } = pages[0];
    const used = printed ? clamp(printed[1] - printed[0], 0.7 * width, width) : width;
    return (this.#zoom * Math.max(this.element.clientWidth - 2 * MARGIN, 200)) / used;
  }

  #layOut() {
    const { element } = this;
    if (!element.isConnected || !this.#pages.length) return;
    const share = element.scrollTop / element.scrollHeight;
    for (const page of this.#pages) {
      page.resize(this.#scale(this.files[page.file]));
      if (page.loading) page.load();
    }
    element.scrollTop = share * element.scrollHeight;
    const [file] = this.files;
    if (file.isPdf && file.printed) element.scrollLeft = file.printed[0] * this.#scale(file) - MARGIN;
    this.#draw();
  }

  #draw() {
    for (const page of this.#pages) {
      const own = [...this.#marks, this.hover].filter((mark) => mark && this.page(mark) === page);
      if (!own.length && !page.marks.firstChild) continue;
      fill(page.marks, own.map((mark) => page.rectangles(mark).map((r) => box(r, mark.style))));
    }
  }

  #reveal(mark) {
    const page = this.page(mark);
    const [first] = page?.rectangles(mark) ?? [];
    if (!first) return;
    const { element } = this;
    const x = page.element.offsetLeft + first.x - element.scrollLeft;
    const y = page.element.offsetTop + first.y - element.scrollTop;
    if (y < 60 || y > element.clientHeight - 80) element.scrollTop += y - 0.4 * element.clientHeight;
    if (x < 0 || x + first.width > element.clientWidth) {
      element.scrollLeft += x - element.clientWidth / 2;
    }
  }

  #pageOf(target) {
    return this.#pages.find((page) => page.element.contains(target));
  }

  #setHover(page, span) {
    const next = span ? { ...span, file: page.file, page: page.page, style: "hover" } : null;
    if (JSON.stringify(next) === JSON.stringify(this.hover ?? null)) return;
    this.hover = next;
    this.element.classList.toggle("picking", Boolean(next));
    this.#draw();
  }

  #listenForPicks() {
    let pressed = null;
    const pointed = (event) => {
      const page = this.onPick && this.#pageOf(event.target);
      const offset = page?.offsetAt(event) ?? null;
      return offset === null ? null : { page, offset, x: event.clientX, y: event.clientY };
    };
    const dragged = (at) => {
      if (!pressed || at?.page !== pressed.page) return null;
      if (Math.hypot(at.x - pressed.x, at.y - pressed.y) < 6) return null;
      const ends = [at.offset, pressed.offset];
      return { start: Math.min(...ends), end: Math.max(...ends) + 1 };
    };
    this.element.onmousedown = (event) => {
      if (!this.#pageOf(event.target) || !this.onPick || event.button) return;
      event.preventDefault(); // The keyboard stays with the table.
      pressed = pointed(event);
    };
    this.element.onmousemove = (event) => {
      const at = pointed(event);
      if (!event.buttons) pressed = null;
      if (pressed && at?.page !== pressed.page) return; // Between two lines, the span stays.
      if (pressed) pressed.span = dragged(at);
      this.#setHover(at?.page, pressed?.span ?? at?.page.numberAt(at.offset));
    };
    this.element.onmouseleave = () => this.#setHover(null, null);
    this.element.onmouseup = (event) => {
      if (!pressed) return;
      const { page, offset, span } = pressed;
      const number = page.numberAt(offset);
      pressed = null;
      this.#setHover(null, null);
      if (span) this.onPick?.(page.pick(span, "drag"));
      else if (event.detail === 2) this.onPick?.(page.pick(page.wordAt(offset), "word"));
      else if (number) this.onPick?.(page.pick(number, "click"));
    };
  }
}

function box({ x, y, width, height }, style) {
  const element = h(`div.mark.${style}`);
  const sides = { left: x - 2, top: y - 1, width: width + 4, height: height + 2 };
  for (const [side, length] of Object.entries(sides)) element.style[side] = `${length}px`;
  return element;
}
