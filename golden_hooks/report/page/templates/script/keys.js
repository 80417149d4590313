// The keys. Those for pictures are in their own file.

// Opens the entry's folds, one level at a time. When all are open, it closes them.
function unfold() {
  const folds = current ? all("details", current) : [];
  const next = folds.filter(fold => !fold.open && !fold.parentNode.closest("details:not([open])"));
  for (const fold of next.length ? next : folds) fold.open = !fold.open;
  if (folds.length && !next.length) goTo(current);
}

function leaveFilter() {
  clearFilter();
  filter.blur();
  closeList();
  current?.focus({ preventScroll: true });
}

const KEYS = { j: () => step(1), k: () => step(-1), o: unfold, "/": focusFilter, Escape: leaveFilter };
const FILTER_KEYS = { Enter: goToMatch, Escape: leaveFilter };

addEventListener("keydown", event => {
  if (!filter || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (document.querySelector("dialog[open]")) return;
  const action = (event.target === filter ? FILTER_KEYS : KEYS)[event.key];
  if (!action) return;
  event.preventDefault();
  action(event);
});
