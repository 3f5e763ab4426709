// A key presses the control that names it in `data-key`. Those with `data-key-help` are listed under `?`.
const TYPING = "textarea, select, [contenteditable], input:not([type=radio], [type=checkbox])";

function controlFor(key) {
  const selector = `[data-key="${CSS.escape(key)}"]:not(:disabled)`;
  const open = document.querySelector("dialog[open], :popover-open");
  if (open) return open.querySelector(selector) ?? document.querySelector(`${selector}[popovertarget="${open.id}"]`);
  const near = document.activeElement.closest("[data-key-scope]")?.querySelector(selector);
  const anywhere = [...document.querySelectorAll(selector)].filter((each) => !each.parentElement.closest("[popover], dialog, [data-key-scope]"));
  return near ?? anywhere.find((each) => each.checkVisibility()) ?? anywhere[0];
}

function press(control) {
  if (control.matches("textarea")) control.setSelectionRange(control.textLength, control.textLength);
  if (control.matches(TYPING)) return control.focus();
  if (control.matches("[data-key-scope]")) return control.querySelector(":checked").focus();
  control.click();
  // The digits go back to the tabs.
  if (control.closest("[data-key-scope]")) document.activeElement.blur();
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape" && event.target.matches(":is(textarea, input)[data-key]")) return event.target.blur();
  if (event.target.matches(TYPING)) return;
  const control = controlFor(event.key);
  if (!control) return;
  event.preventDefault();
  // A key that is held down must not decide row after row.
  if (!(event.repeat && control.form)) press(control);
});

// A click, unlike a key, does not ask for the digits.
document.addEventListener("click", ({ target, detail: clicks }) => clicks && target.closest("[data-key-scope]") && document.activeElement.blur());

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

function listKeys(list) {
  const controls = [...document.querySelectorAll("[data-key-help]")];
  const deciding = controls.filter((each) => each.closest(".verdicts"));
  const help = new Map([...deciding, ...controls.filter((each) => each.closest(".decision")), ...controls].map(({ dataset }) => [dataset.key, dataset.keyHelp]));
  list.replaceChildren(...[...help].map(([key, text]) => element("div", element("dt", element("kbd", key)), element("dd", text))));
}

// These two events do not bubble.
document.addEventListener("beforetoggle", ({ target }) => target.id === "keys" && listKeys(target.querySelector("dl")), true);
document.addEventListener("toggle", ({ target }) => target.matches(":popover-open") && (target.querySelector("button") ?? target).focus(), true);
