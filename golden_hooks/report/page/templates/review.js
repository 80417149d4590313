"use strict";
// Adds a filter, keys and copy buttons. The page is complete without them.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const cards = all("article");
const filter = document.getElementById("filter");
const links = new Map(cards.map(card => [card, []]));
for (const link of all("nav a, .sheet a")) {
  links.get(document.getElementById(link.hash.slice(1))).push(link);
}
let current = null;

function select(card) {
  if (current) links.get(current)[0].removeAttribute("aria-current");
  current = card;
  const link = links.get(card)[0], list = link.closest("ol");
  link.setAttribute("aria-current", "true");
  list.scrollTop = link.offsetTop - list.offsetTop - list.clientHeight / 2;
}

function step(direction) {
  const shown = cards.filter(card => !card.hidden);
  const inSight = card => {
    const box = card.getBoundingClientRect();
    return box.bottom > 20 && box.top < innerHeight;
  };
  // After scrolling by hand, go on from what is on the screen.
  const card = shown.includes(current) && inSight(current)
    ? shown[shown.indexOf(current) + direction]
    : shown.find(inSight) ?? shown[0];
  card?.focus({ preventScroll: true });
  card?.scrollIntoView();
}

const texts = new Map();
function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const card of cards) {
    if (!texts.has(card)) texts.set(card, card.textContent.toLowerCase());
    card.hidden = !words.every(word => texts.get(card).includes(word));
    for (const link of links.get(card)) link.parentNode.hidden = card.hidden;
  }
  for (const value of all(".added li")) {
    const text = value.textContent.toLowerCase();
    value.hidden = !words.every(word => text.includes(word));
  }
  for (const sheet of all(".sheet, .added")) sheet.hidden = !sheet.querySelector("li:not([hidden])");
  const count = cards.filter(card => !card.hidden).length;
  document.getElementById("matches").textContent =
    words.length ? `${count} of ${cards.length} entries` : "";
}

for (const code of all(".command code")) {
  const button = make("button", { textContent: "Copy" });
  button.onclick = () => {
    // Unlike navigator.clipboard, this works in a sandboxed frame and over plain HTTP.
    getSelection().selectAllChildren(code);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  };
  button.onblur = () => { button.textContent = "Copy"; };
  code.after(button);
}

if (filter) {
  filter.parentNode.hidden = false;
  filter.oninput = applyFilter;
  for (const card of cards) card.addEventListener("focusin", () => select(card));
  const keys = {
    j: () => step(1),
    k: () => step(-1),
    "/": () => filter.focus(),
  };
  addEventListener("keydown", event => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const action = event.target === filter ? event.key === "Enter" && keys.j : keys[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}
