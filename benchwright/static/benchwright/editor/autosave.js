// Every keystroke goes to the browser's storage, and stays there until the server has it.
// Each tab has its own entry, so two that are offline do not overwrite each other.
import { compare, isComparing } from "./compare.js";
import { csrfToken, form, isSame, onEdit, read, state, write } from "./fields.js";

const PAUSE = 800;
const RETRY = 5000;
const MONTH = 30 * 24 * 3600 * 1000;
const client = crypto.getRandomValues(new Uint32Array(2)).join("-");
// Browsers hold entries under this key already, so it keeps its old word.
const prefix = `draft ${state.key} `;
let { version } = state;
// How many edits were made, and how many of them the server has.
let edits = 0;
let saved = 0;
// False if the browser's storage refused the last edit.
let stored = true;
// The task was submitted or its query erased, so the server takes no more.
let ended = false;
// What an earlier tab left in the browser's storage, if it was put in the form.
let restored;
let timer;
let lastRequest = Promise.resolve();

export function showStatus(name) {
  for (const message of document.querySelectorAll("[data-status]")) message.hidden = message.dataset.status !== name;
}

// The status for a request that failed. A redirect, to the login page, has the code 0.
export function troubleWith(response) {
  if (!response || response.status >= 500) return "offline";
  if ([0, 401, 403].includes(response.status)) return "signed-out";
  return response.status === 404 ? "gone" : "refused";
}

export function discardStored() {
  saved = edits;
  localStorage.removeItem(prefix + client);
}

// page.js removes the entry once the next page says that the submission arrived.
export function submitting() {
  saved = edits;
  sessionStorage.submitted = prefix + client;
}

// One request at a time. Says whether it is safe to leave the page.
export function save(always = false) {
  return (lastRequest = lastRequest.then(() => (always || edits > saved ? send() : true)));
}

function store() {
  try {
    localStorage[prefix + client] = JSON.stringify({ content: read(), version, client, url: state.url, ended, at: Date.now() });
    stored = true;
  } catch {
    stored = false;
  }
}

function saveAfter(delay) {
  clearTimeout(timer);
  if (state.url) timer = setTimeout(save, delay);
}

function request(options = {}) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": csrfToken() };
  // A form that the server does not autosave only asks whether its submission would arrive.
  if (!state.url) return fetch(form.dataset.ping, options);
  return fetch(state.url, { method: "PUT", headers, body: JSON.stringify({ content: read(), version, client }), ...options });
}

async function send() {
  if (isComparing() || ended) return false;
  const sent = edits;
  let response, reply;
  try {
    response = await request({ signal: AbortSignal.timeout(20000) });
    reply = await response.json();
  } catch {
    return failed("offline");
  }
  if (response.status === 409) return conflicted(reply);
  // The form's own submission names what is wrong with the text.
  if (response.status === 400) {
    failed("refused");
    return true;
  }
  if (!response.ok) return failed(troubleWith(response));
  if (!state.url) return true;
  version = reply.version;
  if (edits === sent) discardStored();
  else store();
  if (edits > saved) showStatus("saving");
  else showStatus(reply.held ? "saved" : "lost");
  if (reply.changed) compare("changed", reply.changed);
  return true;
}

function failed(why) {
  showStatus(why);
  saveAfter(RETRY);
  return false;
}

function conflicted(reply) {
  ended = !("version" in reply);
  // The tab before this one sent its text as it closed, after this page was drawn.
  if (!ended && restored && isSame(reply.content, restored)) {
    version = reply.version;
    return send();
  }
  showStatus("");
  if (!ended) compare("stale", reply.content, () => (version = reply.version));
  else if (reply.submitted) compare("submitted", reply.content);
  else showStatus("lost");
  if (reply.erased || (ended && isSame(reply.content, read()))) discardStored();
  else if (ended) store();
  return false;
}

// Restores or offers the text that earlier tabs left in the browser's storage.
export function recover() {
  const entries = Object.keys(localStorage)
    .filter((key) => key.startsWith("draft "))
    .map((key) => ({ key, ...JSON.parse(localStorage[key]) }))
    .sort((one, other) => other.at - one.at);
  // A form that came back with an error is newer than anything stored.
  let mayOverwrite = !("unsaved" in form.dataset);
  if (!mayOverwrite) write({});
  for (const entry of entries) {
    const remove = () => localStorage.removeItem(entry.key);
    if (entry.at < Date.now() - MONTH) remove();
    else if (!entry.key.startsWith(prefix) || entry.client === client) continue;
    else if (isSame(entry.content, read())) remove();
    else if (mayOverwrite && !entry.ended && (entry.version === version || entry.client === state.client)) {
      mayOverwrite = false;
      restored = entry.content;
      write(restored);
      if (stored) remove();
    } else compare("recovered", entry.content, remove);
  }
}

onEdit(() => {
  edits += 1;
  store();
  if (state.url && !ended && !document.querySelector(".trouble:not([hidden])")) showStatus("saving");
  saveAfter(PAUSE);
});
addEventListener("online", () => saveAfter(0));
addEventListener("pagehide", () => {
  if (state.url && edits > saved && !isComparing() && !ended) request({ keepalive: true }).catch(() => {});
});
addEventListener("beforeunload", (event) => edits > saved && !stored && event.preventDefault());
