// A model's text for the issue: taking it, editing it first or dismissing it, and waiting for one.
import { request } from "../requests.js";
import { editFrom, post, refuse, send } from "./editing.js";
import { on, one } from "./events.js";
import { showView } from "./views.js";

const PAUSE_MS = 2000;
const offered = () => one("[data-suggestion]");
const redraw = () => document.dispatchEvent(new Event("row:changed"));

// A key reaches a hidden button too, and nobody should take or dismiss a text that they have not seen.
const onceSeen = (act) => (button) => (offered().hidden ? showView("suggestion") : act(offered().dataset, button));

async function dismiss(fields, address) {
  const { error } = await post(fields, address);
  if (error) refuse(error);
  else redraw();
}

// The page is not redrawn unasked, since its reader may be selecting, typing or about to decide.
export async function awaitModel() {
  const notice = one("[data-awaited]");
  while (notice?.isConnected) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (document.hidden || !notice.isConnected) continue;
    const state = await request(notice.dataset.awaited).then((reply) => reply.json()).catch(() => null);
    if (state?.under_way !== false) continue;
    one("span", notice).textContent = "The model has finished.";
    one("button", notice).hidden = false;
    return;
  }
}

on("click", "[data-take]", onceSeen(({ suggestion }) => send({ suggestion })));
on("click", "[data-edit-first]", onceSeen(({ text, removesLeak }) => editFrom(text, removesLeak !== undefined)));
on("click", "[data-dismiss]", onceSeen(({ suggestion }, button) => dismiss({ suggestion }, button.dataset.dismiss)));
on("click", "[data-bring-back]", ({ dataset }) => dismiss({ suggestion: dataset.bringBack, back: "on" }, dataset.address));
on("click", "[data-awaited] button", redraw);
