// Joins the marker for the accepted changes, and offers it as a link to the editor and as a download.
const offer = byId("offer") && JSON.parse(byId("offer").dataset.settings);
let offered = { accepted: [], rejected: [], reason: "" }, sealed = {};

// Compact ASCII JSON with sorted keys, which is what the seal is a digest of.
function canonical(value) {
  const sorted = (_, part) => part?.constructor === Object
    ? Object.fromEntries(Object.keys(part).sort().map(key => [key, part[key]])) : part;
  const escaped = letter => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value, sorted).replace(/[^ -~]/g, escaped);
}

// The marker's path, and its text below the reason.
async function markerFor(ids) {
  const rows = [...new Set(ids.flatMap(id => offer.rows[id]))];
  const sealable = canonical({ ...offer.facts, changes: rows.map(row => JSON.parse(row)) });
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(sealable)));
  const seal = [...digest.slice(0, 6)].map(byte => byte.toString(16).padStart(2, "0")).join("");
  return { path: offer.stem + seal + offer.suffix, below: offer.opening + rows.join(",\n") + offer.ending };
}

// Empty if it would be too long.
function editorLink(path, text) {
  const quoted = part => encodeURIComponent(part)
    .replace(/[!'()*]/g, mark => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  const readable = part => quoted(part).replace(/%2F|%3A|%2C/g, decodeURIComponent);
  const url = text.length < offer.urlLimit ? offer.link[0] + readable(path) + offer.link[1] + readable(text) : "";
  return quoted(url).length <= offer.urlLimit ? url : "";
}

function download(path, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  make("a", { href, download: path.split("/").pop() }).click();
}

async function showOffer() {
  const shown = offered, ids = shown.accepted.filter(id => id in offer.rows);
  const link = byId("offer-link"), button = byId("offer-download"), notes = [];
  byId("offer").hidden = !shown.accepted.length;
  link.hidden = button.disabled = true;
  if (!dialog.open) return;
  if (!crypto.subtle) notes.push("A browser can seal a marker only on a page that is saved to disk, or served over HTTPS.");
  else if (ids.length) {
    if (sealed.ids !== ids.join()) sealed = { ids: ids.join(), marker: markerFor(ids) };
    const { path, below } = await sealed.marker;
    if (shown !== offered) return;
    const text = (shown.reason || settings.placeholder) + below, url = offer.link ? editorLink(path, text) : "";
    Object.assign(link, { href: url, hidden: !url });
    Object.assign(button, { disabled: !shown.reason, onclick: () => download(path, text) });
    if (offer.link && !url) notes.push("A link for so many changes would be too long.");
    if (url && !shown.reason) notes.push("Give the reason here, or in place of the first line in the editor.");
  }
  const lacking = shown.accepted.length - ids.length;
  if (lacking) notes.push(`The marker leaves out ${counted(lacking, "change")} that only the command can approve.`);
  if (shown.rejected.length) notes.push("A marker restores nothing: what you rejected stays refused.");
  byId("offer-note").textContent = notes.join(" ");
}

if (offer) {
  document.addEventListener("decided", ({ detail }) => {
    offered = detail;
    showOffer();
  });
  new MutationObserver(showOffer).observe(dialog, { attributeFilter: ["open"] });
}
