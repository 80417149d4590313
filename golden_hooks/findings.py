"""What a check found, as values. Rendering happens last, in `report`."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from golden_hooks.common.environment import PLACEHOLDER_REASON
from golden_hooks.rules import RULES
from golden_hooks.rules import Severity as Severity

if TYPE_CHECKING:
    from golden_hooks.diff.delta import Delta

SEVERITIES: tuple[Severity, ...] = ("error", "warning", "notice")
COUNTERS = ("baselines", "skipped", "guarded_changes", "new_expectations", "ledger_events")


# These are NamedTuples because importing dataclasses takes as long as starting Python.
class Remedy(NamedTuple):
    """A hint that ends in a command which approves the finding, split into its parts."""

    advice: str | None
    """Advice for this finding alone, which comes before the command."""
    condition: str
    """The line that introduces the command."""
    command: str
    program: str = ""
    """How to start golden-hooks. Empty if the command is not `approve`."""
    options: str = ""
    """The options that make `approve` and `restore` look at the same change, quoted for a shell."""
    again: str | None = None
    """The offer to approve it again with the branch's earlier reason, and its command."""

    def naming(self, ids: Iterable[str]) -> str:
        """The command that approves the changes or entries with these ids."""
        words = (self.program, "approve", *ids, self.options, f"--reason '{PLACEHOLDER_REASON}'")
        return " ".join(filter(None, words))

    @property
    def offer(self) -> str:
        return f"{self.condition}\n{self.command}"

    @property
    def hint(self) -> str:
        return "\n".join(filter(None, (self.advice, self.again, self.offer)))


class About(NamedTuple):
    """What in the file a finding is about, and how its message names that."""

    words: str = ""
    """The start of the message, up to the statement: `snapshot 'adds 1' `."""
    baseline: str | None = None
    """The name of the baseline."""
    entry: str | None = None
    """The name of the expectation, in a file that holds several."""
    approved_before: bool = False
    """Whether a marker of the branch names it, though for another change."""
    approved_image: bytes | None = None
    """The image that such a marker approved, if the clone has it."""


class Justification(NamedTuple):
    """Why an update or a difference was approved, and on what terms."""

    reason: str
    """In the approver's words."""
    evidence: Mapping[str, object] | None = None
    """The comparison that the approval rests on."""
    bound: tuple[tuple[str, str], ...] = ()
    """The replacements to which the approval was limited, as old and new text."""
    agents: tuple[str, ...] = ()
    """The coding agents that approved it."""
    requesters: tuple[str, ...] = ()
    """Who asked for it in a comment, according to the markers."""
    ends_message: bool = True
    """Whether the finding's message ends with the reason."""


class JournalPart(NamedTuple):
    """The part of a ledger's journal that a marker must name to approve the finding."""

    lost_from: str | None = None
    """The blob of the parent's journal whose events a merge dropped."""
    event: str | None = None
    """The digest of the event in which a secret was found."""


class Remarks(NamedTuple):
    """What a report shows around the message."""

    title: str | None = None
    """A heading, for a finding whose path says little."""
    facts: tuple[tuple[str, str], ...] = ()
    """What to list under the message, each with its label."""
    warnings: tuple[str, ...] = ()
    """What a reviewer must not miss, and no diff shows."""
    sides: tuple[str, str] | None = None
    """What the two sides of the diff are, if they are not before and after."""
    paths: tuple[str, str] | None = None
    """The files that hold the two sides of the diff, if they are not the same file."""


class Finding(NamedTuple):
    """One fact about one file. Its text is raw: each renderer escapes it for its own medium.

    The core comes first, up to `delta`. The parts after it apply only to some rules. A part holds
    only text, numbers, tuples and JSON values, so that `report.redaction` reaches all of it.
    """

    rule: str
    severity: Severity
    path: str
    """Relative to the top of the repository, with `/`."""
    statement: str
    """What happened, without the names in `about` or the reason: `was rewritten`."""
    line: int | None = None
    """The first difference, in `path` as it stands after the change."""
    end_line: int | None = None
    hint: str | None = None
    delta: "Delta | None" = None

    id: str = ""
    """Names the change that a marker can approve. Empty if the finding is about anything else."""
    about: About = About()
    remedy: Remedy | None = None
    justification: Justification | None = None
    journal: JournalPart = JournalPart()
    remarks: Remarks = Remarks()
    exit_codes: tuple[int, int] | None = None
    """The expected and the actual exit code, if they differ."""
    details: Mapping[str, object] = MappingProxyType({})
    """Further keys for the JSON report. Nothing else reads them."""

    @classmethod
    def of(
        cls, rule: str, path: str, statement: str, *, special: bool = False, **fields: Any
    ) -> Self:
        """Make a finding with its rule's severity, or if `special` with the rule's `sometimes`."""
        row = RULES[rule]
        return cls(rule, (special and row.sometimes) or row.severity, path, statement, **fields)

    def under(self, rule: str) -> Self:
        """The same finding under another rule, with that rule's severity."""
        return self._replace(rule=rule, severity=RULES[rule].severity)

    @property
    def summary(self) -> str:
        """The message without the reason: `snapshot 'adds 1' was rewritten`."""
        return self.about.words + self.statement

    @property
    def message(self) -> str:
        """The whole sentence: `snapshot 'adds 1' was rewritten: VAT rises`."""
        if self.justification and self.justification.ends_message:
            return f"{self.summary}: {self.reason}"
        return self.summary

    @property
    def reason(self) -> str | None:
        return self.justification.reason if self.justification else None

    @property
    def entry(self) -> str | None:
        return self.about.entry

    @property
    def diff(self) -> str | None:
        """The line-numbered diff, safe to print."""
        if self.delta is None:
            return None
        from golden_hooks.diff.excerpt import excerpt  # A run with no findings draws no diff.

        return excerpt(self.delta)


class Addition(NamedTuple):
    """An expectation that a change adds. It needs no marker, and so is no finding."""

    path: str
    entry: str | None
    """Its name, in a file that holds several."""
    delta: "Delta"
    """The value is its new side."""


class Surroundings(NamedTuple):
    """What a report needs to know of the change around the rewritten expectations."""

    is_staged: bool = False
    diff_command: str = "golden-hooks diff"
    """The command that prints the rewrites in full."""
    code: tuple["Delta", ...] = ()
    """The other text files that changed."""
    is_alone: bool = False
    """Whether nothing but expectations changed."""


class Revisions(NamedTuple):
    """What a report compares."""

    repository: str
    """The name of the work tree's folder."""
    kind: str
    """The `kind` of the change: `work tree`, `staged` or `range`."""
    before: str | None
    after: str | None
    """The commits. None stands for the empty tree before, and for uncommitted files after."""
    base: str | None = None
    """The base of a range, as the user named it."""


class Report(NamedTuple):
    """The findings of a run, and what it checked."""

    findings: tuple[Finding, ...] = ()
    checked: Mapping[str, int] = MappingProxyType({})
    """How many things were checked or skipped, by kind."""
    notes: tuple[str, ...] = ()
    """How the verdict was reached, such as where commands ran."""
    passed: tuple[str, ...] = ()
    """The paths of the baselines and ledgers that were checked and found sound."""
    withheld: int = 0
    """How many baselines were not reproduced because the change is untrusted."""
    surroundings: Surroundings | None = None
    """Set only if there are rewrites or additions to show."""
    decisions: tuple[tuple[int, object], ...] = ()
    """The line and payload of each gate decision that the change adds to a ledger."""
    additions: tuple[Addition, ...] = ()
    """The new expectations, if `Options.shows_additions` asked for them. `checked` counts them."""
    outputs: tuple[tuple[str, bytes | None], ...] = ()
    """The files that would update its baselines, if `Options.keeps_outputs`. None removes one."""
    revisions: Revisions | None = None

    @property
    def ok(self) -> bool:
        return not self.count("error")

    def count(self, severity: Severity) -> int:
        return sum(finding.severity == severity for finding in self.findings)


def combined(reports: Iterable[Report]) -> Report:
    """Merge reports into one, with the most severe findings first."""
    findings: list[Finding] = []
    checked = dict.fromkeys(COUNTERS, 0)
    notes: list[str] = []
    passed: list[str] = []
    additions: list[Addition] = []
    outputs: list[tuple[str, bytes | None]] = []
    withheld = 0
    around = revisions = None
    for report in reports:
        findings += report.findings
        notes += report.notes
        passed += report.passed
        additions += report.additions
        outputs += report.outputs
        withheld += report.withheld
        around = around or report.surroundings
        revisions = revisions or report.revisions
        for name, number in report.checked.items():
            checked[name] = checked.get(name, 0) + number
    findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    said = tuple(dict.fromkeys(notes))
    merged = Report(tuple(findings), checked, said, tuple(passed), withheld, around)
    return merged._replace(additions=tuple(additions), outputs=tuple(outputs), revisions=revisions)
