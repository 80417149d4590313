// Hides the entries, members and new expectations that lack a word of the filter.
const filter = byId("filter");
const MOST_OPENED = 20;
// A passage is searched as one text: an entry's example, its whole diff, a member, a new value.
const PASSAGES = "article, .whole, .member, .added li";
let passages = null;
let openedByFilter = [];
// Where the reader was before typing, and the match that the filter has moved to since.
let detour = null;

function readPassages() {
  const found = new Map(all(PASSAGES).map(root => [root, { elements: [], text: "" }]));
  for (const element of all(SEARCHED)) {
    const passage = found.get(element.closest(PASSAGES));
    passage.elements.push(element);
    passage.text += `${textOf(element)}\n`;
  }
  for (const whole of all(".whole")) found.get(whole).text += found.get(whole.parentNode).text;
  return found;
}

// Narrows the entry to its matching members, and returns the passages that match.
function filterCard(card, matches) {
  const members = all(".member", card), hits = members.filter(matches);
  const isNarrowed = hits.length > 0 && !matches(card), kept = new Set(hits);
  for (const member of members) member.hidden = isNarrowed && !kept.has(member);
  card.classList.toggle("narrowed", isNarrowed && hits.length < members.length);
  const found = matches(card) ? [card] : [...all(".whole", card).filter(matches), ...hits];
  card.hidden = !found.length;
  for (const link of links.get(card)) link.parentNode.hidden = card.hidden;
  return found;
}

// The folds that hide a member or a whole diff.
const foldsAround = passage => [passage.closest("details"), passage.querySelector("details")].filter(Boolean);

function applyFilter() {
  passages ??= readPassages();
  const patterns = patternsOf(filter.value);
  const matches = root => patterns.every(pattern => passages.get(root).text.search(pattern) >= 0);
  for (const fold of openedByFilter) fold.open = false;
  const found = cards.flatMap(card => filterCard(card, matches));
  const folded = found.filter(root => !links.has(root)).slice(0, MOST_OPENED);
  openedByFilter = folded.flatMap(foldsAround).filter(fold => !fold.open);
  for (const fold of openedByFilter) fold.open = true;
  for (const value of all(".added li")) {
    value.hidden = !matches(value);
    if (!value.hidden) found.push(value);
  }
  for (const sheet of all(".sheet, .added")) sheet.hidden = !sheet.querySelector("li:not([hidden])");
  for (const opening of all(".opening")) opening.hidden = patterns.length > 0;
  const count = shownCards().length;
  byId("matches").textContent = patterns.length ? `${count} of ${counted(cards.length, "entry", "entries")}` : "";
  byId("open-list").textContent = patterns.length ? `Filter: ${count}` : "List";
  highlight(patterns.length ? found.flatMap(root => passages.get(root).elements) : [], patterns);
}

const openedIn = card => openedByFilter.find(fold => card.contains(fold))?.querySelector(".member:not([hidden])");

function filterKeepingPlace() {
  const home = detour && detour.match === current ? detour.home : current;
  applyFilter();
  const card = home && (home.hidden ? shownCards()[0] : home);
  if (card) {
    scrollToCard(card, openedIn(card));
  } else {
    scrollTo(0, 0);
    choose(null);
  }
  detour = { home, match: current };
}

function goToMatch() {
  detour = null;
  const card = current ?? shownCards()[0];
  if (card) goTo(card, openedIn(card));
}

function clearFilter() {
  if (!filter.value) return;
  filter.value = "";
  filterKeepingPlace();
}

function reveal(card) {
  if (card.hidden) clearFilter();
  goTo(card);
}

function focusFilter() {
  if (!filter.offsetParent) location.replace("#list");
  filter.focus({ preventScroll: true });
  filter.select();
}

filter?.addEventListener("input", filterKeepingPlace);
// Use the moment before the first key.
filter?.addEventListener("focus", () => { passages ??= readPassages(); });
