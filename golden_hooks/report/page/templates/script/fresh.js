// Marks what an earlier page of the same update did not have.
const freshMark = () => make("span", { className: "fresh amber", textContent: "changed" });

function sinceLastVisit(entry, fresh) {
  const others = entry.shares.filter(share => !fresh.has(share.change));
  if (!others.length) return "This is new or has changed since your last visit.";
  const verdict = verdictOf({ shares: others }, state.verdicts);
  return `Since your last visit, this entry has gained ${counted(fresh.size, "change")}.`
    + (verdict && ` You ${verdict} its ${counted(others.length, "other change")}.`);
}

for (const entry of entries.values()) {
  const { card, shares } = entry;
  const fresh = new Set(shares.filter(share => state.fresh.has(share.key)).map(share => share.change));
  if (!fresh.size) continue;
  const textContent = sinceLastVisit(entry, fresh);
  card.querySelector(".about").append(make("p", { className: "callout amber since", textContent }));
  links.get(card)[0].querySelector("small").prepend(freshMark(), " ");
  if (fresh.size === entry.changes.length) continue;
  if (fresh.has(card.dataset.change)) card.querySelector("h2").append(" ", freshMark());
  const members = all(".member", card).filter(member => fresh.has(member.dataset.change));
  card.querySelector(".others ul")?.prepend(...members);
  for (const member of members) member.querySelector(".place").prepend(freshMark(), " ");
  if (verdictOf(entry, state.verdicts)) continue;
  for (const fold of members.slice(0, MOST_OPENED).flatMap(foldsAround)) fold.open = true;
}
