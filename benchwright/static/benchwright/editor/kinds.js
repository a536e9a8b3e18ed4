// Showing the fields of the chosen kind of item, and trying the item out.
import { chosenKind, csrfToken, form, onEdit } from "./fields.js";

function showKind() {
  const chosen = chosenKind();
  if (!chosen) return;
  for (const fields of form.querySelectorAll("[data-kind]")) fields.hidden = fields !== chosen;
  const { reference } = form.elements;
  reference.labels[0].textContent = chosen.dataset.reference;
  reference.parentElement.classList.toggle("source", "code" in chosen.dataset);
  reference.spellcheck = !("code" in chosen.dataset);
  reference.rows = chosen.dataset.kind === "open" || "code" in chosen.dataset ? 7 : 1;
}

showKind();
onEdit(() => {
  showKind();
  // A result must not outlast the text that it was of.
  if (!document.activeElement.matches("[data-reply]")) {
    for (const result of form.querySelectorAll(".trial [role=status]")) result.replaceChildren();
  }
});

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-try]") || target.ariaBusy) return;
  const trial = target.closest(".trial");
  const result = trial.querySelector("[role=status]");
  const body = new FormData(target.form);
  body.set("csrfmiddlewaretoken", csrfToken());
  body.set("reply", trial.querySelector("[data-reply]")?.value ?? "");
  target.ariaBusy = "true";
  result.textContent = target.dataset.waiting;
  const response = await fetch(target.dataset.try, { method: "POST", body, redirect: "manual" }).catch(() => null);
  const html = response?.ok && (await response.text());
  target.ariaBusy = null;
  if (!result.textContent) return;
  if (html) result.innerHTML = html;
  else result.textContent = target.dataset.failed;
});
