// Keeps each element that has an id and `data-live` up to date, until it comes back without the attribute.
const PAUSE_MS = 2000;
// The folds that the reader opened or closed. The server decides for the others.
const chosenFolds = new Map();

document.addEventListener("click", ({ target }) => {
  const fold = target.closest("summary")?.parentElement;
  if (fold?.id) chosenFolds.set(fold.id, !fold.open);
});

async function freshCopy(id) {
  const response = await fetch(location.href);
  if (!response.ok) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html").getElementById(id);
}

// A form's tokens are new in each response, which is no change worth a swap.
const contents = (region) => region.outerHTML.replaceAll(/name="(?:csrfmiddlewaretoken|form_id)" value="\w+"/g, "");
const inUse = (region) => !getSelection().isCollapsed || region.querySelector("input:checked");
const atEnd = (box) => box.scrollHeight - box.scrollTop - box.clientHeight < 4;

// The reader keeps their place: folds, focus and scrolling. Output that was at its end stays at its end.
function swap(region, fresh) {
  const scrolled = [...region.querySelectorAll("details[open] [data-follow]")].filter((box) => !atEnd(box));
  const tops = new Map(scrolled.map((box) => [box.id, box.scrollTop]));
  const focused = region.contains(document.activeElement) ? document.activeElement : null;
  region.replaceWith(fresh);
  for (const [id, open] of chosenFolds) document.getElementById(id)?.toggleAttribute("open", open);
  for (const box of fresh.querySelectorAll("details[open] [data-follow]")) box.scrollTop = tops.get(box.id) ?? box.scrollHeight;
  if (!focused) return;
  const alike = (root) => [...root.querySelectorAll("a")].filter((link) => link.href === focused.href);
  const twin = document.getElementById(focused.id) ?? alike(fresh)[alike(region).indexOf(focused)];
  twin?.focus({ preventScroll: true });
}

async function follow(region) {
  let shown = contents(region);
  while (region.hasAttribute("data-live")) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (document.hidden || inUse(region)) continue;
    // A server that is restarting is asked again; a page without the region means that the login ended.
    const fresh = await freshCopy(region.id).catch(() => undefined);
    if (fresh === null) return;
    if (!fresh || contents(fresh) === shown || inUse(region)) continue;
    shown = contents(fresh);
    swap(region, fresh);
    region = fresh;
  }
  document.dispatchEvent(new Event("live:ended"));
}

document.querySelectorAll("[data-live]").forEach(follow);
