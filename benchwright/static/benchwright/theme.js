// Loaded before the first paint, so that a chosen theme does not flash the other one.
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;

document.addEventListener("click", (event) => {
  if (!event.target.closest("[data-theme-switch]")) return;
  const root = document.documentElement.dataset;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.theme = localStorage.theme = (root.theme ?? system) === "dark" ? "light" : "dark";
});
