// Two texts side by side. Neither is touched until the person chooses.
import { joinedCriteria } from "./criteria.js";
import { asText, form, onEdit, read, state, write } from "./fields.js";

const panel = document.querySelector("[data-compare]");
const waiting = [];

export const isComparing = () => waiting.some((each) => each.onChoice);
export const showComparison = () => panel.focus();

// `why` names one of the panel's messages. With no `onChoice`, there is nothing to choose.
export function compare(why, other, onChoice) {
  const at = waiting.findIndex((each) => each.why === why && !each.onChoice);
  waiting.splice(at < 0 ? waiting.length : at, 1, { why, other, onChoice });
  show();
}

function show() {
  waiting.sort((one, other) => !one.onChoice - !other.onChoice);
  panel.hidden = !waiting.length;
  if (panel.hidden) return;
  const [{ why, other, onChoice }] = waiting;
  for (const message of panel.querySelectorAll("[data-why]")) message.hidden = message.dataset.why !== why;
  panel.querySelector("[data-mine]").textContent = asText(read(), other);
  panel.querySelector("[data-other]").textContent = asText(other, read());
  panel.querySelector(".actions").hidden = !onChoice;
}

// A field of one line, such as a tolerance, cannot hold both values.
function joinedField(own, other) {
  if (!`${own}${other}`.includes("\n")) return own || other;
  return [...new Set([own, other])].filter(Boolean).join("\n");
}

function joined(mine, other) {
  const both = { evidences: mine.evidences };
  for (const name of ["reference", "comment", "answer"]) {
    both[name] = [...new Set([mine[name], other[name]])].filter(Boolean).join("\n\n");
  }
  if (mine.payload && mine.kind === other.kind) {
    both.payload = Object.fromEntries(Object.entries(mine.payload).map(([name, own]) => [name, joinedField(own, other.payload[name])]));
  }
  // What was left alone here follows the other side's correction.
  for (const name of ["question", "category", "subcategory"]) {
    if (name in other && mine[name] === state.base?.[name]) both[name] = other[name];
  }
  const isNew = (theirs) => !mine.evidences.some((own) => own.url === theirs.url && own.quote === theirs.quote);
  if (mine.evidences) both.evidences = [...mine.evidences, ...(other.evidences ?? []).filter(isNew)];
  if (mine.criteria) both.criteria = joinedCriteria(mine.criteria, other.criteria);
  if (mine.questioned) both.questioned = [...mine.questioned, ...(other.questioned ?? [])];
  both.started_from = mine.started_from || other.started_from || "";
  return both;
}

onEdit(show);
panel.addEventListener("click", (event) => {
  const keep = event.target.dataset.keep;
  if (!keep) return;
  const { other, onChoice } = waiting.shift();
  onChoice();
  write({ mine: {}, other, both: joined(read(), other) }[keep]);
  form.querySelector("[data-first] textarea").focus();
});
