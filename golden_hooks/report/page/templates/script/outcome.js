// Works out what the decisions on entries mean for each change, and the command that acts on them.

// An entry is decided only if all of its shares are, and in the same way.
function verdictOf(entry, verdicts) {
  const isAll = verdict => entry.shares.every(share => verdicts.get(share.key) === verdict);
  return [ACCEPTED, REJECTED].find(isAll) ?? UNDECIDED;
}

// A change is restored if any entry of its unit is rejected, and else approved if all of its own are accepted.
function outcomeOf(verdicts) {
  const changes = new Map(), rejections = new Map();
  const decided = { [ACCEPTED]: [], [REJECTED]: [], [UNDECIDED]: [] };
  for (const entry of entries.values()) {
    const verdict = verdictOf(entry, verdicts);
    decided[verdict].push(entry);
    for (const { change: id, holders, unit } of entry.shares) {
      if (!rejections.has(unit)) rejections.set(unit, new Set());
      if (!changes.has(id)) {
        changes.set(id, { id, holders, [ACCEPTED]: new Set(), [UNDECIDED]: new Set(), [REJECTED]: rejections.get(unit) });
      }
      changes.get(id)[verdict].add(entry);
    }
  }
  const having = test => [...changes.values()].filter(test);
  const isWhole = change => change[ACCEPTED].size === change.holders;
  return {
    decided,
    approved: having(change => isWhole(change) && !change[REJECTED].size),
    restored: having(change => change[REJECTED].size),
    waiting: having(change => change[ACCEPTED].size && !change[REJECTED].size && !isWhole(change)),
  };
}

// As one line of text: a pasted tab or escape would be a key to the shell.
const cleanReason = text => text.replace(/[\p{Cc}\p{Cs}\u2028\u2029]+/gu, " ").trim();
const shellWord = text => `'${text.replaceAll("'", "'\\''")}'`;

// Empty if there is nothing to do. The ids of changes outlast any other edit; those of entries are fewer.
function commandOf({ approved, restored }, reason) {
  const isShort = approved.length + restored.length <= settings.listedIds;
  const idsOf = (changes, verdict) => {
    const named = isShort ? changes : new Set(changes.flatMap(change => [...change[verdict]]));
    return [...named].map(one => one.id).join(" ");
  };
  const accepted = idsOf(approved, ACCEPTED), rejected = idsOf(restored, REJECTED);
  if (!accepted && !rejected) return "";
  const why = `--reason${reason.startsWith("-") ? "=" : " "}${shellWord(reason || settings.placeholder)}`;
  const words = accepted
    ? ["approve", accepted, rejected && `--restore ${rejected}`, settings.options, why]
    : ["restore", rejected, settings.options];
  return [settings.program, ...words].filter(Boolean).join(" ");
}
