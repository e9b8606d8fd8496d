// Keeps a sheet's edits: in the browser at once, and then on the server, which merges all tabs'.

import { call } from "./api.js";
import { complain, storage } from "./dom.js";
import { sameRows } from "./sheet.js";

const prefix = (topic) => `unsaved:${topic.key}:`;

/** Hands the server what a tab could not save before it was closed or lost its server. */
export async function saveLeftovers(topic, { olderThan = 0 } = {}) {
  for (const key of storage.keys(prefix(topic))) {
    const left = storage.get(key);
    if (!left || Saver.live.has(key) || Date.now() - left.time < olderThan) continue;
    try {
      await call("save", left.edit);
      if (storage.get(key)?.time === left.time) storage.set(key, null);
    } catch (error) {
      if (!error.isOffline && !olderThan) complain(error);
    }
  }
}

export class Saver {
  static live = new Set();
  /** Called when the state changes, with the table if the sheet has taken other rows. */
  onState = () => {};
  /** While this holds, the rows must not move. */
  isBusy = () => false;
  error = null;
  #sent = null;
  #saving = null;

  constructor(topic, paper, sheet) {
    Object.assign(this, { paper, sheet, base: sheet.rows });
    this.key = `${prefix(topic)}${crypto.randomUUID()}`;
    Saver.live.add(this.key);
  }

  get isSaved() {
    return !this.#sent && sameRows(this.base, this.sheet.rows);
  }

  /** Resolves once the server has all edits, or has failed. */
  save() {
    this.#remember();
    this.#saving ??= this.#saveAll().finally(() => {
      this.#saving = null;
      this.onState();
    });
    this.onState();
    return this.#saving;
  }

  /** Tries again if edits are unsaved, and else takes what has changed elsewhere. */
  async refresh() {
    if (!this.isSaved) return this.save();
    const before = this.sheet.rows;
    const table = await call("table", { paper: this.paper });
    if (this.isSaved) this.#take(table, before);
  }

  /** What is still unsaved afterwards is left for `saveLeftovers`. */
  async close() {
    this.onState = () => {};
    await this.#saving;
    Saver.live.delete(this.key);
  }

  async #saveAll() {
    while (!this.isSaved) {
      const edit = this.#edit();
      this.#sent = edit.rows;
      try {
        const table = await call("save", edit);
        [this.base, this.#sent, this.error] = [edit.rows, null, null];
        this.#take(table, edit.rows);
      } catch (error) {
        this.error = error;
        // A refusal stored nothing. Without an answer, either of two saves may have arrived.
        this.#sent = error.isOffline ? (edit.sent ?? edit.rows) : edit.sent;
        return;
      } finally {
        this.#remember();
      }
    }
    this.error = null;
  }

  #take(table, before) {
    if (this.sheet.rows !== before || this.isBusy()) return;
    const hasChanged = !sameRows(table.rows, before);
    if (hasChanged) this.sheet.adopt((this.base = table.rows));
    this.onState(table, hasChanged);
  }

  #edit() {
    return { paper: this.paper, base: this.base, rows: this.sheet.rows, sent: this.#sent };
  }

  #remember() {
    this.isKept = storage.set(this.key, this.isSaved ? null : { edit: this.#edit(), time: Date.now() });
  }
}
