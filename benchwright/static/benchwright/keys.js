// One key presses the button that names it in data-key: in the current data-step, if it is in one.
{
  const steps = [...document.querySelectorAll("[data-step]")];
  const memory = `step ${location.pathname}${location.search}`;
  let current;
  let leaving = false;

  function mark(at) {
    current?.classList.remove("current");
    current = steps[Math.max(0, Math.min(at, steps.length - 1))];
    current?.classList.add("current");
  }

  function show() {
    current?.focus({ preventScroll: true });
    current?.scrollIntoView({ block: "nearest" });
  }

  // After a decision, the step that takes its place is the current one.
  const resumed = sessionStorage[memory];
  delete sessionStorage[memory];
  mark(Number(resumed ?? 0));
  if (resumed) show();

  steps.forEach((step, at) => step.addEventListener("focusin", () => mark(at)));
  document.addEventListener("submit", (event) => {
    leaving = true;
    sessionStorage[memory] = Math.max(0, steps.indexOf(steps.includes(event.target) ? event.target : current));
  });
  addEventListener("pageshow", () => (leaving = false));

  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
    const composing = event.isComposing || event.keyCode === 229;
    if (typing || composing || leaving || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    if (current && (key === "j" || key === "k")) {
      mark(steps.indexOf(current) + (key === "j" ? 1 : -1));
      show();
    } else if (!event.repeat) {
      const buttons = [...document.querySelectorAll("[data-key]")];
      const usable = (button) => [null, current].includes(button.closest("[data-step]"));
      buttons.find((button) => button.dataset.key === key && usable(button))?.click();
    }
  });
}
