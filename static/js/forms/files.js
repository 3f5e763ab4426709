// A page cannot come from the server with a file chosen, so a form with files is sent without leaving it.
import { tell } from "./notice.js";

const KEPT = "All that you chose is kept.";
const chosen = (form) => [...form.querySelectorAll("input[type=file]")].filter((input) => input.files.length);

export const hasFiles = (form) => chosen(form).length > 0;

function showErrors(form, fresh) {
  const inputs = chosen(form);
  form.replaceChildren(...fresh.childNodes);
  for (const { name, files } of inputs) {
    form.elements[name].files = files;
    form.querySelector(`[data-lost-file="${name}"]`)?.remove();
  }
  form.querySelector("[role=alert]")?.scrollIntoView({ block: "center" });
  (form.querySelector("[aria-invalid=true]") ?? form.querySelector("button")).focus({ preventScroll: true });
}

function askToLogIn(form, address) {
  const link = Object.assign(document.createElement("a"), { href: address, target: "_blank", textContent: "Log in again in a new tab" });
  tell(form, "error", "Your login has ended. ", link, `, then send the form again here. ${KEPT}`);
}

async function showRefusal(form, reply) {
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  const fresh = page.querySelector("form[enctype]");
  if (fresh) return showErrors(form, fresh);
  const cause = page.querySelector("h1")?.textContent ?? `The server answered with status ${reply.status}`;
  tell(form, "error", `${cause}. ${page.querySelector("h1 + p")?.textContent ?? ""} ${KEPT}`);
}

// Gives the address to go on to, if the form was taken.
export async function sendWithFiles(form, button) {
  const body = new FormData(form, button);
  tell(form, "running", "Sending…");
  try {
    const reply = await fetch(form.getAttribute("action") ?? location.href, { method: "POST", body, headers: { "X-Redirect": "report" } });
    const next = reply.headers.get("Location");
    tell(form);
    if (!next) await showRefusal(form, reply);
    else if (new URL(next, location.href).pathname === document.body.dataset.login) askToLogIn(form, next);
    else return next;
  } catch {
    // A browser refuses to send a file that changed after it was chosen, and does not say so.
    tell(form, "error", `The form did not get through. ${KEPT} It is safe to send it again. If you have changed the file since, choose it again first.`);
  }
  return null;
}
