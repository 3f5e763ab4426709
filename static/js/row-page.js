// Sends decisions without leaving the page, keeps the claim, and has the next row fetched before it is needed.
import { draft, fieldsOf, openDraft } from "./drafts.js";
import { showNote } from "./note.js";
import { isChanging } from "./panes/editing.js";
import { showView } from "./panes/views.js";
import { explain, LoggedOut, owner, ownerOf, post, request } from "./requests.js";

const RENEW_MS = 20_000;
// A page left alone for this long stops renewing its claim.
const IDLE_MS = 5 * 60_000;
// A doubled key or click must not decide a row that nobody has seen.
const GUARD_MS = 400;

const main = document.getElementById("main");
const byId = (id) => document.getElementById(id);
const heading = (root = main) => root.querySelector(".row-heading").dataset;
const announcer = Object.assign(document.createElement("p"), { className: "visually-hidden", ariaLive: "polite" });
let shownPath = location.pathname;
let arrivedAt = -GUARD_MS;
let upcoming = null;
let redrawsUnderWay = 0;
let lastInputAt = Date.now();
const idle = () => Date.now() - lastInputAt > IDLE_MS;

async function read(reply) {
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (ownerOf(page) !== owner) throw new LoggedOut();
  const { row, stamp } = heading(page);
  const content = document.adoptNode(page.getElementById("main"));
  return { title: page.title, content, row, stamp, fetchedAt: Date.now() };
}

const load = async (url) => read(await request(url));

function show(page, opening) {
  document.title = page.title;
  document.querySelectorAll("body > .banner:is([role=status], [role=alert])").forEach((message) => message.remove());
  main.replaceChildren(...page.content.childNodes);
  openDraft(opening);
  showNote();
  document.dispatchEvent(new Event("row:shown"));
}

// The time spent on the row runs on, and whoever is writing the note keeps their place in it.
function showAgain(page, { decisionOnly = false } = {}) {
  const [before, after] = [byId("decision"), page.content.querySelector("#decision")];
  const writing = document.activeElement === byId("reason");
  if (before && after) {
    for (const name of ["served_at", "unseen_seconds"]) after.elements[name].value = before.elements[name].value;
  }
  if (decisionOnly) {
    main.querySelector(".decision").replaceWith(page.content.querySelector(".decision"));
    openDraft();
    showNote();
  } else {
    show(page);
  }
  if (writing && after) {
    const { selectionStart, selectionEnd } = before.elements.reason;
    after.elements.reason.focus();
    after.elements.reason.setSelectionRange(selectionStart, selectionEnd);
  }
}

function refuse(sentence) {
  const notice = Object.assign(document.createElement("p"), { className: "notice tone-error", role: "alert", textContent: sentence });
  byId("refusal").replaceChildren(notice);
  return notice;
}

function complain(error) {
  const notice = refuse(explain(error));
  if (error instanceof LoggedOut) notice.append(" ", Object.assign(document.createElement("a"), { href: location.href, target: "_blank", textContent: "Log in again in a new tab" }));
}

// A refusal that came while the page was on its way has not been read yet, so it stays.
async function redraw() {
  const path = shownPath;
  redrawsUnderWay++;
  try {
    const page = await load(path + location.search);
    if (path !== shownPath) return;
    page.content.querySelector("#refusal").append(...byId("refusal").querySelectorAll("[data-unread]"));
    page.content.querySelector("[data-unread]")?.removeAttribute("data-unread");
    showAgain(page);
  } finally {
    redrawsUnderWay--;
  }
}

async function advance({ url, stamp, draft: held, done, undo }) {
  if (!stamp) return location.assign(url);
  const page = upcoming?.stamp === stamp ? upcoming : await load(url);
  upcoming = null;
  page.content.querySelector("#undo").innerHTML = undo;
  page.content.querySelector("[name=unseen_seconds]")?.setAttribute("value", (Date.now() - page.fetchedAt) / 1000);
  history[url === shownPath ? "replaceState" : "pushState"](null, "", url);
  shownPath = url;
  arrivedAt = performance.now();
  delete main.dataset.ready;
  show(page, { anew: true, held });
  main.querySelector("h1").focus();
  announcer.textContent = done;
  setTimeout(settle, GUARD_MS);
}

// Only a missing note calls for typing. Otherwise the next key is meant as a decision, and must not land in it.
function focusNote() {
  if (byId("reason")?.value.trim() === "") byId("reason").focus();
  else main.querySelector("h1").focus();
}

// The decision carries what the server lacks of the draft, so it need not wait for that to be saved.
async function send(form, button) {
  const { write } = draft;
  const fields = new URLSearchParams(fieldsOf(write));
  for (const [name, value] of new FormData(form, button)) if (name !== "version") fields.set(name, value);
  if (upcoming) fields.set("upcoming", upcoming.row);
  if (draft.hasLeftovers) await draft.save();
  const reply = await post(form.getAttribute("action"), fields);
  if (reply.status !== 400) draft.confirm(write);
  if (reply.ok) return advance(await reply.json());
  const page = await read(reply);
  showAgain(page, { decisionOnly: page.stamp === heading().stamp });
  if (!draft.parts.edit) return focusNote();
  showView("editor");
  main.querySelector(".issue-editor textarea")?.focus();
}

async function keepClaim() {
  const { claim, stamp } = heading();
  if (!claim) return;
  const presence = { ...(document.hidden && { hidden: "on" }), ...(idle() && { idle: "on" }) };
  const held = await (await post(claim, presence)).json();
  if (heading().stamp !== stamp || !byId("warning")) return;
  const changed = held.stamp === stamp ? "" : "This row has changed since you opened it.";
  const warning = held.rival ? `${held.rival} is reviewing this row now.` : changed;
  if (byId("warning").textContent !== warning) byId("warning").textContent = warning;
  if (held.next?.stamp === upcoming?.stamp) return;
  upcoming = null;
  const page = held.next && (await load(held.next.url));
  if (heading().stamp === stamp) upcoming = page;
}

// A failure here costs nothing yet. The next decision reports it.
const renew = () => keepClaim().catch(() => {});

function noteInput() {
  const returning = idle();
  lastInputAt = Date.now();
  if (returning) renew();
}

async function settle() {
  const path = shownPath;
  await renew();
  if (path === shownPath) main.dataset.ready = "";
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.matches("#decision, .undo") && (isChanging() || redrawsUnderWay)) {
    event.preventDefault();
    refuse("Your change to the row was still being saved, so nothing else was done. Read the row, then try again.").dataset.unread = "";
    return;
  }
  if (form.id !== "decision") return;
  event.preventDefault();
  if (main.ariaBusy || performance.now() - arrivedAt < GUARD_MS) return;
  if (event.submitter?.value === "accept" && main.querySelector("[data-showing=suggestion]")) {
    showView();
    refuse("Nothing was decided, because the suggestion was not taken. This is the row's own issue: accept again to keep it.");
    return;
  }
  // First, so that the server works while the page is drawn as busy.
  const sending = send(form, event.submitter).catch(complain);
  document.querySelector(":popover-open")?.hidePopover();
  main.ariaBusy = "true";
  // On a slow network, words typed now would reach neither this row nor the next.
  const note = byId("reason");
  note.readOnly = true;
  await sending;
  note.readOnly = false;
  main.ariaBusy = null;
});

document.addEventListener("row:changed", () => redraw().then(renew).catch(complain));
document.addEventListener("visibilitychange", () => document.hidden || renew());
addEventListener("popstate", () => location.pathname === shownPath || location.reload());
for (const type of ["keydown", "input", "click", "pointermove", "wheel"]) addEventListener(type, noteInput, { capture: true, passive: true });
setInterval(renew, RENEW_MS);
document.body.append(announcer);
settle();
