// The name under which decisions go into the journal. It is asked for at the first of them.

import { fill, h, showDialog, storage } from "./dom.js";

export class Reviewer {
  element = h("button.link", { title: "Change the reviewer's name", onclick: () => this.#ask() });

  constructor(given) {
    this.#set(given ?? storage.get("reviewer"));
  }

  /** Null if the reviewer gives none. */
  async name() {
    if (!this.known) await this.#ask();
    return this.known;
  }

  #set(name) {
    this.known = name;
    fill(this.element, name ? `Reviewer: ${name}` : "Give your name");
  }

  #ask() {
    const input = h("input", { required: true, pattern: ".*\\S.*", maxLength: 100, value: this.known ?? "" });
    const onsubmit = (event) => {
      event.preventDefault();
      this.#set(input.value.trim());
      storage.set("reviewer", this.known);
      dialog.close();
    };
    const dialog = showDialog(
      h("form", { onsubmit },
        h("h2", {}, "Who is reviewing?"),
        h("p.note", {}, "The journal keeps your name with each decision."),
        h("label.line", {}, "Name", input, h("button.primary", {}, "Go on"))),
    );
    return new Promise((resolve) => dialog.addEventListener("close", resolve));
  }
}
