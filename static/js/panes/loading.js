// An element with `data-load` is replaced by what that address returns, once it is near the screen.
import { all, on, one } from "./events.js";

const underWay = new WeakMap();
const watcher = new IntersectionObserver((entries) => {
  for (const { isIntersecting, target } of entries) if (isIntersecting) load(target);
});

export function watchPlaceholders() {
  watcher.disconnect();
  all("[data-load]:not([data-on-request], [data-failed])").forEach((each) => watcher.observe(each));
}

// Resolves to whether the placeholder was replaced.
export function load(placeholder, address = placeholder.dataset.load, button = one("button", placeholder)) {
  if (!underWay.has(placeholder)) {
    const done = replace(placeholder, address).catch(() => {
      placeholder.dataset.failed = "";
      button.textContent = "This could not be loaded. Try again";
      return false;
    });
    underWay.set(placeholder, done.finally(() => underWay.delete(placeholder)));
  }
  return underWay.get(placeholder);
}

export async function fetchPart(address) {
  // A redirect leads to the login page.
  const response = await fetch(address, { redirect: "error" });
  if (!response.ok) throw new Error(response.statusText);
  const template = document.createElement("template");
  template.innerHTML = await response.text();
  return template.content;
}

async function replace(placeholder, address) {
  const added = [...(await fetchPart(address)).children];
  if (!placeholder.isConnected) return false;
  const hadFocus = placeholder.contains(document.activeElement);
  const release = holdLitLine(placeholder.closest(".pane-body"));
  placeholder.replaceWith(...added);
  if (hadFocus && added.length) {
    added[0].tabIndex = -1;
    added[0].focus({ preventScroll: true });
  }
  document.dispatchEvent(new CustomEvent("pane:loaded", { detail: added }));
  if (placeholder.dataset.load) release();
  watchPlaceholders();
  return true;
}

// Lines that arrive above the lit one must not push it off the screen.
function holdLitLine(pane) {
  const line = pane && one("tr.lit", pane);
  const top = () => line.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  const before = line ? top() : -1;
  return () => before >= 0 && before < pane.clientHeight && pane.scrollBy(0, top() - before);
}

on("click", "[data-load] button", (button) => load(button.closest("[data-load]")));

// Context files open at the lines that the fix edits.
document.addEventListener("pane:loaded", ({ detail: added }) => {
  for (const listing of added.flatMap((each) => all(".listing", each))) {
    const edited = one(".edited", listing);
    if (edited) listing.scrollTop = edited.offsetTop - listing.clientHeight / 3;
  }
});
