// The rows in which the messages before a question are edited.
const box = document.querySelector("#editor [data-messages]");
const addButton = box?.querySelector("[data-add-message]");
const allRows = () => [...box.querySelectorAll(".message-row")];

export const hasMessageRows = Boolean(box);

export function readMessages() {
  const typed = allRows().map((row) => ({ role: row.querySelector("select").value, content: row.querySelector("textarea").value }));
  return typed.filter(({ content }) => content.trim());
}

export function writeMessages(messages) {
  for (const row of allRows()) row.remove();
  for (const { role, content } of messages) addRow(role).querySelector("textarea").value = content;
}

function addRow(role) {
  const pattern = box.querySelector("template");
  const row = pattern.content.firstElementChild.cloneNode(true);
  row.querySelector("select").value = role;
  pattern.before(row);
  return row;
}

box?.addEventListener("click", ({ target }) => {
  if (target === addButton) {
    const lastRole = allRows().at(-1)?.querySelector("select").value;
    addRow(lastRole === "user" ? "assistant" : "user").querySelector("textarea").focus();
    return;
  }
  if (target.matches("[data-remove-messages]")) {
    writeMessages([]);
    addButton.focus();
  } else if (target.matches("[data-remove-message]")) {
    const row = target.parentElement;
    // The next row's button, so that several can be removed from the keyboard.
    (row.nextElementSibling.querySelector("[data-remove-message]") ?? addButton).focus();
    row.remove();
  } else {
    return;
  }
  addButton.form.dispatchEvent(new Event("input", { bubbles: true }));
});
