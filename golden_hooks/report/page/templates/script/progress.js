// Shows the decisions: on each entry, in the list, and as progress in the bar.
function showVerdict({ card }, verdict) {
  if (card.dataset.verdict === verdict) return;
  card.dataset.verdict = links.get(card)[0].dataset.verdict = verdict;
  for (const button of all(".choice button", card)) {
    button.setAttribute("aria-pressed", String(button.value === verdict));
  }
}

document.addEventListener("decided", ({ detail: { outcome } }) => {
  const { decided, approved, restored, waiting } = outcome, left = decided[UNDECIDED];
  for (const [verdict, own] of Object.entries(decided)) {
    for (const entry of own) showVerdict(entry, verdict);
    if (verdict) document.querySelector(`.meter .${verdict}`).style.width = `${100 * own.length / entries.size}%`;
  }
  byId("decided").textContent = `${entries.size - left.length} of ${entries.size}`;
  const fresh = left.filter(entry => entry.shares.some(share => state.fresh.has(share.key)));
  byId("tally").textContent = [
    approved.length && `${counted(approved.length, "change")} to approve`,
    restored.length && `${counted(restored.length, "change")} to restore`,
    waiting.length && `${counted(waiting.length, "change")} waiting`,
    fresh.length && `${counted(fresh.length, "entry", "entries")} changed`,
  ].filter(Boolean).join(" · ");
  byId("next-undecided").disabled = !left.length;
  byId("open-outcome").classList.toggle("ready", !left.length);
});
