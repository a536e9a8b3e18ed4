// On a queue's page: sends the autosaves that never reached the server, whose tasks may be gone.
const { unsent: user, token } = document.querySelector("[data-unsent]").dataset;
const headers = { "Content-Type": "application/json", "X-CSRFToken": token };
let sent = false;

for (const key of Object.keys(localStorage).filter((each) => each.startsWith(`draft ${user} `))) {
  const stored = localStorage[key];
  const { url, content, version, client } = JSON.parse(stored);
  if (!url) continue;
  const response = await fetch(url, { method: "PUT", headers, body: JSON.stringify({ content, version, client }) }).catch(() => null);
  // An open tab may have typed on meanwhile.
  if (response?.ok && localStorage[key] === stored) {
    localStorage.removeItem(key);
    sent = true;
  }
}
if (sent) location.reload();
