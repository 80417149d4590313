"""Find the output that a change of masks or of tolerance newly hides."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from golden_hooks.baselines.output.comparison import Comparison
from golden_hooks.baselines.output.masks import PLACEHOLDER, Mask, Masker, masked
from golden_hooks.common.text import counted
from golden_hooks.diff.delta import Delta


def newly_hidden(
    output: bytes,
    old: Sequence[Mask],
    new: Sequence[Mask],
    roots: Sequence[str],
    hide: Masker = masked,
) -> Delta | None:
    """The diff from the old masks' output to the new masks', if the new ones hide more."""
    if [mask.label for mask in old] == [mask.label for mask in new]:
        return None
    delta = Delta(hide(output, old, roots).data, hide(output, new, roots).data)
    for hunk in delta.hunks:
        before, after = (_unmasked(lines) for lines in (delta.removed(hunk), delta.added(hunk)))
        # If a mask was only narrowed, the old visible text is a subsequence of the new.
        remaining = iter(after)
        if not all(byte in remaining for byte in before):
            return delta
    return None


def newly_tolerated(output: bytes, old: Comparison, new: Comparison) -> Iterator[str]:
    """Sentences on the changes to `output` that only the new comparison would let pass."""
    from golden_hooks.baselines.output.compare_numbers import decimals_in

    if new.mode == "json" != old.mode:
        yield "the layout and the order of keys are no longer compared"

    def margin(value: float, comparison: Comparison) -> float:
        return comparison.atol + comparison.rtol * abs(value)

    numbers = list(decimals_in(output))
    looser = [(line, value) for line, value in numbers if margin(value, new) > margin(value, old)]
    if not looser:
        return
    # The smallest number loses the most of its meaning.
    line, value = min(looser, key=lambda item: (not item[1], abs(item[1])))
    low, high = value - margin(value, new), value + margin(value, new)
    yield (
        f"{len(looser):,} of {counted(len(numbers), 'decimal number')} may now deviate further: "
        f"{value:.12g} on line {line} passes from {low:.12g} to {high:.12g}"
    )
    if lost := sum(margin(value, old) < abs(value) <= margin(value, new) for _, value in looser):
        yield f"{lost:,} of them would even pass as 0"


def _unmasked(lines: list[bytes]) -> bytes:
    return re.sub(PLACEHOLDER.encode(), b"", b"".join(lines))
