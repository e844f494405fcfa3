"use strict";
// The page is whole without this script, which fetches it again and replaces each [data-live] part that has changed.
// Forms are outside those parts, so what is being typed stays.
const REFRESH_MS = 15000;
let refreshing = false;
let signedOut = false;

function showProblem(id) {
  for (const notice of document.querySelectorAll(".refresh .notice")) notice.hidden = notice.id !== id;
  document.querySelector("main").classList.toggle("stale", id !== null);
}

function replacePart(part, fresh) {
  if (part.innerHTML === fresh.innerHTML) return;
  const focused = part.contains(document.activeElement) ? document.activeElement.getAttribute("href") : null;
  part.replaceChildren(...fresh.childNodes);
  if (focused === null) return;
  const link = [...part.querySelectorAll("a")].find((each) => each.getAttribute("href") === focused);
  part.tabIndex = -1;
  (link ?? part).focus({ preventScroll: true });
}

// Only the main element is parsed, since the new page's styles have a nonce that this page's policy does not know.
function update(html) {
  const main = html.slice(html.search(/<main\b/), html.search(/<\/main>/));
  const fresh = new DOMParser().parseFromString(main, "text/html");
  const parts = [...document.querySelectorAll("[data-live]")];
  if (parts.length !== fresh.querySelectorAll("[data-live]").length) return location.reload();
  for (const part of parts) replacePart(part, fresh.getElementById(part.id));
}

async function refresh() {
  if (refreshing || signedOut || document.hidden) return;
  refreshing = true;
  try {
    const reply = await fetch(location.href, { redirect: "manual", signal: AbortSignal.timeout(REFRESH_MS) });
    signedOut = reply.type === "opaqueredirect" || reply.status === 401;
    if (reply.ok) update(await reply.text());
    showProblem(reply.ok ? null : signedOut ? "signed-out" : "cannot-update");
  } catch {
    showProblem("cannot-update");
  }
  refreshing = false;
}

setInterval(refresh, REFRESH_MS);
document.addEventListener("visibilitychange", refresh);
window.addEventListener("pageshow", (event) => event.persisted && refresh());
