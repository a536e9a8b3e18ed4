// On a queue's page: sends the autosaves that never reached the server, whose tasks may be gone.
// One that the server will not take is not sent again. It is shown until the person discards it.
const { unsent: user, token } = document.querySelector("[data-unsent]").dataset;
const headers = { "Content-Type": "application/json", "X-CSRFToken": token };
const refusedList = document.querySelector("[data-refused]");
const MONTH = 30 * 24 * 3600 * 1000;
let sent = false;

function showRefused(key, content) {
  const row = refusedList.querySelector("template").content.firstElementChild.cloneNode(true);
  const cited = (content.evidences ?? []).map(({ url, quote }) => `“${quote}” ${url}`);
  const texts = [content.question, content.reference, content.comment, content.answer, ...Object.values(content.payload ?? {}), ...(content.criteria ?? []).map(({ text }) => text), ...cited];
  row.querySelector(".text").textContent = texts.filter(Boolean).join("\n\n");
  row.querySelector("button").addEventListener("click", () => {
    localStorage.removeItem(key);
    row.remove();
    refusedList.hidden = !refusedList.querySelector("details");
  });
  refusedList.append(row);
  refusedList.hidden = false;
}

async function send(key, stored) {
  const entry = JSON.parse(stored);
  const { url, content, version, client } = entry;
  const response = await fetch(url, { method: "PUT", headers, body: JSON.stringify({ content, version, client }) }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  // An open tab may have typed on meanwhile.
  if (!reply || localStorage[key] !== stored) return;
  if (response.ok || reply.erased) {
    localStorage.removeItem(key);
    sent ||= response.ok;
  } else if ([400, 404, 409].includes(response.status)) {
    localStorage[key] = JSON.stringify({ ...entry, ended: true });
    showRefused(key, content);
  }
}

for (const [key, stored] of Object.entries(localStorage).filter(([each]) => each.startsWith(`draft ${user} `))) {
  const { url, content, ended, at } = JSON.parse(stored);
  if (at < Date.now() - MONTH) localStorage.removeItem(key);
  else if (ended) showRefused(key, content);
  else if (url) await send(key, stored);
}
if (sent) location.reload();
