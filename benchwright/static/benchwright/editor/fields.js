// The editor's form as one value, in the shape that the API gives an autosave.
import { hasCriterionRows, questionTicks, readCriteria, writeCriteria } from "./criteria.js";
import { hasMessageRows, readMessages, writeMessages } from "./messages.js";

export const form = document.getElementById("editor");
export const state = JSON.parse(document.getElementById("editor-state").textContent);

const TEXTS = ["question", "category", "subcategory", "reference", "comment", "answer", "started_from", "kind"];
const rows = form.querySelector("[data-rows]");
// The radio buttons with which an adjudicator chooses a revision.
const versions = form.elements.version;
const addButton = form.querySelector("[data-add-row]");
const allRows = () => [...rows.querySelectorAll(".evidence-row")];
const boxes = (row) => [row.querySelector("input"), row.querySelector("textarea")];
const reasons = () => [...document.querySelectorAll("[data-dismiss]")];
export const chosenKind = () => form.querySelector(`[data-kind="${form.elements.kind?.value}"]`);
const payloadBoxes = () => [...(chosenKind()?.querySelectorAll("[data-field]") ?? [])];
const versionLabel = (number) => [...(versions ?? [])].find((radio) => Number(radio.value) === number)?.labels[0].textContent.trim();
// An autosave that came through the API may have a list here.
const typed = (value) => (Array.isArray(value) ? value.map((entry) => `${entry}`.replaceAll("\n", "\n  ")).join("\n") : (value ?? ""));

export function read() {
  const content = {};
  for (const name of TEXTS) if (form.elements[name]) content[name] = form.elements[name].value;
  if (versions) content.version = Number(versions.value);
  if (form.elements.pasted?.value) content.pasted = Number(form.elements.pasted.value);
  if (hasMessageRows) content.history = readMessages();
  if (hasCriterionRows) content.criteria = readCriteria();
  if (questionTicks.length) content.questioned = questionTicks.filter((tick) => tick.checked).map((tick) => Number(tick.value));
  if (rows) {
    const filled = allRows().map(boxes).filter(([url, quote]) => url.value || quote.value);
    content.evidences = filled.map(([url, quote]) => ({ url: url.value, quote: quote.value }));
  }
  if (chosenKind()) content.payload = Object.fromEntries(payloadBoxes().map((box) => [box.dataset.field, box.value]));
  const given = reasons().filter((box) => box.value);
  if (given.length) content.dismiss = Object.fromEntries(given.map((box) => [box.dataset.dismiss, box.value]));
  return content;
}

export function write(content) {
  for (const name of TEXTS) if (form.elements[name] && name in content) form.elements[name].value = content[name];
  if (form.elements.pasted && "pasted" in content) form.elements.pasted.value = content.pasted;
  if (versions && content.version) versions.value = content.version;
  for (const box of content.payload ? payloadBoxes() : []) box.value = typed(content.payload[box.dataset.field]) || (box.options?.[0].value ?? "");
  if (hasMessageRows && content.history) writeMessages(content.history);
  if (hasCriterionRows && content.criteria) writeCriteria(content.criteria);
  for (const tick of content.questioned ? questionTicks : []) tick.checked = content.questioned.includes(Number(tick.value));
  if (rows && content.evidences) {
    while (allRows().length < content.evidences.length) addRow();
    for (const row of allRows().slice(Math.max(1, content.evidences.length))) row.remove();
    allRows().map(boxes).forEach(([url, quote], at) => {
      url.value = content.evidences[at]?.url ?? "";
      quote.value = content.evidences[at]?.quote ?? "";
    });
  }
  for (const box of reasons()) box.value = content.dismiss?.[box.dataset.dismiss] ?? box.value;
  changed();
}

// For comparing two texts by eye, and for telling whether they differ.
export function asText(content, against = content) {
  const labels = ["question", "category", "subcategory", "kind"].filter((name) => name in against && content[name] !== against[name]);
  const payload = Object.keys(content.payload ?? {}).sort().map((name) => typed(content.payload[name]));
  const cited = (content.evidences ?? []).map(({ url, quote }) => `“${quote}” ${url}`.trim());
  const criteria = (content.criteria ?? []).map(({ text, points }) => `${points} ${text}`);
  const questioned = content.questioned?.map((number) => `? ${number}`).join(" ");
  const chosen = against.version && content.version !== against.version && versionLabel(content.version);
  const transcript = ({ history }) => history?.map((message) => `${message.role}: ${message.content}`).join("\n");
  const earlier = "history" in against && transcript(content) !== transcript(against) && transcript(content);
  return [chosen, earlier, ...[...labels, "reference", "comment", "answer"].map((name) => content[name]), ...payload, ...criteria, questioned, ...cited].filter(Boolean).join("\n\n");
}

export const isSame = (one, other) => asText(one, other) === asText(other, one);

export function onEdit(listener) {
  // The inputs of the checks belong to the form, but lie outside it.
  document.addEventListener("input", (event) => (event.target.form ?? event.target) === form && listener());
}

// Signing in again, in another tab, changes the token.
export const csrfToken = () => document.cookie.match(/(?:^|; )benchwright_csrf=(\w+)/)?.[1] ?? "";

const changed = () => form.dispatchEvent(new Event("input", { bubbles: true }));

function addRow() {
  const row = allRows()[0].cloneNode(true);
  for (const box of boxes(row)) box.value = "";
  addButton.before(row);
  return row;
}

rows?.addEventListener("click", (event) => {
  if (event.target === addButton) {
    addRow().querySelector("input").focus();
  } else if (event.target.matches("[data-remove-row]")) {
    // One row always stays, as the pattern for new ones.
    if (allRows().length === 1) addRow();
    event.target.parentElement.remove();
    addButton.focus();
    changed();
  }
});
