// Keeps decisions in the browser, with one record for each page on which something was decided.
const RECORD = "golden-hooks review ";
const OWN_RECORD = RECORD + settings.page;
const MOST_RECORDS = 20;

// Oldest first.
function records() {
  const names = withStorage(() => Object.keys(localStorage)) ?? [];
  return names.filter(name => name.startsWith(RECORD))
    .map(name => ({ ...withStorage(() => JSON.parse(localStorage[name])), name }))
    .sort((one, other) => one.time - other.time);
}

// The latest word on each share, from this page and from any other that had the same share.
// `fresh` holds the shares that those other pages lacked.
function load() {
  const state = { verdicts: new Map(), reason: "", fresh: new Set() }, seen = new Set();
  for (const { name, repository, verdicts, reason } of records()) {
    const common = repository === settings.repository ? shareKeys.filter(key => key in verdicts) : [];
    for (const key of common) {
      state.verdicts.set(key, verdicts[key]);
      if (name !== OWN_RECORD) seen.add(key);
    }
    if (common.length) state.reason = reason;
  }
  if (seen.size) state.fresh = new Set(shareKeys.filter(key => !seen.has(key)));
  return state;
}

// Returns whether the browser took it.
function save({ verdicts, reason }) {
  const record = JSON.stringify({
    time: Date.now(),
    repository: settings.repository,
    verdicts: Object.fromEntries(shareKeys.map(key => [key, verdicts.get(key) ?? UNDECIDED])),
    reason,
  });
  return withStorage(() => {
    if (!(OWN_RECORD in localStorage)) {
      for (const { name } of records().slice(0, 1 - MOST_RECORDS)) localStorage.removeItem(name);
    }
    localStorage.setItem(OWN_RECORD, record);
    return true;
  }) ?? false;
}
