// Keeps a form's values in this tab while it is sent. If that leads to the login page, they are put back afterwards.
import { tell } from "./notice.js";

const [SENT, UNSENT] = ["form:sent", "form:unsent"];
const { user, login } = document.body.dataset;
const address = (form) => new URL(form.getAttribute("action") ?? "", location.href).href;
const read = (key) => JSON.parse(sessionStorage.getItem(key));
const isBox = (field) => ["checkbox", "radio"].includes(field.type);
const keyOf = (field) => JSON.stringify([field.name, isBox(field) && field.value]);
const stateOf = (field) => (isBox(field) ? field.checked : field.value);

// A hidden field is the server's, unless it says which version the typed values were based on.
const fieldsOf = (form) => form.querySelectorAll("[name]:is(textarea, select, [data-typed], input:not([type=hidden], [type=password], [type=file]))");

export function keepTyped(form) {
  if (!user) return;
  const values = Object.fromEntries([...fieldsOf(form)].map((field) => [keyOf(field), stateOf(field)]));
  try {
    sessionStorage.setItem(SENT, JSON.stringify({ user, address: address(form), values }));
  } catch {
    // Storage is off or full, which must not stop the form.
  }
}

function putBack(form, values) {
  const changed = [...fieldsOf(form)].filter((field) => keyOf(field) in values && values[keyOf(field)] !== stateOf(field));
  for (const field of changed) {
    field[isBox(field) ? "checked" : "value"] = values[keyOf(field)];
    field.closest("details")?.setAttribute("open", "");
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
  if (changed.length) tell(form, "warning", "Your login had ended, so this form was not sent. What you entered is back: check it and send it again.");
}

export function restoreTyped() {
  const sent = sessionStorage.getItem(SENT);
  sessionStorage.removeItem(SENT);
  if (sent && location.pathname === login && location.search) {
    sessionStorage.setItem(UNSENT, sent);
    document.getElementById("unsent-form").hidden = false;
  }
  const unsent = read(UNSENT);
  if (!unsent || !user) return;
  // The form may be some steps away, as a confirmation is, so the values wait for it. Never for another person.
  const form = [...document.querySelectorAll("form[method=post]")].find((each) => address(each) === unsent.address);
  if (form || unsent.user !== user) sessionStorage.removeItem(UNSENT);
  if (form && unsent.user === user) putBack(form, unsent.values);
}
