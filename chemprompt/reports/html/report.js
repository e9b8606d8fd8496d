"use strict";

function filter(section) {
  const [text, show, column, error] = ["text", "show", "column", "error"].map(
    (name) => section.querySelector(`.filters [name=${name}]`).value,
  );
  const words = text.trim().toLowerCase();
  const filtering = Boolean(words || show || column || error);
  let cells = 0;
  let papers = 0;
  for (const paper of section.querySelectorAll(".paper")) {
    const named = paper.dataset.id.toLowerCase().includes(words);
    const before = cells;
    for (const experiment of paper.querySelectorAll("tbody")) {
      const rows = [...experiment.querySelectorAll("tr[data-column]")];
      for (const row of rows) {
        const own = row.dataset;
        row.hidden = !(
          (named || row.textContent.toLowerCase().includes(words)) &&
          (!show || (show === "wrong" ? own.error : own.change === show)) &&
          (!column || own.column === column) &&
          (!error || own.error === error)
        );
        cells += !row.hidden;
      }
      experiment.hidden = rows.every((row) => row.hidden);
    }
    paper.hidden = filtering && cells === before;
    paper.open = filtering || papers === 0;
    papers += !paper.hidden;
  }
  const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
  section.querySelector("output").textContent =
    `${counted(cells, "cell")} in ${counted(papers, "paper")}`;
}

function togglePassage(button) {
  const shown = button.parentElement.querySelector("blockquote");
  const passages = button.closest(".paper").querySelector("template").content.children;
  if (shown) shown.remove();
  else button.parentElement.append(passages[button.dataset.passage].cloneNode(true));
  button.setAttribute("aria-expanded", String(!shown));
}

for (const section of document.querySelectorAll(".papers")) {
  section.addEventListener("input", () => filter(section));
  section.addEventListener("click", ({ target }) => {
    if (target.dataset.passage) togglePassage(target);
  });
  filter(section);
}

const choice = document.getElementById("run");
function showRun() {
  document.querySelectorAll(".run").forEach((run, place) => {
    run.hidden = place !== choice.selectedIndex;
  });
}
if (choice) {
  choice.addEventListener("change", showRun);
  showRun();
}
