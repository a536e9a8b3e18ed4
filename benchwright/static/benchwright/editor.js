// The task editor and the edit form.
const editor = document.querySelector("[data-editor]");
const evidence = editor.querySelector("[data-rows]");
const addButton = editor.querySelector("[data-add-row]");
const boxesOf = (parent) => [...parent.querySelectorAll("textarea, input[type=text]")];

function addRow() {
  const row = evidence.firstElementChild.cloneNode(true);
  for (const box of boxesOf(row)) box.value = "";
  addButton.before(row);
  return row;
}

evidence?.addEventListener("click", (event) => {
  if (event.target === addButton) {
    addRow().querySelector("input").focus();
  } else if (event.target.matches("[data-remove-row]")) {
    // One row always stays, as the pattern for new ones.
    if (evidence.querySelectorAll("[data-remove-row]").length === 1) addRow();
    event.target.parentElement.remove();
    addButton.focus();
    keepDraft();
  }
});

// The tab keeps what was typed, so that a reload or an ended login does not lose it.
const draftKey = `draft ${editor.dataset.editor}`;
let unsaved = "unsaved" in editor.dataset;
function keepDraft() {
  unsaved = true;
  sessionStorage[draftKey] = JSON.stringify(boxesOf(editor).map((box) => box.value));
}
if (!unsaved && sessionStorage[draftKey]) {
  const values = JSON.parse(sessionStorage[draftKey]);
  while (evidence && boxesOf(editor).length < values.length) addRow();
  boxesOf(editor).forEach((box, at) => (box.value = values[at] ?? ""));
}
editor.addEventListener("input", keepDraft);
editor.addEventListener("submit", () => (unsaved = false));
editor.querySelector("[data-abandon]")?.addEventListener("click", () => {
  unsaved = false;
  delete sessionStorage[draftKey];
});
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
editor.querySelector("textarea").focus({ preventScroll: true });

// The second half of a double click must not land on the next task.
const buttons = editor.querySelectorAll(".actions button");
for (const button of buttons) button.disabled = true;
setTimeout(() => buttons.forEach((button) => (button.disabled = false)), 600);

document.addEventListener("keydown", (event) => {
  // While an input method is composing, Enter belongs to it.
  if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
  const button = editor.querySelector("[data-shortcut]");
  if (!(event.ctrlKey || event.metaKey)) {
    // Enter in the URL box would submit half-written work.
    if (event.target.matches("[data-rows] input")) event.preventDefault();
  } else if (button && !event.repeat) {
    event.preventDefault();
    // Someone who has typed an objection does not mean to accept: offer to send it back.
    if (button.value === "accept" && editor.comment.value.trim()) button.nextElementSibling.focus();
    else button.click();
  }
});
