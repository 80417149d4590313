// Takes the reader's decisions, by mouse and by key.
//
// After each one, and once at the start, the document gets the event "decided". Its `detail` has
// `accepted` and `rejected` (the ids of the changes to approve and to restore), `reason`, and the
// whole `outcome`. Everything that shows or uses the decisions listens to it.
let state = load();
let isSaved = true;
const undoable = [];

function announce() {
  const outcome = outcomeOf(state.verdicts), idsOf = changes => changes.map(change => change.id);
  const detail = {
    accepted: idsOf(outcome.approved),
    rejected: idsOf(outcome.restored),
    reason: cleanReason(state.reason),
    outcome,
  };
  document.dispatchEvent(new CustomEvent("decided", { detail }));
}

function commit() {
  isSaved = save(state);
  announce();
}

function decide(entry, verdict) {
  undoable.push([entry, entry.shares.map(({ key }) => [key, state.verdicts.get(key)])]);
  for (const { key } of entry.shares) state.verdicts.set(key, verdict);
  commit();
}

function undo() {
  if (!undoable.length) return;
  const [entry, before] = undoable.pop();
  for (const [key, verdict] of before) state.verdicts.set(key, verdict);
  commit();
  reveal(entry.card);
}

// Goes to the next undecided entry that the filter shows, and after the last to the command.
function goToUndecided() {
  const at = cards.indexOf(current) + 1;
  const isOpen = card => !card.hidden && entries.has(card) && !verdictOf(entries.get(card), state.verdicts);
  const next = [...cards.slice(at), ...cards.slice(0, at)].find(isOpen);
  if (next) goTo(next);
  else byId("open-outcome").focus();
}

// A key that is held down, or pressed with no entry in view, decides nothing.
function decideByKey(verdict, event) {
  if (event.repeat) return;
  const entry = isListOpen() ? null : entries.get(current);
  if (entry && !entry.card.querySelector(`.choice [value="${verdict}"]`)) return;
  if (entry) decide(entry, verdict);
  goToUndecided();
}

for (const entry of entries.values()) {
  for (const button of all(".choice button", entry.card)) {
    button.onclick = () => {
      choose(entry.card);
      decide(entry, verdictOf(entry, state.verdicts) === button.value ? UNDECIDED : button.value);
    };
  }
}
byId("next-undecided").onclick = goToUndecided;
Object.assign(KEYS, {
  a: event => decideByKey(ACCEPTED, event),
  r: event => decideByKey(REJECTED, event),
  u: undo,
  n: goToUndecided,
});

// Another tab has decided something.
addEventListener("storage", event => {
  if (!event.key?.startsWith(RECORD)) return;
  state = load();
  announce();
});
addEventListener("DOMContentLoaded", announce);
