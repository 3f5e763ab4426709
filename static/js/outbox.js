// The writes to this person's drafts that the server has not confirmed. They outlast a reload and a closed tab.
import { owner } from "./requests.js";

const PREFIX = `draft:2:${owner}:`;
const FORMER_PREFIX = `draft:1:${owner}:`;

// Storage may be switched off or full. The page then still holds the text.
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

const keysFrom = (prefix) => stored((storage) => Object.keys(storage).filter((key) => key.startsWith(prefix))) ?? [];
const read = (key) => stored((storage) => JSON.parse(storage.getItem(key)));

export const newWriter = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
export const waitingWrites = () => keysFrom(PREFIX).map(read).filter(Boolean);

// Says whether there was room.
export const keep = (write) => stored((storage) => (storage.setItem(PREFIX + write.writer, JSON.stringify(write)), true)) ?? false;

export function forget({ writer, number }) {
  if (read(PREFIX + writer)?.number <= number) stored((storage) => storage.removeItem(PREFIX + writer));
}

// The first format has only the three values, under the draft's address.
for (const key of keysFrom(FORMER_PREFIX)) {
  const values = read(key);
  if (!Array.isArray(values)) continue;
  const [note, clarity, fairness] = values;
  const write = { url: key.slice(FORMER_PREFIX.length), writer: newWriter(), number: 1, version: 0, parts: { note, clarity, fairness } };
  if (keep(write)) stored((storage) => storage.removeItem(key));
}
