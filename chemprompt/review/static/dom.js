// Builds elements. A string only ever becomes a text node, so nothing from a paper is markup.

/** `h("td.number", { title }, "5")`. A property with a dash, and `role`, are attributes. */
export function h(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(properties)) {
    if (key.includes("-") || key === "role") element.setAttribute(key, value);
    else if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else element[key] = value;
  }
  return fill(element, ...children);
}

/** Replaces the children. Lists are flattened, and what is false or empty is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
/** "10^-4" as it is printed, which is read the same. */
export const raised = (text) =>
  text.replace(/\^(-?\d+)(?!\.?\d)/g, (_, power) => power.replace(/./g, (c) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[c] ?? "⁻"));
/** A doubt's message, which may start with a column's name, whose case matters. */
export const sentence = (text) => `${text.replace(/^(it|two) /, (word) => word[0].toUpperCase() + word.slice(1))}.`;
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

/** Shows a line at the foot of the window. */
export function say(...parts) {
  fill(document.getElementById("status"), h("span", {}, ...parts));
}

export function complain(error) {
  fill(document.getElementById("status"), h("span.failure", {}, error.message));
}

/** A modal dialog, which is removed when it closes. */
export function showDialog(...children) {
  const dialog = h("dialog", { onclose: () => dialog.remove() }, ...children);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** The browser's storage, which may be switched off or full. */
export const storage = {
  get(key) {
    try {
      return JSON.parse(localStorage.getItem(key));
    } catch {
      return null;
    }
  },
  /** Null removes the entry. Returns whether it worked. */
  set(key, value) {
    try {
      if (value === null) localStorage.removeItem(key);
      else localStorage.setItem(key, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  },
  keys(prefix) {
    try {
      return Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    } catch {
      return [];
    }
  },
};
