// What every form that is sent by POST gets, unless a script of its own page takes it over.
import { hasFiles, sendWithFiles } from "./files.js";
import { freshToken } from "./token.js";
import { keepTyped, restoreTyped } from "./typed.js";

// The person may have stopped the page from loading. The server knows a repeat in any case.
const BUSY_MS = 10_000;
const isPosted = (form) => form.getAttribute("method") === "post";

function freshenToken({ target: form }) {
  const [token, field] = [freshToken(), form.elements.csrfmiddlewaretoken];
  if (token && field) field.value = token;
}

async function send(event) {
  const form = event.target;
  if (event.defaultPrevented || !isPosted(form)) return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  if (hasFiles(form)) {
    event.preventDefault();
    const next = await sendWithFiles(form, event.submitter);
    if (!next) return form.removeAttribute("aria-busy");
    location.assign(next);
  } else {
    keepTyped(form);
  }
  setTimeout(() => form.removeAttribute("aria-busy"), BUSY_MS);
}

addEventListener("submit", freshenToken, { capture: true });
// On the window, so that it comes after the pages' own listeners.
addEventListener("submit", send);
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const form of document.forms) form.removeAttribute("aria-busy");
});
restoreTyped();
