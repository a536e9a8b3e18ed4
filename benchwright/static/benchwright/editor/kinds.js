// Showing the fields of the chosen kind of item, and trying the item out.
import { chosenKind, csrfToken, form, onEdit, read } from "./fields.js";

function showKind() {
  const chosen = chosenKind();
  if (!chosen) return;
  for (const fields of form.querySelectorAll("[data-kind]")) fields.hidden = fields !== chosen;
  // Criteria that were typed stay in sight, as they must be removed before another kind is saved.
  form.querySelector("[data-open-only]").hidden = chosen.dataset.kind !== "open" && !read().criteria.length;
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
  await showResult(target, result, { method: "POST", body });
  // Criteria are tried by a worker.
  while (result.querySelector("[data-waiting]")) {
    await new Promise((resolve) => setTimeout(resolve, 700));
    await showResult(target, result, {});
  }
  target.ariaBusy = null;
  form.dispatchEvent(new Event("tried"));
});

async function showResult(button, result, request) {
  const response = await fetch(button.dataset.try, { ...request, redirect: "manual" }).catch(() => null);
  const html = response?.ok && (await response.text());
  if (!result.textContent) return;
  if (html) result.innerHTML = html;
  else result.textContent = button.dataset.failed;
}
