// Every keystroke goes to the browser's storage, and stays there until the server has it.
// Each tab has its own entry, so two that are offline do not overwrite each other.
import { compare, isComparing } from "./compare.js";
import { csrfToken, form, isSame, onEdit, read, state, write } from "./fields.js";

const PAUSE = 800;
const RETRY = 5000;
const MONTH = 30 * 24 * 3600 * 1000;
const client = crypto.getRandomValues(new Uint32Array(2)).join("-");
const prefix = `draft ${state.key} `;
let { version } = state;
let edits = 0;
let saved = 0;
let stored = true;
let ended = false;
let timer;
let turn = Promise.resolve();

export function tell(name) {
  for (const message of document.querySelectorAll("[data-status]")) message.hidden = message.dataset.status !== name;
}

export function forget() {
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
  return (turn = turn.then(() => (always || edits > saved ? send() : true)));
}

function store() {
  try {
    localStorage[prefix + client] = JSON.stringify({ content: read(), version, client, url: state.url, at: Date.now() });
    stored = true;
  } catch {
    stored = false;
  }
}

function later(delay) {
  clearTimeout(timer);
  if (state.url) timer = setTimeout(save, delay);
}

function request(options = {}) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": csrfToken() };
  // A form with no draft on the server only asks whether its submission would arrive.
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
  if (response.status === 400) return !failed("refused");
  if (!response.ok) return failed(response.status < 500 ? "signed-out" : "offline");
  if (!state.url) return true;
  version = reply.version;
  if (edits === sent) forget();
  else store();
  tell(edits > saved ? "saving" : reply.held ? "saved" : "lost");
  if (reply.changed) compare("changed", reply.changed);
  return true;
}

function failed(why) {
  tell(why);
  later(RETRY);
  return false;
}

function conflicted(reply) {
  tell("");
  ended = !("version" in reply);
  if (!ended) compare("stale", reply.content, () => (version = reply.version));
  else if (reply.submitted) compare("submitted", reply.content);
  else tell("lost");
  if (reply.erased || (ended && isSame(reply.content, read()))) forget();
  return false;
}

export function recover() {
  const entries = Object.keys(localStorage)
    .filter((key) => key.startsWith("draft "))
    .map((key) => ({ key, ...JSON.parse(localStorage[key]) }))
    .sort((one, other) => other.at - one.at);
  // A form that came back with an error is newer than anything stored.
  let free = !("unsaved" in form.dataset);
  if (!free) write({});
  for (const entry of entries) {
    const remove = () => localStorage.removeItem(entry.key);
    if (entry.at < Date.now() - MONTH) remove();
    else if (!entry.key.startsWith(prefix) || entry.client === client) continue;
    else if (isSame(entry.content, read())) remove();
    else if (free && (entry.version === version || entry.client === state.client)) {
      free = false;
      write(entry.content);
      if (stored) remove();
    } else compare("recovered", entry.content, remove);
  }
}

onEdit(() => {
  edits += 1;
  store();
  if (state.url && !ended && !document.querySelector(".trouble:not([hidden])")) tell("saving");
  later(PAUSE);
});
addEventListener("online", () => later(0));
addEventListener("pagehide", () => {
  if (state.url && edits > saved && !isComparing() && !ended) request({ keepalive: true }).catch(() => {});
});
addEventListener("beforeunload", (event) => edits > saved && !stored && event.preventDefault());
