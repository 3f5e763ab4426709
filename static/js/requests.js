// How the row page's scripts talk to the server, and what they say when that fails.
import { freshToken } from "./forms/token.js";

const PATIENCE_MS = 15_000;
// A browser finishes a request for a page that has closed, but only a small one.
const KEEPALIVE_BYTES = 30_000;

export const ownerOf = (page) => page.querySelector("[data-owner]").dataset.owner;
// The person for whom this page was made. Someone else may have logged in since, in another tab.
export const owner = ownerOf(document);

export class LoggedOut extends Error {}
export class Gone extends Error {}
export class TooLarge extends Error {}
class DiskFull extends Error {}

// Resolves to the reply if the server did as asked or says why not.
export async function request(url, options) {
  const reply = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS), ...options });
  if (reply.type === "opaqueredirect" || reply.status === 403) throw new LoggedOut();
  if (reply.status === 404) throw new Gone();
  if (reply.status === 413) throw new TooLarge();
  if (reply.status === 507) throw new DiskFull();
  if (!reply.ok && ![400, 409].includes(reply.status)) throw new Error(reply.statusText);
  return reply;
}

export function post(url, fields, { outlivesPage = false } = {}) {
  const body = new URLSearchParams(fields);
  body.set("owner", owner);
  body.set("csrfmiddlewaretoken", freshToken());
  const keepalive = outlivesPage && String(body).length < KEEPALIVE_BYTES;
  return request(url, { method: "POST", body, keepalive, headers: { Accept: "application/json" } });
}

export function explain(error) {
  if (error instanceof LoggedOut) return "Your login has ended, or may no longer do this. What you typed is kept. Log in again, then try once more here.";
  if (error instanceof DiskFull) return "Not saved: the server's disk is full. What you typed is kept. Tell an admin, and try again once there is room.";
  if (error instanceof TooLarge) return "What you typed is too long for the server to take. Shorten or discard it, then try again.";
  if (error instanceof Gone) return "This row has been removed. Copy what you typed before you go on.";
  return "The server did not answer. What you typed is kept, and it is safe to try again.";
}
