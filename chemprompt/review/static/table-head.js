// The lines over a table: whose it is, where its rows come from, and whether its edits are saved.

import { button } from "./actions.js";
import { fill, h } from "./dom.js";
import { tag } from "./queue.js";

/** By the state of a table that can be rejected. */
export const REJECTIONS = { draft: "Remove the draft", new: "Skip the paper" };

export class TableHead {
  element = h("div.head");

  /** `actions` are `confirm`, `reject`, `revert`, `takeSettled` and, with a model, `draft`. */
  constructor(paper, actions) {
    Object.assign(this, { paper, actions });
  }

  show({ state, drafted_by: model, notes, settled }, { isSaved, error }, isEdited) {
    const { paper, actions } = this;
    const progress = error ? `Not saved. ${error.message}` : isSaved ? "Edits saved, not confirmed" : "Saving …";
    const shown = JSON.stringify([state, model, notes, isEdited, progress, Boolean(settled)]);
    if (shown === this.shown) return;
    this.shown = shown;
    fill(this.element,
      h("div.line", {},
        tag(state), h("h1.grow", { title: paper }, paper),
        state === "new" && actions.draft && button(actions.draft),
        REJECTIONS[state] && button(actions.reject, { text: REJECTIONS[state] }),
        button(actions.confirm, { text: "Confirm", style: ".primary", withKey: true })),
      h("div.line.note", {},
        h("span.grow", {}, [model && `Drafted by ${model}.`, ...notes].filter(Boolean).join(" ")),
        (isEdited || !isSaved) && h(error ? "span.saving.failure" : "span.saving", {}, progress),
        isEdited && button(actions.revert, { text: "Drop", style: ".link" })),
      settled && !isEdited && h("div.line.note", {},
        "A blind comparison has settled cells of this paper.", button(actions.takeSettled, { style: ".link" })));
  }
}
