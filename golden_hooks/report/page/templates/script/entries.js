// The entries that can be decided, as the page's markup describes them.
const settings = JSON.parse(byId("outcome").dataset.settings);

// A share is the edits of one change that one entry holds. `holders` counts the change's entries.
// Changes with the same `unit` can only be restored together.
function readShare(text) {
  const [change, edits, holders, baseline] = text.split(":");
  return { change, key: `${change}:${edits}`, holders: Number(holders), unit: baseline || change };
}

const entries = new Map(all(".choice").map(choice => {
  const card = choice.closest("article");
  const shares = choice.dataset.shares.split(" ").map(readShare);
  const changes = [...new Set(shares.map(share => share.change))];
  return [card, { card, id: card.dataset.id, rank: card.id.slice(1), shares, changes }];
}));
const shareKeys = [...entries.values()].flatMap(entry => entry.shares.map(share => share.key));
const ACCEPTED = "accepted", REJECTED = "rejected", UNDECIDED = "";
