// Finding, previewing, adding and dropping code in the context. The pane keeps its place through a change.
import { post, showChange } from "./editing.js";
import { all, on, one } from "./events.js";
import { fetchPart } from "./loading.js";

const TYPING_MS = 60;
const WAITING_MS = 500;
const NOT_LOADED = "This could not be loaded: the server is away, or you are logged out.";
const pane = () => one("#context");
const shownRow = () => one("[data-issue]")?.dataset.issue;
const searchField = () => one("[data-code-search]");
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
// Each box's latest request, so that a slow reply never replaces a newer one.
const latest = new WeakMap();
let sending = false;
// What the pane showed, and where, when the page was last asked for again.
let kept = null;

// Two folds or buttons are the same place if their lines overlap, since adding to a gap splits it.
function isSamePlace({ dataset: a }, { dataset: b }) {
  if (a.place !== b.place || a.path !== b.path) return false;
  if (a.place?.startsWith("gap ")) return +a.first <= +b.last && +b.first <= +a.last;
  return a.first === b.first && a.last === b.last;
}

const twinOf = (element, within) => all("[data-place], [data-path]", within).find((each) => isSamePlace(each, element));

// Fills a box from its address, and asks again for as long as a worker is awaited.
async function fill(box, { retry = false, like } = {}) {
  const turn = {};
  latest.set(box, turn);
  const notice = () => Object.assign(document.createElement("p"), { className: "notice tone-error", role: "alert", textContent: NOT_LOADED });
  const address = new URL(box.dataset.source, location);
  if (retry) address.searchParams.set("retry", "on");
  const fresh = document.createElement("div");
  fresh.append(await fetchPart(address).catch(notice));
  if (like) await openLike(fresh, like);
  if (latest.get(box) !== turn) return;
  // Unchanged words are left, or they would be read out again.
  if (fresh.innerHTML !== box.innerHTML) box.replaceChildren(...fresh.childNodes);
  if (one("[data-awaited]", box)) pause(WAITING_MS).then(() => box.isConnected && latest.get(box) === turn && fill(box));
}

// Opens and fills the folds that were open in `old`.
async function openLike(fresh, old) {
  const folds = all("details[data-place]", old).filter((fold) => fold.parentElement.closest("[data-source]") === old.closest("[data-source]"));
  const opening = all("details[data-place]", fresh).map((fold) => {
    const twins = folds.filter((each) => isSamePlace(each, fold));
    if (!twins.length) return;
    const open = twins.find((each) => each.open);
    fold.open = Boolean(open);
    const box = one(":scope > [data-source]", fold);
    return open && box && fill(box, { like: one(":scope > [data-source]", open) });
  });
  await Promise.all(opening);
}

function find(found, like) {
  found.dataset.source = `${found.dataset.found}?${new URLSearchParams({ q: searchField().value })}`;
  return fill(found, { like });
}

// Even an empty search has a worker start on the code, so that it is ready sooner.
async function search() {
  const query = searchField().value;
  await pause(TYPING_MS);
  if (one("[data-found]") && searchField().value === query) await find(one("[data-found]"));
}

function scrollsOf(parts) {
  return all(".listing, .room > .preview", parts).map((box) => [box.parentElement, box.scrollTop]);
}

function keepPlace() {
  const parts = one("[data-context]");
  if (!parts?.checkVisibility()) return null;
  const focus = pane().contains(document.activeElement) ? document.activeElement : null;
  return { row: shownRow(), parts, focus, field: searchField(), top: pane().scrollTop, scrolls: scrollsOf(parts) };
}

function goToPlace({ top, scrolls, focus }, parts) {
  for (const [fold, scrollTop] of scrolls) twinOf(fold, parts)?.lastElementChild.scrollTo(0, scrollTop);
  pane().scrollTop = top;
  if (focus) nearestTo(focus, parts).focus({ preventScroll: true });
}

// A button that has gone hands the focus to the list or fold that it was in.
function nearestTo(element, parts) {
  if (element.isConnected) return element;
  for (let each = element; each; each = each.parentElement) {
    const twin = each.matches("[data-place], [data-path]") && twinOf(each, parts);
    const control = twin && (twin.matches("button") ? twin : one("summary", twin));
    if (control && control.checkVisibility()) return control;
  }
  return searchField() ?? pane();
}

// The old parts stand in until the new ones are whole, so nothing flickers.
async function restorePlace(place) {
  const { parts, field } = place;
  one("[data-load]", pane()).replaceWith(parts);
  if (field) searchField()?.replaceWith(field);
  goToPlace(place, parts);
  const fresh = (await fetchPart(parts.dataset.context).catch(() => null))?.firstElementChild;
  if (!fresh) return parts.isConnected && refuse(NOT_LOADED);
  const found = one("[data-found]", fresh);
  await Promise.all([openLike(fresh, parts), found && field?.value && find(found, one("[data-found]", parts))]);
  if (!parts.isConnected) return;
  const [now, asked] = [keepPlace() ?? place, one("[data-found]", parts)?.dataset.source];
  parts.replaceWith(fresh);
  goToPlace(now, fresh);
  if (found && asked !== found.dataset.source && field?.value) search();
}

function refuse(sentence) {
  Object.assign(one("[data-context-refusal]"), { hidden: !sentence, textContent: sentence ?? "" });
}

async function change(button) {
  if (sending) return;
  sending = true;
  const row = shownRow();
  const { path, first = "", last = "", drop } = button.dataset;
  const { error, full } = await post({ path, first, last, drop: drop !== undefined }, one("[data-context]").dataset.change);
  sending = false;
  if (row !== shownRow()) return;
  refuse(error);
  nearestTo(button, one("[data-context]")).focus({ preventScroll: true });
  if (!error) return showChange();
  if (!full) return;
  one(".room").open = true;
  one(".room > summary").focus();
}

// Add turns into Drop, so a double click or a held key would take its own change back.
on("click", "[data-context] button[data-path]", (button, event) => event.detail > 1 || change(button));
on("keydown", "[data-context] button[data-path]", (_, event) => event.repeat && event.key === "Enter" && event.preventDefault());
on("click", "[data-read-again]", (button) => fill(button.closest("[data-source]"), { retry: true }));
on("input", "[data-code-search]", () => {
  refuse("");
  pane().scrollTo(0, 0);
  search();
});
on("focusin", "[data-code-search]", () => one("[data-found] .offers") || search());
on("keydown", "[data-code-search]", (field, event) => {
  if (!["Escape", "Enter", "ArrowDown"].includes(event.key) || event.isComposing) return;
  event.preventDefault();
  (event.key === "Escape" ? pane() : one("[data-found] summary"))?.focus();
});
on("keydown", ".offers summary, .offers button", (control, event) => {
  const step = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  const item = control.closest("li");
  const next = step && (item[step] ? one("summary", item[step]) : event.key === "ArrowUp" && item.parentElement.matches("[data-found] > *") && searchField());
  if (!next) return;
  event.preventDefault();
  next.focus();
});
// This event does not bubble.
document.addEventListener("toggle", ({ target }) => {
  const box = target.open && one(":scope > [data-source]", target);
  if (box && !one(".offers, .code", box)) fill(box);
}, true);
document.addEventListener("pane:loaded", ({ detail: added }) => {
  if (added[0]?.matches("[data-context]") && searchField()?.matches(":focus, :not(:placeholder-shown)")) search();
});
document.addEventListener("row:changed", () => (kept = keepPlace()), true);
document.addEventListener("row:shown", () => {
  const place = kept;
  kept = null;
  if (!place || place.row !== shownRow() || !one("[data-load]", pane())) return;
  // By then the other listeners have chosen the tab.
  queueMicrotask(() => restorePlace(place));
});
