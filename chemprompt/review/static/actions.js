// An action is { label, keys, run, when? }. The keyboard, the buttons and the help all use these.

import { h, showDialog } from "./dom.js";

const IS_MAC = navigator.platform.startsWith("Mac");

/** Such as "Ctrl+Shift+Z" or "?". On a Mac, Cmd counts as Ctrl. */
export function keyName(event) {
  if (event.getModifierState("AltGraph")) return event.key;
  const control = event.ctrlKey || event.metaKey;
  let key = event.key === " " ? "Space" : (event.key ?? "");
  // Option on a Mac, and other alphabets, give another character than the key's letter.
  const letter = /^(?:Key|Digit)(.)$/.exec(event.code)?.[1];
  if (letter && (control || event.altKey) && !/^[a-z]$/i.test(key)) key = letter;
  const shift = event.shiftKey && (key.length > 1 || /[a-z]/i.test(key));
  const name = key.length === 1 ? key.toUpperCase() : key;
  return [control && "Ctrl", event.altKey && "Alt", shift && "Shift", name].filter(Boolean).join("+");
}

/** Runs the first action that the key is for. In a text field, a character is for typing. */
export function dispatch(event, actions) {
  if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
  const key = keyName(event);
  const field = event.target.closest("input");
  if (field && /^(Shift\+)?(.|Space)$/.test(key)) return;
  const isTyping = field && !field.classList.contains("resting");
  if (isTyping && !/^(Shift\+)?F\d$|^Ctrl\+(Enter|F)$|^Escape$/.test(key)) return;
  if (event.target.closest("button, a") && /^(Enter|Space)$/.test(key)) return;
  const action = actions.find((each) => each.keys.includes(key) && (each.when?.() ?? true));
  if (!action) return;
  event.preventDefault();
  // A key that is held down must not decide what nobody has seen.
  if (!event.repeat || action.repeats) action.run();
}

const shownKey = (key) => {
  const short = key.replace("Escape", "Esc").replace(/Arrow(Left|Right|Up|Down)/, "$1");
  return IS_MAC ? short.replace("Ctrl", "⌘").replace("Alt", "⌥") : short;
};

export const keyCap = (key) => h("kbd", {}, shownKey(key));

/** A click on it leaves the keyboard where it was. */
export function button(action, { text, style = "", withKey = !text } = {}) {
  const [key] = action.keys ?? [];
  const title = key ? `${action.label} (${shownKey(key)})` : action.label;
  const properties = {
    title,
    onmousedown: (event) => event.preventDefault(),
    onclick: () => action.run(),
  };
  return h(`button${style}`, properties, text ?? action.label, withKey && key && keyCap(key));
}

export function showKeys(groups) {
  const line = ({ keys, label }) => [h("dt", {}, keys.slice(0, 2).map(keyCap)), h("dd", {}, label)];
  const sections = Object.entries(groups).map(([title, actions]) =>
    h("section", {}, h("h2", {}, title), h("dl", {}, actions.filter((a) => a.label).map(line))),
  );
  const dialog = showDialog(h("div.keys", {}, sections));
  dialog.onclick = () => dialog.close();
}
