// The person's draft on the row that is shown: `note`, `clarity`, `fairness` and `edit`. The server owns it.
// This sends it the parts that change, and fires `draft:changed` when it takes over other values from there.
import { forget, keep, newWriter, waitingWrites } from "./outbox.js";
import { Gone, post, TooLarge } from "./requests.js";

const PAUSE_MS = 400;
const RETRY_MS = 5000;

const byId = (id) => document.getElementById(id);

export function fieldsOf({ version, writer, number, parts }) {
  const { note = "", clarity, fairness, edit } = parts;
  const edited = Object.entries(edit ?? {}).map(([name, value]) => [`edit_${name}`, value]);
  const typed = { version, writer, number, reason: note, clarity: clarity ?? "", fairness: fairness ?? "" };
  return [...Object.entries(typed), ...edited, ...Object.keys(parts).map((part) => ["changed", part])];
}

async function deliver(write) {
  const reply = await post(write.url, fieldsOf(write), { outlivesPage: true });
  // Only its size can make a write of ours unreadable.
  if (!reply.ok) throw new TooLarge();
  return reply.json();
}

// What a closed or stranded page left behind. The server ignores a write that it has had before.
async function deliverLeftover(write) {
  try {
    await deliver(write);
  } catch (error) {
    write.tooLarge = error instanceof TooLarge;
    if (!(error instanceof Gone)) throw error;
  }
  forget(write);
}

class Draft {
  #writer = newWriter();
  #number = 0;
  // The parts that the server has not confirmed, each with the number of its latest change.
  #unsent = new Map();
  #timer;
  #inOutbox = true;
  #leftovers;
  // Whether words from another tab have come in.
  #joined;
  #status = "";

  constructor(url, { version, parts, joined }) {
    Object.assign(this, { url, version, parts });
    this.#joined = joined;
    this.#leftovers = waitingWrites().filter((write) => write.url === url);
    for (const write of this.#leftovers) Object.assign(parts, write.parts);
  }

  get hasLeftovers() {
    return this.#leftovers.length > 0;
  }

  get hasUnsent() {
    return this.#unsent.size > 0;
  }

  // Leaving the page would lose words.
  get atRisk() {
    return this.hasUnsent && !this.#inOutbox;
  }

  get write() {
    const parts = Object.fromEntries([...this.#unsent.keys()].map((part) => [part, this.parts[part]]));
    return { url: this.url, version: this.version, writer: this.#writer, number: this.#number, parts };
  }

  change(part, value) {
    // The server will never take such a leftover, so shortening or discarding it must replace it.
    for (const write of this.#leftovers) if (write.tooLarge) delete write.parts[part];
    this.parts[part] = value;
    this.#unsent.set(part, ++this.#number);
    this.#inOutbox = keep(this.write);
    this.#say("Saving…");
    this.#saveIn(PAUSE_MS);
  }

  // Sends what the server lacks, and takes over what it has. Resolves to whether another tab had got there first.
  async save() {
    clearTimeout(this.#timer);
    try {
      if (this.hasLeftovers) await Promise.all(this.#leftovers.map(deliverLeftover));
      this.#leftovers = [];
      const { write } = this;
      const held = await deliver(write);
      this.confirm(write);
      this.adopt(held);
      return held.overtaken;
    } catch (error) {
      if (this.hasUnsent || this.hasLeftovers) {
        this.#say(`Draft kept in this ${this.#inOutbox ? "browser" : "tab only"}, not yet on the server`);
        if (!(error instanceof Gone)) this.#saveIn(RETRY_MS);
      }
      throw error;
    }
  }

  // A failure shows in the status line, and is tried again.
  saveQuietly() {
    this.save().catch(() => {});
  }

  confirm(write) {
    forget(write);
    for (const [part, number] of this.#unsent) if (number <= write.number) this.#unsent.delete(part);
    if (this.hasUnsent || this.hasLeftovers) return;
    clearTimeout(this.#timer);
    if (this.#status) this.#say("Draft saved");
  }

  // While words are unsent, the version that they build on must stay. Their own answer brings the rest.
  adopt({ version, parts, joined, overtaken }) {
    this.#joined ||= joined || overtaken;
    if (!this.hasUnsent && !this.hasLeftovers && version >= this.version) {
      Object.assign(this, { version, parts });
      if (this === draft) document.dispatchEvent(new Event("draft:changed"));
    }
    this.showStatus();
  }

  showStatus() {
    if (this !== draft) return;
    byId("saved").textContent = this.#status;
    byId("joined").hidden = !this.#joined;
  }

  #say(status) {
    this.#status = status;
    this.showStatus();
  }

  #saveIn(pause) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.saveQuietly(), pause);
  }
}

export let draft;

// Call it whenever the decision's part of the page is new. `held` is for a page that was fetched a while ago.
export function openDraft({ anew = false, held } = {}) {
  const { dataset } = document.querySelector("[data-draft]");
  held ??= JSON.parse(dataset.draft);
  if (anew) draft = new Draft(dataset.draftUrl, held);
  else draft.adopt(held);
  draft.showStatus();
  if (anew && draft.hasLeftovers) draft.saveQuietly();
}

openDraft({ anew: true });
for (const write of waitingWrites()) if (write.url !== draft.url) deliverLeftover(write).catch(() => {});
// The page may have been made before the last write of the page that it replaces arrived.
addEventListener("pageshow", () => draft.saveQuietly());
// The person may come from another tab on this row.
addEventListener("focus", () => draft.saveQuietly());
addEventListener("beforeunload", (event) => draft.atRisk && event.preventDefault());
document.addEventListener("visibilitychange", () => draft.hasUnsent && draft.saveQuietly());
