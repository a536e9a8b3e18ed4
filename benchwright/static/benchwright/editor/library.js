// Passages of the project's library beside the editor. One key adds a passage as evidence.
import { csrfToken, onEdit, read, write } from "./fields.js";

const PAUSE = 600;
const pane = document.querySelector("[data-library]");
const box = pane?.querySelector("input");
const list = pane?.querySelector("[data-passages]");
let timer;
let last;

async function suggest() {
  const { question = "", reference = "" } = read();
  const wanted = box.value.trim() ? { words: box.value } : { question, reference };
  const key = JSON.stringify(wanted);
  if (key === last) return;
  last = key;
  const body = new URLSearchParams({ ...wanted, csrfmiddlewaretoken: csrfToken() });
  const response = await fetch(pane.dataset.library, { method: "POST", body, redirect: "manual" }).catch(() => null);
  const html = response?.ok && (await response.text());
  if (key !== last) return;
  if (html) list.innerHTML = html;
  else last = null;
}

function suggestSoon() {
  clearTimeout(timer);
  timer = setTimeout(suggest, PAUSE);
}

function cite(button) {
  const quote = button.closest(".passage").querySelector("blockquote").textContent;
  const { evidences } = read();
  if (!evidences.some((each) => each.quote === quote)) write({ evidences: [...evidences, { url: button.dataset.cite, quote }] });
}

if (pane) {
  suggest();
  onEdit(suggestSoon);
  box.addEventListener("input", suggestSoon);
  list.addEventListener("click", ({ target }) => target.closest("[data-cite]") && cite(target.closest("[data-cite]")));
  document.addEventListener("keydown", (event) => {
    // By the key's place, since Alt changes the character on some keyboards.
    const button = event.altKey && !event.ctrlKey && list.querySelectorAll("[data-cite]")[event.code.replace("Digit", "") - 1];
    if (!button) return;
    event.preventDefault();
    cite(button);
  });
}
