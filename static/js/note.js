// Keeps the note and the ratings in step with the draft.
import { draft } from "./drafts.js";

const PARTS = { reason: "note", clarity: "clarity", fairness: "fairness" };

const form = () => document.getElementById("decision");

function checkLength() {
  const { value, dataset } = form().elements.reason;
  const excess = [...value.trim()].length - dataset.most;
  const warning = excess > 0 ? `The note is over the limit of ${Number(dataset.most).toLocaleString("en")} characters. Shorten it before you decide.` : "";
  const shown = document.getElementById("too-long");
  if (shown.textContent !== warning) shown.textContent = warning;
}

export function showNote() {
  if (!form()) return;
  for (const [name, part] of Object.entries(PARTS)) {
    const [field, value] = [form().elements[name], String(draft.parts[part] ?? "")];
    if (field.value !== value) field.value = value;
  }
  checkLength();
}

document.addEventListener("input", ({ target }) => {
  if (!target.form || target.form !== form()) return;
  draft.change(PARTS[target.name], target.value);
  checkLength();
});
document.addEventListener("draft:changed", showNote);
showNote();
