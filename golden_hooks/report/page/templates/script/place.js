// Tracks the entry that is being read. The list follows it, and a reload returns to it.
const cards = all("article");
const links = new Map(cards.map(card => [card, []]));
for (const link of all("nav ol a, .sheet a")) links.get(byId(link.hash.slice(1))).push(link);
const shownCards = () => cards.filter(card => !card.hidden);
const topOf = card => card.getBoundingClientRect().top;
const readingLine = () => innerHeight / 4;
const SLACK = 40;
let current = null;
// Where the current entry stood when it was chosen. It stays current until it is scrolled from there.
let chosenAt = null;

function showInList() {
  const row = links.get(current)?.[0].parentNode, list = row?.parentNode;
  if (!row) return;
  const room = list.clientHeight - row.offsetHeight, above = row.offsetTop - list.scrollTop;
  if (above < 0 || above > room - SLACK) list.scrollTop = row.offsetTop - room / 3;
}

function select(card) {
  for (const [one, value] of [[current, "false"], [card, "true"]]) {
    one?.classList.toggle("current", one === card);
    links.get(one)?.[0].setAttribute("aria-current", value);
  }
  current = card;
}

function choose(card) {
  select(card);
  showInList();
  chosenAt = card && topOf(card);
}

// `detail` is an element of the entry that must be in sight too.
function scrollToCard(card, detail) {
  card.scrollIntoView();
  detail?.scrollIntoView({ block: "nearest" });
  choose(card);
}

// On a narrow screen the list covers the page while it is the address's target.
const isListOpen = () => location.hash === "#list";
const closeList = () => isListOpen() && location.replace("#!");

function goTo(card, detail) {
  if (!card) return;
  closeList();
  card.focus({ preventScroll: true });
  scrollToCard(card, detail);
}

const firstBelow = line => shownCards().find(card => card.getBoundingClientRect().bottom > line);

function step(direction) {
  const shown = shownCards(), from = shown.indexOf(current);
  goTo(from < 0 ? firstBelow(0) ?? shown.at(-1) : shown[from + direction]);
}

addEventListener("scroll", () => {
  if (chosenAt !== null && Math.abs(topOf(current) - chosenAt) < SLACK) return;
  chosenAt = null;
  const card = firstBelow(readingLine());
  const read = card && topOf(card) < readingLine() + SLACK ? card : null;
  if (read === current) return;
  select(read);
  showInList();
}, { passive: true });

for (const card of cards) card.addEventListener("focusin", () => choose(card));
addEventListener("hashchange", () => {
  const target = document.querySelector(":target");
  if (links.has(target)) choose(target);
  else showInList();
});

// The browser's own restoring misses, as the heights of entries far from the screen are guesses.
const PLACE = `golden-hooks place ${location.pathname}`;
const nameOf = card => card.dataset.id ?? card.id;
addEventListener("pagehide", () => withStorage(() => {
  sessionStorage.setItem(PLACE, JSON.stringify(current && [nameOf(current), topOf(current)]));
  // Otherwise the browser may scroll after we have, to another entry.
  if (current) history.scrollRestoration = "manual";
}));
addEventListener("pageshow", () => setTimeout(() => history.scrollRestoration = "auto"));
addEventListener("load", () => {
  const isReturn = ["reload", "back_forward"].includes(performance.getEntriesByType("navigation")[0]?.type);
  const [name, top] = isReturn && withStorage(() => JSON.parse(sessionStorage[PLACE])) || [];
  const card = cards.find(one => nameOf(one) === name);
  if (!card) return choose(document.querySelector("article:target"));
  goTo(card);
  if (top > innerHeight / 2 - card.offsetHeight) scrollBy(0, topOf(card) - top);
  choose(card);
});
