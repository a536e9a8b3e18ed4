// Sets the TeX that the server has marked. KaTeX is loaded only by a page that has some.
const folder = new URL("../vendor/katex/", import.meta.url);
let loading;

function loadScript(name) {
  const script = Object.assign(document.createElement("script"), { src: folder + name });
  document.head.append(script);
  return new Promise((loaded) => (script.onload = loaded));
}

async function load() {
  const style = Object.assign(document.createElement("link"), { rel: "stylesheet", href: `${folder}katex.min.css` });
  document.head.append(style);
  await loadScript("katex.min.js");
  // It adds \ce and \pu to KaTeX, so it must come second.
  await loadScript("mhchem.min.js");
}

export async function setMaths(root) {
  const formulas = root.querySelectorAll(".prose .math");
  if (formulas.length) await (loading ??= load());
  for (const formula of formulas) {
    if (formula.firstElementChild) continue;
    const displayMode = formula.classList.contains("block");
    const options = { displayMode, strict: false, maxSize: 20, errorColor: "var(--bad)" };
    const typed = formula.textContent;
    try {
      katex.render(typed, formula, options);
    } catch (error) {
      // KaTeX's own mark is a style attribute, which the content policy forbids.
      const mark = { className: "tex-error", textContent: typed, title: error.message };
      formula.replaceChildren(Object.assign(document.createElement("span"), mark));
    }
  }
}

setMaths(document);
