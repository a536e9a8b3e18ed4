// Conveniences only: every page works without this file.
const menu = document.querySelector(".menu");
document.addEventListener("click", (event) => {
  if (!menu.contains(event.target)) menu.open = false;
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && menu.open) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// On a phone the side bar is a strip, and the current stage may be off its end.
const here = document.querySelector(".side [aria-current]");
if (here) here.parentElement.scrollLeft = here.offsetLeft - innerWidth / 3;

const localTime = new Intl.DateTimeFormat(document.documentElement.lang, {
  dateStyle: "medium",
  timeStyle: "short",
  hourCycle: "h23",
});
for (const time of document.querySelectorAll("time")) {
  time.textContent = localTime.format(new Date(time.dateTime));
}

document.addEventListener("click", (event) => {
  const rows = event.target.closest("[data-rows]");
  const add = rows?.querySelector("[data-add-row]");
  const clear = (row) => row.querySelectorAll("input, textarea").forEach((box) => (box.value = ""));
  if (event.target === add) {
    const row = rows.firstElementChild.cloneNode(true);
    clear(row);
    add.before(row);
    row.querySelector("input").focus();
  } else if (event.target.matches("[data-remove-row]")) {
    const row = event.target.parentElement;
    // One row always stays, as the pattern for new ones.
    if (rows.querySelectorAll("[data-remove-row]").length > 1) row.remove();
    else clear(row);
    add.focus();
  }
});

const editor = document.querySelector("[data-editor]");
if (editor) {
  let unsaved = "unsaved" in editor.dataset;
  editor.addEventListener("input", () => (unsaved = true));
  editor.addEventListener("submit", () => (unsaved = false));
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
  editor.querySelector("textarea").focus({ preventScroll: true });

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
}
