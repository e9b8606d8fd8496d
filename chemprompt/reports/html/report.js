// The report's controls. What the page shows always follows from their values.

const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const runChoice = document.getElementById("run");
const runs = [...document.querySelectorAll(".run")];

function sortColumns(choice) {
  const body = choice.closest("section").querySelector("tbody");
  const rank = (row) => Number(row.dataset[choice.value]);
  body.append(...[...body.rows].sort((a, b) => rank(a) - rank(b)));
}

function refresh() {
  const chosen = runs[runChoice?.selectedIndex ?? 0];
  for (const run of runs) run.hidden = run !== chosen;
  chosen?.querySelectorAll(".columns select").forEach(sortColumns);
  chosen?.querySelectorAll(".papers").forEach(listPapers);
}

function showCells(run, choices) {
  const form = run.querySelector(".filters");
  form.reset();
  for (const [name, value] of Object.entries(choices)) form.elements[name].value = value;
  refresh();
  form.closest("section").scrollIntoView();
  form.elements.text.focus({ preventScroll: true });
}

async function copyWinner(button) {
  const section = button.closest("section");
  const bytes = fromBase64(section.querySelector("a[download]").href.split(",")[1]);
  try {
    await navigator.clipboard.writeText(new TextDecoder().decode(bytes));
    section.querySelector("output").textContent = "Copied.";
  } catch {
    section.querySelector("output").textContent = "The browser refused. Download it instead.";
  }
}

function unfold(button) {
  const fold = button.closest("tbody");
  fold.nextElementSibling.hidden = false;
  fold.remove();
}

document.addEventListener("input", refresh);
document.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("click", (event) => {
  const { target } = event;
  const linked = runs.findIndex((run) => run.dataset.path === target.getAttribute("href"));
  if (linked >= 0) {
    event.preventDefault();
    runChoice.selectedIndex = linked;
    refresh();
    runChoice.scrollIntoView();
    runChoice.focus();
  } else if (target.dataset.cells) showCells(target.closest(".run"), JSON.parse(target.dataset.cells));
  else if (target.matches(".copy")) copyWinner(target);
  else if (target.matches(".fold button")) unfold(target);
});
// After Back, a browser restores the controls by the time of this event, and sends no `input`.
addEventListener("pageshow", () => setTimeout(refresh));
