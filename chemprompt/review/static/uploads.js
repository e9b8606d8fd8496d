// Adds papers that are dropped on the window, or chosen in the system's dialog.

import { call, upload } from "./api.js";
import { counted, h, say } from "./dom.js";

export function choosePapers(app) {
  const input = h("input", { type: "file", multiple: true, accept: ".pdf,.txt,.md" });
  input.onchange = () => add(app, [...input.files]);
  input.click();
}

export function acceptDrops(app) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  const light = (on) => document.body.classList.toggle("dropping", on);
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    light(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || light(false));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault(); // Or the browser would leave this page for the file.
    light(false);
    add(app, [...event.dataTransfer.files]);
  });
}

/** One that is refused does not keep out the others. A paper goes before its supplements. */
async function add(app, files) {
  const reviewer = await app.reviewer.name();
  if (!reviewer) return;
  const [items, refusals] = [[], []];
  for (const file of files.toSorted((a, b) => a.name.length - b.name.length)) {
    say(`Adding ${file.name} …`);
    await upload(file, reviewer).then((item) => items.push(item), (error) => refusals.push(error.message));
  }
  const papers = Map.groupBy(items, ({ paper }) => paper);
  // Only now, so that the model gets the supplements too.
  for (const [paper, [{ kind }]] of papers) if (app.topic.canDraft && kind === "new") await call("draft", { paper });
  await app.queue.refresh();
  const added = items.every(({ kind }) => kind === "new") && papers.size === items.length
    ? `Added ${counted(items.length, "paper")} to the queue. `
    : `Added ${counted(items.length, "file")} to ${[...papers.keys()].join(", ")}. `;
  say(added, h("span.failure", {}, refusals.join(" ")));
}
