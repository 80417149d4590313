"""What a caller can ask of `verify`."""

from typing import NamedTuple

from golden_hooks.common.errors import UsageError

PARTS = ("baselines", "markers", "ledger")


class Shard(NamedTuple):
    """One of `total` disjoint slices of the work, numbered from 1."""

    number: int = 1
    total: int = 1

    def takes(self, position: int) -> bool:
        """Whether the item at this position of the sorted work belongs to this shard."""
        return position % self.total == self.number - 1


class Options(NamedTuple):
    everything: bool = False
    """Also check the baselines and ledgers that the change does not reach."""
    only: tuple[str, ...] = PARTS
    guard: tuple[str, ...] = ()
    jobs: int | None = None
    shard: Shard = Shard()
    allow_outside: bool = False
    """Let a baseline read its source file from outside the repository."""
    untrusted: bool = False
    """The change comes from a stranger: run none of its commands, read nothing outside."""
    message: str | None = None
    """The message of the commit being made, once it is known."""
    can_fetch: bool = False
    """The caller deepens a shallow clone on MissingHistoryError, so ask for all that may matter."""
    landed: tuple[str, ...] = ()
    """Tips of main lines that the clone has no ref for."""
    shows_additions: bool = False
    """The report will show the values of new expectations, so read them."""
    keeps_outputs: bool = False
    """Put the new output of drifted and missing baselines into the report, for a patch."""


def parse_parts(text: str) -> tuple[str, ...]:
    parts = tuple(part.strip() for part in text.split(","))
    for part in parts:
        if part not in PARTS:
            raise UsageError(f"'{part}' is not a part to check", f"choose from {','.join(PARTS)}")
    return parts


def parse_shard(text: str) -> Shard:
    number, _, total = text.strip().partition("/")
    if not (number.isdecimal() and total.isdecimal() and 1 <= int(number) <= int(total)):
        raise UsageError(f"'{text}' is not a shard", "write I/N with I from 1 to N, such as 2/4")
    return Shard(int(number), int(total))
