// The list of papers. Its cells come compressed, and a table is built when its paper is opened.
// Text enters the page through `element` alone, and so stays text.

const SIDES = { gold: "Gold", baseline: "Baseline", winner: "Winner" };
const DOUBTS = { absent: "not found in the paper", slip: "the paper has this number in another unit" };
const ORDERS = {
  loss: (paper) => paper.winner - paper.baseline,
  gain: (paper) => paper.baseline - paper.winner,
  worst: (paper) => paper.winner,
  name: () => 0,
};
const MOST_LINES_OPEN = 400;
// Without a filter, a longer first paper would push the list of papers out of sight.
const MOST_LINES_UNASKED = 40;

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter(Boolean));
  return made;
}

const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

async function unpack(base64) {
  const bytes = new Blob([fromBase64(base64)]).stream();
  return new Response(bytes.pipeThrough(new DecompressionStream("gzip"))).json();
}

// What is stuck to the top of the window tells the next such thing where to stop.
const heights = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    target.parentElement?.style.setProperty(`--${target.className}`, `${target.offsetHeight}px`);
  }
});

function valueCell(side, value = { text: "" }) {
  const label = value.error || (value.outcome !== "match" && value.outcome);
  return element(
    "td",
    { class: value.outcome ?? "", "data-side": SIDES[side] },
    element("span", { class: "value" }, value.text),
    value.unit && element("span", { class: "unit" }, ` ${value.unit}`),
    value.doubt && element("span", { class: `doubt ${value.doubt}` }, ` ${DOUBTS[value.doubt]}`),
    "passage" in value &&
      element("button", { "data-passage": value.passage, "aria-expanded": false, tabindex: -1 }, "passage"),
    value.reason && element("small", {}, label && element("b", {}, `${label}: `), value.reason),
  );
}

function cellTable(experiments) {
  const headings = ["Column", ...Object.values(SIDES)].map((name) => element("th", {}, name));
  const bodies = experiments.map(({ label, lines }) =>
    element(
      "tbody",
      {},
      element("tr", {}, element("th", { colspan: 4 }, label)),
      ...lines.map((line) =>
        element(
          "tr",
          { "data-column": line.column },
          element("td", {}, line.column),
          ...Object.keys(SIDES).map((side) => valueCell(side, line[side])),
        ),
      ),
    ),
  );
  const table = element("table", { class: "cells" }, element("thead", {}, element("tr", {}, ...headings)), ...bodies);
  table.querySelector("button")?.setAttribute("tabindex", 0);
  return table;
}

// A table is one stop for the Tab key. The arrow keys go from passage to passage within it.
function moveFocus(event) {
  const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
  if (!step || !event.target.dataset.passage) return;
  const buttons = [...event.currentTarget.querySelectorAll("button")];
  const next = buttons[buttons.indexOf(event.target) + step];
  if (!next) return;
  event.preventDefault();
  for (const button of buttons) button.tabIndex = button === next ? 0 : -1;
  next.focus();
}

function togglePassage(button, [page, text]) {
  const shown = button.parentElement.querySelector("blockquote");
  if (shown) shown.remove();
  else button.parentElement.append(element("blockquote", {}, element("b", {}, `Page ${page}. `), text));
  button.setAttribute("aria-expanded", !shown);
}

function paperEntry(paper, experiments, measure, open) {
  const change = paper.winner - paper.baseline;
  const f1 = (side) => element("span", { class: "f1" }, `${SIDES[side]}'s ${measure} `, element("b", {}, paper[side].toFixed(2)));
  const summary = element(
    "summary",
    { class: "title" },
    element("span", { class: "name" }, paper.name, change <= -0.005 && element("span", { class: "tag fell" }, "worse")),
    f1("baseline"),
    f1("winner"),
  );
  const entry = element("details", { class: "paper" }, summary);
  function fill() {
    if (!entry.open || entry.children.length > 1) return;
    entry.append(...paper.notes.map((note) => element("p", { class: "note" }, note)), cellTable(experiments));
    heights.observe(summary);
  }
  entry.addEventListener("toggle", fill);
  entry.addEventListener("keydown", moveFocus);
  entry.addEventListener("click", ({ target }) => {
    if (target.dataset.passage) togglePassage(target, paper.passages[target.dataset.passage]);
  });
  entry.open = open;
  fill();
  return entry;
}

const isNamed = (paper, text) => [paper.id, paper.doi].includes(text.trim());

// A wrong value in the place of an empty cell lowers F1 too.
const isBroken = ({ baseline, winner }) =>
  winner?.error && (!baseline?.error || (baseline.outcome === "missing" && winner.outcome === "mismatch"));

function lineFilter(paper, { text, show, column, error }) {
  const has = (own) => own?.toLowerCase().includes(text.trim().toLowerCase());
  const named = has(paper.name) || has(paper.doi);
  return (line) => {
    const [before, after] = [line.baseline?.error, line.winner?.error];
    const shown = { wrong: after, mended: before && !after, broken: isBroken(line) };
    return (
      (named || Object.keys(SIDES).some((side) => has(line[side]?.text))) &&
      (!show || shown[show]) &&
      (!column || line.column === column) &&
      (!error || after === error)
    );
  };
}

const unpacked = new Map();
const listed = new Map();

async function listPapers(section) {
  const form = section.querySelector(".filters");
  if (!unpacked.has(section)) unpacked.set(section, unpack(section.dataset.papers));
  const papers = await unpacked.get(section);
  heights.observe(form);
  const choices = Object.fromEntries(new FormData(form));
  // Another control of the page must not close what the reader has opened.
  if (listed.get(section) === JSON.stringify(choices)) return;
  listed.set(section, JSON.stringify(choices));
  // A paper's whole name means that paper, and not also those whose names begin with it.
  const named = papers.filter((paper) => choices.text.trim() && isNamed(paper, choices.text));
  const filtering = ["text", "show", "column", "error"].some((name) => choices[name].trim());
  const rank = ORDERS[choices.order];
  const [entries, dois] = [[], new Set()];
  let cells = 0;
  for (const paper of [...(named.length ? named : papers)].sort((a, b) => rank(a) - rank(b))) {
    const experiments = paper.experiments
      .map(({ label, lines }) => ({ label, lines: lines.filter(lineFilter(paper, choices)) }))
      .filter(({ lines }) => lines.length);
    if (filtering && !experiments.length) continue;
    const size = experiments.reduce((sum, { lines }) => sum + lines.length, 0);
    const open = filtering ? cells < MOST_LINES_OPEN : !entries.length && size <= MOST_LINES_UNASKED;
    entries.push(paperEntry(paper, experiments, section.dataset.measure, open));
    cells += size;
    dois.add(paper.doi);
  }
  section.querySelector(".list").replaceChildren(...entries);
  const tables = entries.length > dois.size ? `${counted(entries.length, "table")} of ` : "";
  form.querySelector("output").textContent = `${counted(cells, "cell")} in ${tables}${counted(dois.size, "paper")}`;
}
