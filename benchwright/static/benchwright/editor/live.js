// The parts that the server draws again without a new page: the preview, the checks and the thread.
import { setMaths } from "../maths.js";
import { showStatus, troubleWith } from "./autosave.js";
import { csrfToken, form, onEdit, state } from "./fields.js";

const PAUSE = 500;
const LONGEST_WAIT = 30000;
const live = document.querySelector("[data-live]");
const commenting = document.querySelector("[data-commenting]");
const storageKey = `draft remark ${state.key}`;
let timer;
let asked = 0;
let wait = PAUSE;

function post(url, source) {
  const body = new FormData(source);
  body.set("csrfmiddlewaretoken", csrfToken());
  // A redirect leads to the login page, which must not be taken for the answer.
  return fetch(url, { method: "POST", body, redirect: "manual", headers: { "X-In-Place": "1" } }).catch(() => null);
}

async function refresh() {
  const number = ++asked;
  const response = await post(live.dataset.live, form);
  const html = response?.ok && (await response.text());
  if (!html || number !== asked) return;
  if (!live.contains(document.activeElement)) {
    live.innerHTML = html;
    setMaths(live);
  }
  awaitReading();
}

// A worker reads the claims. Ask for what it found, less and less often, in case there is none.
function awaitReading() {
  if (!live.querySelector("[data-waiting]") || wait > LONGEST_WAIT) return;
  timer = setTimeout(refresh, wait);
  wait *= 1.2;
}

// On a narrow screen the side column lies below the form, so the checks move in above its buttons.
const checks = document.querySelector("aside > .live");
const aside = checks?.parentElement;
const narrow = matchMedia("(max-width: 1000px)");

function placeChecks() {
  if (narrow.matches) form.querySelector(":scope > .actions").before(checks);
  else aside.prepend(checks);
}

if (checks) {
  placeChecks();
  narrow.addEventListener("change", placeChecks);
}

if (live) {
  form.addEventListener("tried", refresh);
  awaitReading();
  onEdit(() => {
    clearTimeout(timer);
    wait = PAUSE;
    timer = setTimeout(refresh, PAUSE);
  });
}

if (commenting) {
  const { text } = commenting.elements;
  text.value ||= JSON.parse(localStorage[storageKey] ?? "{}").text ?? "";
  if (text.value) commenting.closest("details").open = true;
  text.addEventListener("input", () => (localStorage[storageKey] = JSON.stringify({ text: text.value, at: Date.now() })));
}

commenting?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = commenting.querySelector("button");
  if (button.disabled) return;
  button.disabled = true;
  const response = await post(commenting.action, commenting);
  button.disabled = false;
  const refused = [400, 409].includes(response?.status);
  commenting.querySelector("[role=alert]").textContent = refused ? await response.text() : "";
  if (response?.ok) {
    document.querySelector("[data-thread]").innerHTML = await response.text();
    commenting.reset();
    localStorage.removeItem(storageKey);
    commenting.elements.text.focus();
  } else if (!refused) showStatus(troubleWith(response));
});

export const unsentComment = () => (commenting?.elements.text.value.trim() ? commenting.elements.text : null);
