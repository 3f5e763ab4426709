// What happens inside the row page's panes. Each module listens on the document, as rows are swapped in.
import { setUpClues } from "./clues.js";
import "./context.js";
import { followHash, layOut } from "./diffs.js";
import { setUpEditor } from "./editing.js";
import { watchPlaceholders } from "./loading.js";
import { awaitModel } from "./suggestions.js";
import { setUpViews } from "./views.js";

function setUp() {
  if (!document.querySelector("[data-issue]")) return;
  watchPlaceholders();
  setUpViews();
  // The diff's layout sets the panes' widths, so it comes before any scrolling.
  layOut();
  setUpClues();
  setUpEditor();
  followHash();
  awaitModel();
}

document.addEventListener("row:shown", setUp);
setUp();
