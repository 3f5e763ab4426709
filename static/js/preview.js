// Counts again the rows that a release would hold, as its filters change.
const PAUSE_MS = 200;
const NOT_FILTERS = [
  "form_id", "name", "against", "against_chosen", "against_dropped",
  "publish_gold", "description", "citation", "canary",
];
const form = document.querySelector("form[data-preview]");
let timer;
let asking;

async function count() {
  const filters = new FormData(form);
  for (const name of NOT_FILTERS) filters.delete(name);
  asking?.abort();
  asking = new AbortController();
  const region = document.getElementById("preview");
  try {
    // Posted, since a list of ids does not fit in an address.
    const response = await fetch(form.dataset.preview, { method: "POST", body: filters, signal: asking.signal, redirect: "error" });
    if (!response.ok) throw new Error(response.statusText);
    region.innerHTML = await response.text();
  } catch (error) {
    if (error.name !== "AbortError") region.textContent = "The rows could not be counted. Reload the page.";
  }
}

form.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(count, PAUSE_MS);
});
// The page comes without the count of exposed rows, which can be slow.
count();
