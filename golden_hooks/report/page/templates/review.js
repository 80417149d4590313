"use strict";
// Adds a filter, keys, sliders and copy buttons. The page is complete without them.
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

function slider(frames) {
  const stack = make("div", { className: "stack" });
  const range = make("input", { type: "range", value: 50 });
  range.setAttribute("aria-label", "Before on the left, after on the right");
  range.oninput = () => stack.style.setProperty("--at", `${range.value}%`);
  range.oninput();
  stack.append(...frames.map(frame => frame.cloneNode(true)), range);
  const sharp = frames[0].closest(".sharp") ? " sharp" : "";
  const figure = make("figure", { className: `slider${sharp}` });
  figure.append(make("figcaption", { textContent: "Before ⇆ after" }), stack);
  return figure;
}

for (const pictures of all(".pictures")) {
  const frames = all(".before, .after", pictures.firstElementChild);
  if (frames.length < 2) continue;
  const button = make("button", { textContent: "Slider" });
  button.setAttribute("aria-pressed", "false");
  button.onclick = () => {
    const open = pictures.querySelector(".slider");
    if (open) open.remove();
    else pictures.append(slider(frames));
    for (const triptych of all(".triptych", pictures)) triptych.hidden = !open;
    button.setAttribute("aria-pressed", String(!open));
    (pictures.querySelector("input") ?? button).focus({ preventScroll: true });
  };
  pictures.prepend(button);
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
    s: () => current?.querySelector(".pictures > button")?.click(),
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
