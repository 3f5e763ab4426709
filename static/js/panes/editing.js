// Redacting, editing the issue and restoring a revision. What is typed is kept until it is saved or discarded.
import { draft } from "../drafts.js";
import * as requests from "../requests.js";
import { litClue, spansOf } from "./clues.js";
import { bringIntoView } from "./diffs.js";
import { all, on, one } from "./events.js";
import { mayReopen } from "./reopening.js";
import { selectedSpan } from "./selection.js";
import { showView } from "./views.js";

const editor = () => one(".issue-editor");
const issue = () => one("[data-issue]").dataset;
const shownView = () => one("[data-shows]:not([hidden])");
const isDeciding = () => Boolean(one("main").ariaBusy);
let changesUnderWay = 0;
// The change that the page is being fetched again for.
let saved = null;
// The revisions that the changes just made replaced, oldest first, and the row and revision that they led to.
let replaced = [];
let reached = null;
const REDACTED = "[redacted]";
const EDIT_FIRST = "Save or discard your edit of the issue first.";

export function refuse(sentence) {
  const notice = one("[data-refusal]");
  notice.hidden = !sentence;
  notice.textContent = sentence;
}

export const isChanging = () => changesUnderWay > 0;

// Resolves to what `step` does, or to a refusal. Meanwhile the row cannot be decided.
async function changing(step) {
  if (isDeciding()) return { error: "Your decision is on its way, so the change was not made." };
  changesUnderWay++;
  const answer = await step().catch((error) => ({ error: requests.explain(error) }));
  changesUnderWay--;
  return answer;
}

// Asks for a change to the row. Resolves to the server's answer, which has an `error` if nothing was changed.
export function post(fields, address = editor().action) {
  const change = { revision: issue().revision, ...fields };
  const ask = async (more) => (await requests.post(address, { ...change, ...more })).json();
  return changing(async () => {
    if (draft.parts.edit && !("text" in fields)) return { error: EDIT_FIRST };
    const answer = await ask();
    if (!answer.reopens) return answer;
    return (await mayReopen(answer.error)) ? ask({ reopen: "on" }) : { error: "Nothing was changed, so the decision stands." };
  });
}

// The server takes a saved text out of the draft, so the draft must have it first.
const postEdit = (fields) => changing(async () => ((await draft.save()) ? { error: "Your draft was changed in another tab. Read it, then save again." } : post(fields)));

// Has the page fetched again, with the way back to the revision `before`.
export function showChange({ before = issue().revision, restored, spans } = {}) {
  getSelection().removeAllRanges();
  saved = { row: issue().issue, scrollTop: shownView().scrollTop, spans };
  if (restored && restored === replaced.at(-1)) replaced.pop();
  else replaced.push(before);
  document.dispatchEvent(new Event("row:changed"));
}

export async function send(fields, spans = fields.spans) {
  if (isChanging()) return;
  const [row, typed] = [issue().issue, "text" in fields];
  const { error, latest } = await (typed ? postEdit : post)(fields);
  if (row !== issue().issue) return;
  const form = editor();
  if (!error) {
    showChange({ restored: fields.restore, spans });
  } else if (latest && typed) {
    const shown = one("[data-latest]", form);
    shown.hidden = false;
    one("pre", shown).textContent = latest.text;
    form.elements.revision.value = latest.revision;
    keepEdit();
    refuse(`${error} Your text is still here. Compare it with the new one, and save again to replace that.`);
  } else {
    refuse(latest ? `${error} Reload to read the new text.` : error);
  }
}

function typedFields() {
  const { text, revision, leaked } = editor().elements;
  return { text: text.value, revision: Number(revision.value), leaked: Boolean(leaked?.checked) };
}

// While there is a change to take back, it is later than any decision, so it gets the undo key.
function offerUndo(button) {
  if (!replaced.length) return;
  Object.assign(button.dataset, { restore: replaced.at(-1), key: "u" });
  button.hidden = false;
}

// Only the first span's offset is the same in the new text.
function showRedaction(spans) {
  const start = Math.min(...spans.match(/\d+/g));
  const pieces = all("[data-at]", shownView()).filter((each) => each.textContent.includes(REDACTED));
  const piece = pieces.findLast(({ dataset }) => dataset.at <= start) ?? pieces[0];
  if (!piece) return;
  const before = [...piece.textContent].slice(0, Math.max(start - piece.dataset.at, 0)).join("");
  const at = piece.textContent.indexOf(REDACTED, before.length);
  if (at < 0) return;
  const range = new Range();
  range.setStart(piece.firstChild, at);
  range.setEnd(piece.firstChild, at + REDACTED.length);
  CSS.highlights?.set("redaction", new Highlight(range));
  bringIntoView(piece);
}

// The way back outlasts any redrawing of the same revision.
function confirmSaved() {
  const [notice, shown] = [one("[data-saved]"), `${issue().issue} ${issue().revision}`];
  const change = saved?.row === issue().issue ? saved : null;
  saved = null;
  if (change) reached = shown;
  if (!notice || reached !== shown) {
    [replaced, reached] = [[], null];
    return;
  }
  notice.hidden = false;
  offerUndo(one("[data-restore]", notice));
  if (!change) return;
  notice.focus();
  shownView().scrollTop = change.scrollTop;
  if (change.spans) showRedaction(change.spans);
}

function setEdit(edit) {
  draft.change("edit", edit);
  one("[data-unsaved]").hidden = !edit;
}

function keepEdit() {
  const { text, revision } = editor().elements;
  const untouched = text.value === text.defaultValue && revision.value === issue().revision;
  setEdit(untouched ? null : typedFields());
}

function showEdit() {
  if (!editor()) return;
  const [{ edit }, { text, revision, leaked }, notice] = [draft.parts, editor().elements, one("[data-unsaved]")];
  const arrived = edit && notice.hidden;
  const wanted = edit?.text ?? text.defaultValue;
  if (text.value !== wanted) text.value = wanted;
  revision.value = edit?.revision ?? issue().revision;
  if (edit && leaked) leaked.checked = edit.leaked;
  notice.hidden = !edit;
  if (arrived) showView("editor");
}

// Opens the editor on another text than the row's.
export function editFrom(text, leaked) {
  if (draft.parts.edit) return refuse(EDIT_FIRST);
  const { elements } = editor();
  elements.text.value = text;
  if (elements.leaked) elements.leaked.checked = leaked;
  keepEdit();
  showView("editor");
  elements.text.setSelectionRange(0, 0);
  elements.text.focus();
}

export function setUpEditor() {
  confirmSaved();
  showEdit();
}

document.addEventListener("draft:changed", showEdit);
on("input", ".issue-editor", keepEdit);
on("submit", ".issue-editor", (form, event) => {
  event.preventDefault();
  // Far past the limit, the server would not read the request to say why.
  if (form.elements.text.textLength > 2 * form.dataset.most) return refuse(form.dataset.tooLong);
  send(typedFields());
});
on("keydown", ".issue-editor", (form, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  if (event.key !== "Escape") return;
  showView();
  one("[data-view=editor]").focus();
});
on("click", "[data-discard]", () => {
  const stale = editor().elements.revision.value !== issue().revision;
  editor().reset();
  setEdit(null);
  showEdit();
  refuse("");
  one("#refusal").replaceChildren();
  showView();
  one("[data-view=editor]").focus();
  if (stale) document.dispatchEvent(new Event("row:changed"));
});
on("click", "[data-restore]", ({ dataset }) => send({ restore: dataset.restore }));
on("click", "[data-draft-issue]", () => send({ from_tests: "on" }));
// Pressing the button must not drop the selection.
on("mousedown", "[data-redact]", (_, event) => event.preventDefault());
on("click", "[data-redact]", ({ dataset }) => {
  if (issue().showing === "editor") return refuse(EDIT_FIRST);
  const evidence = dataset.redact || (getSelection().isCollapsed && litClue()?.dataset.evidence);
  if (evidence) send({ evidence }, spansOf(evidence));
  else if (selectedSpan()) send({ spans: selectedSpan() });
  else refuse("Select the words to redact in the issue first. The title is in the raw view.");
});
