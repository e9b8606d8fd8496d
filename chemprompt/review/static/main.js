// Starts the review screen.

import { call } from "./api.js";
import { App } from "./app.js";
import { complain } from "./dom.js";
import { acceptDrops } from "./uploads.js";

addEventListener("unhandledrejection", (event) => {
  // A refusal is no fault of the page, and a server that is gone has a banner of its own.
  if ("status" in event.reason) event.preventDefault();
  if (!event.reason.isOffline) complain(event.reason);
});

const app = new App(await call("topic"));
document.title = `${app.topic.name} · chemprompt review`;
acceptDrops(app);
await app.start();
