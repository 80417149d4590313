// The dialog that sums up the decisions, asks for the reason, and gives the command.
const dialog = byId("outcome"), reasonField = byId("reason");
const otherErrors = cards.filter(card => !entries.has(card) && card.querySelector(".rank.error"));
const MOST_NAMED = 50;

function linkTo({ card, rank }) {
  const link = make("a", { href: `#${card.id}`, textContent: `entry ${rank}` });
  link.onclick = event => {
    event.preventDefault();
    dialog.close();
    reveal(card);
  };
  return link;
}

// Its place and its test's name, as an entry that was accepted gives them.
function labelOf(change) {
  const [{ card }] = change[ACCEPTED];
  const words = card.dataset.change === change.id
    ? all("h2 .searched, .about b", card)
    : all(`[data-change="${change.id}"] .place:first-child .searched:not(.line)`, card);
  return words.map(textOf).join(" ") || change.id;
}

// Names a change, and its entries that have `verdict`.
function changeRow(change, verdict, words) {
  const others = [...change[verdict]].flatMap(entry => [", ", linkTo(entry)]).slice(1);
  const named = others.length ? others : ["an entry that this page leaves out"];
  return make("li", {}, make("code", {}, labelOf(change)), ` ${words} `, ...named);
}

// `rowOf` describes each of the `changes` that are listed under it.
function summaryRow(number, nouns, said, changes = [], rowOf = null) {
  const rows = changes.slice(0, MOST_NAMED).map(change => rowOf(change));
  if (changes.length > MOST_NAMED) rows.push(make("li", {}, `and ${changes.length - MOST_NAMED} more`));
  const row = make("li", { hidden: !number }, make("b", {}, counted(number, ...nouns)), ` ${said}`);
  if (rows.length) row.append(make("ul", {}, ...rows));
  return row;
}

function showSummary({ decided, approved, restored, waiting }) {
  const overruled = restored.filter(change => change[ACCEPTED].size), left = decided[UNDECIDED];
  const undecided = summaryRow(left.length, ["entry", "entries"], "undecided");
  if (left.length) undecided.append(", starting at ", linkTo(left[0]));
  byId("summary").replaceChildren(
    summaryRow(approved.length, ["change"], "will be approved"),
    summaryRow(restored.length, ["change"], "will be restored" + (overruled.length ? ", also in edits that you accepted:" : ""),
      overruled, change => changeRow(change, REJECTED, "is restored with")),
    summaryRow(waiting.length, ["accepted change"], "must wait for another entry:",
      waiting, change => changeRow(change, UNDECIDED, "waits for")),
    undecided,
    summaryRow(otherErrors.length, ["other entry", "other entries"], "with an error cannot be decided here"),
  );
}

function openDialog() {
  dialog.showModal();
  showSummary(outcomeOf(state.verdicts));
  if (!byId("why").hidden) reasonField.focus();
  else if (!byId("run").hidden) byId("copy-command").focus();
}

document.addEventListener("decided", ({ detail: { accepted, reason, outcome } }) => {
  const command = commandOf(outcome, reason);
  if (dialog.open) showSummary(outcome);
  if (reasonField.value !== state.reason) reasonField.value = state.reason;
  byId("command").textContent = command;
  byId("run").hidden = !command;
  byId("why").hidden = !accepted.length;
  byId("copy-command").disabled = accepted.length > 0 && !reason;
  byId("unsaved").hidden = isSaved;
});

reasonField.oninput = () => {
  state.reason = reasonField.value;
  commit();
};
reasonField.onkeydown = event => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  byId("copy-command").click();
};
byId("open-outcome").onclick = KEYS.c = openDialog;
byId("close-outcome").onclick = () => dialog.close();
