// One piece of evidence is lit at a time: in the list, in the issue and in the diff.
import { bringIntoView, lightLine } from "./diffs.js";
import { all, on, one } from "./events.js";
import { showView } from "./views.js";

const clues = () => all(".clues li");
export const litClue = () => one(".clues li[aria-current]");

// Where the issue holds these pieces of evidence.
export function spansOf(evidence) {
  const chosen = clues().filter(({ dataset }) => evidence.split(" ").includes(dataset.evidence.split(" ")[0]));
  return chosen.map(({ dataset }) => dataset.spans).join(" ").trim();
}

// Evidence in the tests lights its own line, unless its line in the fix is asked for.
function light(number, { insist = true, seek = true, inFix = false } = {}) {
  // The marks are in the row's own text.
  if (insist && one("[data-showing=suggestion]")) showView();
  const clue = clues().find((each) => each.dataset.clue === number);
  clues().forEach((each) => (each.ariaCurrent = each === clue ? "true" : null));
  all("mark[data-clue]").forEach((mark) => mark.classList.toggle("lit", mark.dataset.clue === number));
  clue.parentElement.scrollTop = clue.offsetTop - clue.offsetHeight;
  const mark = one("[data-shows]:not([hidden]) mark.lit");
  if (mark && seek) bringIntoView(mark);
  if (insist) one(".clues [role=status]").textContent = clue.innerText;
  lightLine((!inFix && clue.dataset.home) || clue.dataset.line, { insist });
}

function flagLines() {
  for (const { dataset, className } of clues().reverse()) {
    for (const id of [dataset.line, dataset.home].filter(Boolean)) {
      const line = document.getElementById(id);
      line?.classList.remove("tone-clean", "tone-suspect");
      line?.classList.add("flagged", className);
    }
  }
}

export function setUpClues() {
  flagLines();
  if (clues().length) light("1", { insist: false });
}

on("click", ".clues li", (clue, event) => {
  event.preventDefault();
  light(clue.dataset.clue, { inFix: event.target.matches("a") });
});
on("click", "mark[data-clue]", (mark, event) => {
  event.preventDefault();
  if (getSelection().isCollapsed) light(mark.dataset.clue, { seek: false });
});
on("click", "[data-step]", ({ dataset }) => {
  const next = (clues().indexOf(litClue()) + Number(dataset.step)) % clues().length;
  light(clues().at(next).dataset.clue);
});
document.addEventListener("pane:loaded", flagLines);
