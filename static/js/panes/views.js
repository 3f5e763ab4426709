// The issue is shown rendered, raw, as its changes, as a model suggests it or in the editor.
import { all, on, one } from "./events.js";

// Rendered or raw. It carries over to the next row.
let reading = "rendered";

export function showView(wanted = reading) {
  const name = one(`[data-shows="${wanted}"]`) ? wanted : "rendered";
  all("[data-shows]").forEach((view) => (view.hidden = view.dataset.shows !== name));
  all("[data-view]").forEach((button) => (button.ariaPressed = button.dataset.view === name));
  one("[data-issue]").dataset.showing = name;
}

export const setUpViews = () => showView(one("[data-suggestion]") ? "suggestion" : reading);

on("click", "[data-view]", (button) => {
  const { view } = button.dataset;
  const leaving = button.ariaPressed === "true";
  if (view === "raw") reading = leaving ? "rendered" : "raw";
  showView(leaving ? reading : view);
  if (view === "editor" && !leaving) one(".issue-editor textarea").focus();
});
