// The frame around the screens: the address, the way through the queue, decisions and their undo.

import { button, dispatch, showKeys } from "./actions.js";
import { call } from "./api.js";
import { BlindScreen } from "./blind-screen.js";
import { clamp, complain, fill, h, say, storage } from "./dom.js";
import { ItemScreen } from "./item-screen.js";
import { PaperPane } from "./paper-pane.js";
import { Queue, routeOf } from "./queue.js";
import { QueueScreen } from "./queue-screen.js";
import { Reviewer } from "./reviewer.js";
import { saveLeftovers } from "./saver.js";
import { TableScreen } from "./table-screen.js";

// A screen has `load`, `start`, `element` and `actions`. The rest is optional.
const SCREENS = { paper: TableScreen, item: ItemScreen, blind: BlindScreen };
const REFRESH = 2000;
const BEFORE_PREPARING = 250;

export class App {
  paper = new PaperPane();
  queue = new Queue();
  screen = null;
  isDeciding = false;
  #undoings = [];

  constructor(topic) {
    this.topic = topic;
    this.reviewer = new Reviewer(topic.reviewer);
    const action = (label, keys, run) => ({ label, keys, run });
    const home = action("The queue", ["Alt+Q"], () => this.go());
    const previous = action("Previous item", ["Alt+K"], () => this.#step(-1));
    const next = action("Next item, without deciding", ["Alt+J"], () => this.#step(1));
    const help = action("Keys", ["F1"], () => this.#showKeys());
    this.undo = action("Take back the last decision", ["Alt+Z"], () => this.#takeBack());
    this.actions = [home, next, previous, this.undo, help];
    this.position = h("span.position");
    fill(document.getElementById("header"),
      button(home, { text: "Queue", withKey: true }),
      button(previous, { text: "‹" }), button(next, { text: "›" }), this.position,
      h("b.grow", {}, topic.name.replaceAll("_", " ")),
      this.reviewer.element, button(help));
    this.main = fill(document.getElementById("screen"), this.paper.element, this.#divider(), h("section"));
    this.paper.onLeave = () => (this.screen?.focus ? this.screen.focus() : document.activeElement.blur());
    this.queue.onChange = () => (this.#showPosition(), this.screen?.queueChanged?.());
  }

  async start() {
    addEventListener("keydown", (event) => {
      // After a click beside the table, typing still goes into it.
      const isStray = !event.target.closest("input, button, dialog, [role=listbox]");
      if (isStray && !["Tab", "Shift", "Escape"].includes(event.key)) this.screen?.focus?.();
      const own = this.isDeciding ? [] : (this.screen?.actions ?? []);
      dispatch(event, [...own, ...(this.paper.element.hidden ? [] : this.paper.actions), ...this.actions]);
    });
    addEventListener("hashchange", () => this.#open());
    addEventListener("beforeunload", (event) => this.screen?.settle?.() === false && event.preventDefault());
    await saveLeftovers(this.topic);
    await this.queue.refresh();
    this.#keepFresh();
    await this.#open();
  }

  get route() {
    return [...new URLSearchParams(location.hash.slice(1))][0] ?? [];
  }

  go(name, id) {
    const hash = name ? `#${new URLSearchParams({ [name]: id })}` : "";
    if (hash !== location.hash) history.pushState(null, "", hash || location.pathname);
    return this.#open();
  }

  showPaper(isShown) {
    this.paper.element.hidden = !isShown;
  }

  /** Runs `work` with the reviewer's name. Meanwhile no key makes a second decision. */
  async asReviewer(work) {
    if (this.isDeciding) return null;
    this.isDeciding = true;
    try {
      const reviewer = await this.reviewer.name();
      return reviewer && (await work(reviewer));
    } catch (error) {
      return complain(error);
    } finally {
      this.isDeciding = false;
    }
  }

  /** If `work` returns the server's decision, the next item is shown. */
  decide(work) {
    const { route, queue } = this;
    return this.asReviewer(async (reviewer) => {
      const decision = await work(reviewer);
      if (!decision) return;
      const later = queue.items.slice(queue.indexOf(route) + 1).map(routeOf);
      await queue.refresh();
      const next = [...later, ...queue.items.map(routeOf)].find((each) => queue.indexOf(each) >= 0);
      const undo = () =>
        this.asReviewer(async (reviewer) => {
          await call("undo", { change: decision.change, reviewer });
          await queue.refresh();
          await this.go(...(route[0] === "paper" || queue.indexOf(route) >= 0 ? route : []));
          return true;
        });
      this.done(decision.message, decision.change === null ? null : undo);
      await this.go(...(next ?? []));
    });
  }

  /** Tells of a decision. `undo` takes it back, and returns whether it could. */
  done(message, undo) {
    if (undo) this.#undoings.push(undo);
    say(message, " ", undo && button(this.undo, { text: "Undo", style: ".link", withKey: true }));
  }

  async #takeBack() {
    const undo = this.#undoings.at(-1);
    if (!undo) return say("This tab has no decision to take back. `chemprompt gold undo` lists older ones.");
    if (!(await undo())) return;
    this.#undoings.pop();
    say("The decision is taken back.");
  }

  async #open() {
    const [[name, id], turn, old] = [this.route, (this.turn = {}), this.screen];
    const Screen = Object.hasOwn(SCREENS, name) ? SCREENS[name] : QueueScreen;
    this.screen = this.paper.viewer.onPick = null;
    delete this.main.dataset.shown;
    this.main.lastChild.inert = true;
    this.showPaper(Screen.hasPaper ?? true);
    let screen;
    try {
      await old?.close?.();
      const loaded = await Screen.load(this, id);
      if (turn !== this.turn) return;
      screen = new Screen(this, id, loaded);
    } catch (error) {
      if (turn !== this.turn) return;
      this.showPaper(false);
      screen = { element: h("section.queue", {}, h("p.warning", {}, error.message)), actions: [] };
    }
    this.screen = screen;
    this.main.lastChild.replaceWith(screen.element);
    screen.start?.();
    this.#showPosition();
    Promise.resolve(screen.shown).then(() => {
      if (turn !== this.turn) return;
      this.main.dataset.shown = id ?? "queue";
      setTimeout(() => turn === this.turn && this.#prepareNext(), BEFORE_PREPARING);
    });
  }

  /** While this item is read, the next one's page is made. A failure shows when it is opened. */
  #prepareNext() {
    const next = this.queue.items[this.queue.indexOf(this.route) + 1];
    const [name, id] = next ? routeOf(next) : [];
    SCREENS[name]?.prepare(this, id).catch(() => {});
  }

  #step(by) {
    const item = this.queue.items[this.queue.indexOf(this.route) + by];
    this.go(...(item ? routeOf(item) : []));
  }

  #showPosition() {
    const { items, jobs, scanned } = this.queue;
    const at = this.queue.indexOf(this.route);
    fill(this.position, at < 0 ? `${items.length} open` : `${at + 1} of ${items.length}`);
    const job = ({ label, error }) => {
      if (error) return h("span.failure", { title: error }, `${label} failed. ${error}`);
      return h("span", {}, label === "Checking the gold" ? `${label}: ${scanned.join(" of ")}` : `${label} …`);
    };
    fill(document.getElementById("jobs"), jobs.map(job));
  }

  /** Picks up what other tabs and commands have done, and saves what could not be saved. */
  async #keepFresh() {
    setTimeout(async () => {
      if (!document.hidden || this.screen?.saver?.error) await this.#refresh();
      this.#keepFresh();
    }, REFRESH);
    onfocus = () => this.#refresh();
  }

  async #refresh() {
    try {
      await saveLeftovers(this.topic, { olderThan: REFRESH });
      await this.screen?.refresh?.();
      await this.queue.refresh();
    } catch (error) {
      if (!error.isOffline) complain(error);
    }
  }

  #showKeys() {
    const own = this.screen?.actions ?? [];
    showKeys({ "This screen": own, "The paper": this.paper.actions, Everywhere: this.actions });
  }

  #divider() {
    const share = (value) => document.body.style.setProperty("--paper-share", `${100 * value}%`);
    share(storage.get("share") ?? 0.47);
    return h("div.divider", {
      onpointerdown: (event) => (event.preventDefault(), event.target.setPointerCapture(event.pointerId)),
      onpointermove: (event) => {
        if (!event.target.hasPointerCapture(event.pointerId)) return;
        const value = clamp(event.clientX / innerWidth, 0.2, 0.75);
        storage.set("share", value);
        share(value);
      },
    });
  }
}
