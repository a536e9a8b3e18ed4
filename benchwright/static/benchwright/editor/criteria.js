// The rows in which a writer edits criteria, and the ticks with which a verifier questions them.
const box = document.querySelector("#editor [data-criteria]");
const addButton = box?.querySelector("[data-add-criterion]");
const allRows = () => [...box.querySelectorAll(".criterion-row")];
const changed = () => addButton.form.dispatchEvent(new Event("input", { bubbles: true }));

export const hasCriterionRows = Boolean(box);
export const questionTicks = [...document.querySelectorAll("[name=questioned]")];

export function readCriteria() {
  const typed = allRows().map((row) => ({ text: row.querySelector("textarea").value, points: Number(row.querySelector("input").value) }));
  return typed.filter(({ text }) => text.trim());
}

export function writeCriteria(criteria) {
  for (const row of allRows()) row.remove();
  for (const { text, points } of criteria) {
    const row = addRow();
    row.querySelector("textarea").value = text;
    row.querySelector("input").value = points;
  }
  if (criteria.length) box.closest("details").open = true;
}

export const joinedCriteria = (own, others = []) => [...own, ...others.filter((other) => !own.some(({ text }) => text === other.text))];

function addRow(after) {
  const pattern = box.querySelector("template");
  const row = pattern.content.firstElementChild.cloneNode(true);
  if (after) after.after(row);
  else pattern.before(row);
  return row;
}

// The neighbour is the one that moves, so that the focus stays where it is.
function move(row, step) {
  const neighbour = allRows()[allRows().indexOf(row) + step];
  if (!neighbour) return;
  if (step < 0) row.after(neighbour);
  else row.before(neighbour);
  changed();
}

box?.addEventListener("click", ({ target }) => {
  const row = target.closest(".criterion-row");
  if (target === addButton) {
    addRow().querySelector("textarea").focus();
  } else if (target.dataset.move) {
    move(row, Number(target.dataset.move));
  } else if (target.matches("[data-remove-criterion]")) {
    (row.nextElementSibling.querySelector("textarea") ?? addButton).focus();
    row.remove();
    changed();
  }
});

box?.addEventListener("keydown", (event) => {
  const row = event.target.closest(".criterion-row");
  if (!row || event.target.matches("button") || event.isComposing || event.keyCode === 229) return;
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (event.altKey && step) move(row, step);
  else if (event.key === "Enter" && !(event.shiftKey || event.ctrlKey || event.metaKey)) addRow(row).querySelector("textarea").focus();
  else return;
  event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  const tick = event.altKey && !event.ctrlKey && questionTicks[event.code.match(/^Digit([1-9])$/)?.[1] - 1];
  if (!tick) return;
  event.preventDefault();
  tick.click();
});
