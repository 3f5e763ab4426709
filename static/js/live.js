// Keeps each element that has an id and `data-live` up to date, until it comes back without the attribute.
const PAUSE_MS = 2000;
const TROUBLES = {
  loggedOut: { text: "Your login has ended, so this page is not being updated.", link: "Log in again" },
  silent: { text: "The server does not answer, so this page may be out of date. It keeps trying.", link: "Reload" },
  gone: { text: "What this page shows has been removed, or is closed to you.", link: "Reload" },
};
// The folds that the reader opened or closed. The server decides for the others.
const chosenFolds = new Map();

document.addEventListener("click", ({ target }) => {
  const fold = target.closest("summary")?.parentElement;
  if (fold?.id) chosenFolds.set(fold.id, !fold.open);
});

// Gives the region as it is now, or else the trouble that keeps it from being had.
async function freshCopy(id) {
  try {
    const response = await fetch(location.href);
    if (response.redirected && new URL(response.url).searchParams.has("next")) return { trouble: TROUBLES.loggedOut };
    if (response.status >= 500) return { trouble: TROUBLES.silent };
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById(id);
    return fresh ? { fresh } : { trouble: TROUBLES.gone };
  } catch {
    return { trouble: TROUBLES.silent };
  }
}

// At the top of the page, since a region may be one cell of a grid.
function showTrouble(trouble) {
  const shown = document.getElementById("live-trouble");
  if (shown?.firstChild.data === trouble?.text) return;
  shown?.remove();
  if (!trouble) return;
  const banner = Object.assign(document.createElement("p"), { id: "live-trouble", className: "banner tone-warning", role: "alert" });
  const link = Object.assign(document.createElement("a"), { href: location.pathname + location.search, textContent: trouble.link });
  banner.append(trouble.text, " ", link);
  document.getElementById("main").before(banner);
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
    // A server comes back, and a login can be renewed in another tab, so both are asked for again.
    const { fresh, trouble } = await freshCopy(region.id);
    showTrouble(trouble);
    if (trouble === TROUBLES.gone) return;
    if (!fresh || contents(fresh) === shown || inUse(region)) continue;
    shown = contents(fresh);
    swap(region, fresh);
    region = fresh;
  }
  document.dispatchEvent(new Event("live:ended"));
}

document.querySelectorAll("[data-live]").forEach(follow);
