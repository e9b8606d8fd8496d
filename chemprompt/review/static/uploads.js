// Adds papers that are dropped on the window, or chosen in the system's dialog.

import { upload } from "./api.js";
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

/** One that is refused does not keep out the others. */
async function add(app, files) {
  const reviewer = await app.reviewer.name();
  if (!reviewer) return;
  const refusals = [];
  for (const file of files) {
    say(`Adding ${file.name} …`);
    await upload(file, reviewer).catch((error) => refusals.push(error.message));
  }
  await app.queue.refresh();
  const added = `Added ${counted(files.length - refusals.length, "paper")} to the queue. `;
  say(added, h("span.failure", {}, refusals.join(" ")));
}
