// The task editor, the edit form and the form for a new question.
import { discardStored, recover, save, submitting, showStatus } from "./autosave.js";
import { compare, isComparing, showComparison } from "./compare.js";
import { joinedCriteria } from "./criteria.js";
import { csrfToken, form, isSame, read, state, write } from "./fields.js";
import "./kinds.js";
import "./library.js";
import { unsentComment } from "./live.js";

const leavingForms = [form, document.getElementById("leave")];
let saving = false;
let cleared = false;

// How many of the reference's characters were pasted. Deleting text cannot leave more than it has.
const { pasted, reference } = form.elements;
if (pasted) {
  let kept = 0;
  pasted.value ||= 0;
  reference.addEventListener("beforeinput", () => (kept = reference.value.length - (reference.selectionEnd - reference.selectionStart)));
  reference.addEventListener("input", ({ inputType }) => {
    const added = ["insertFromPaste", "insertFromDrop"].includes(inputType) ? reference.value.length - kept : 0;
    pasted.value = Math.min(Math.min(Number(pasted.value), kept) + added, reference.value.length);
  });
}

recover();
if (state.other && !isSame(state.other, read())) {
  // Having seen the newer revision, a curator may save over it.
  const seen = () => form.elements.revision && (form.elements.revision.value = state.version);
  compare("changed", state.other, form.querySelector("[data-shortcut]") && seen);
}
form.querySelector("[data-first] textarea").focus({ preventScroll: true });
form.querySelector(".notice.error")?.scrollIntoView({ block: "nearest" });

// The second half of a double click must not land on the next task.
const buttons = form.querySelectorAll(":scope > .actions button");
for (const button of buttons) button.disabled = true;
setTimeout(() => buttons.forEach((button) => (button.disabled = false)), 500);

// The page is left only once the server has the text, and is known to be there.
document.addEventListener("submit", async (event) => {
  const { target, submitter } = event;
  if (!leavingForms.includes(target) || cleared) return;
  event.preventDefault();
  if (unsentComment()) {
    showStatus("comment");
    return unsentComment().focus();
  }
  if (saving) return;
  saving = true;
  const safe = await save(target === form);
  saving = false;
  if (isComparing()) showComparison();
  if (!safe) return;
  target.elements.csrfmiddlewaretoken.value = csrfToken();
  // A form cannot be submitted again from within its own submit event.
  setTimeout(() => {
    if (target === form) submitting();
    saving = cleared = true;
    target.requestSubmit(submitter);
    cleared = false;
    // In case the person stops the page from loading.
    setTimeout(() => (saving = false), 3000);
  });
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-abandon]")) discardStored();
  if (target.matches("[data-take-criteria]")) {
    write({ criteria: joinedCriteria(read().criteria, state.starts.criteria.criteria) });
    form.querySelector("[name=criterion-text]").focus();
  }
  const name = target.dataset.start;
  if (!name) return;
  const text = state.starts[name];
  const start = { ...text, started_from: name };
  const typed = read().reference;
  const ownWords = typed.trim() && !Object.values(state.starts).some((each) => each.reference === typed);
  const ownCriteria = text.criteria && read().criteria.length && !isSame({ criteria: text.criteria }, { criteria: read().criteria });
  if (ownWords || ownCriteria) {
    compare("start", start, () => {});
    showComparison();
  } else {
    write(start);
    form.elements.reference.focus();
  }
});

document.addEventListener("keydown", (event) => {
  // While an input method is composing, Enter belongs to it.
  if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
  const owner = event.target.form;
  if (!(event.ctrlKey || event.metaKey)) {
    // Enter in a box of one line would submit half-written work.
    if (event.target.matches("input") && (leavingForms.includes(owner) || event.target.matches("[data-reply]"))) event.preventDefault();
    if (event.target.matches("[data-reply]")) event.target.nextElementSibling.click();
    return;
  }
  event.preventDefault();
  if (event.repeat || owner?.id === "leave") return;
  if (owner?.matches("[data-commenting]")) return owner.requestSubmit();
  const main = form.querySelector("[data-shortcut]");
  const back = form.querySelector("[value=revise]");
  if (event.shiftKey) back?.click();
  // Someone who has typed an objection does not mean to accept: offer to send it back.
  else if (back && (form.elements.comment.value.trim() || read().questioned?.length) && event.target !== main) back.focus();
  else main?.click();
});
