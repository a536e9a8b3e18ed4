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
for (const here of document.querySelectorAll(":is(.side, .tabs.section) [aria-current]")) {
  here.parentElement.scrollLeft = here.offsetLeft - innerWidth / 3;
}

const localTime = new Intl.DateTimeFormat(document.documentElement.lang, {
  dateStyle: "medium",
  timeStyle: "short",
  hourCycle: "h23",
});
for (const time of document.querySelectorAll("time")) {
  time.textContent = localTime.format(new Date(time.dateTime));
}

document.querySelector("[data-tick-all]")?.addEventListener("change", (event) => {
  for (const box of document.querySelectorAll("[form=bulk]")) box.checked = event.target.checked;
});

// A page that shows a new secret is the answer to a POST, which a reload must not repeat.
if (document.querySelector(".secret")) history.replaceState(null, "", location.href);

// The editor keeps its copy of a submission until a page confirms it.
if (sessionStorage.submitted && document.querySelector(".notice.success")) localStorage.removeItem(sessionStorage.submitted);
delete sessionStorage.submitted;
