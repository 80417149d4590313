"""The table of all rules. To add one, add a row here and a row to docs/rules.md."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "notice"]


class Rule(NamedTuple):
    id: str
    severity: Severity
    summary: str
    marker: Literal["lifts", "optional"] | None = None
    """What a marker does for it.

    `lifts`: a marker turns the finding into a notice.
    `optional`: the change needs no marker now, but will once its commits are squashed.
    """
    sometimes: Severity | None = None
    """The severity in the special case that docs/rules.md names."""


_MARKERS = (
    Rule("unmarked-update", "error", "A guarded file changed with no update marker.", "lifts"),
    Rule("marked-update", "notice", "A guarded file changed, and a marker gives the reason."),
    Rule("allowed-update", "notice", "A guarded file changed in a way that the config allows."),
    Rule("reverted-update", "warning", "A revert undid an approved update.", "optional"),
    Rule("replaced-file", "warning", "A new file took a guarded file's place.", "optional"),
    Rule("dropped-update", "warning", "A merge drops one side's update.", "lifts", "error"),
    Rule("deferred-update", "warning", "The commit message must declare an update.", "lifts"),
    Rule("marker-invalid", "warning", "A new marker is malformed, edited or already used."),
    Rule("renamed-snapshot", "notice", "Snapshots were renamed or moved, which needs no marker."),
    Rule("placeholder-reason", "warning", "A marker's reason is the placeholder."),
    Rule("conflicted-snapshot", "error", "An expectation gained conflict markers.", "lifts"),
    Rule("unreadable-snapshot", "error", "A changed file's snapshots cannot be read.", "lifts"),
    Rule(
        "unchecked-snapshot",
        "warning",
        "A snapshot stays, but its test no longer checks it.",
    ),
    Rule(
        "sibling-unchanged", "notice", "Another platform's snapshot still holds the replaced lines."
    ),
    Rule("pending-snapshot", "error", "A pending snapshot is in the change.", sometimes="warning"),
    Rule("update-flag", "warning", "A test script or CI job rewrites snapshots, so none can fail."),
    Rule("main-line-deleted", "error", "A push to the server deletes a main line."),
    Rule("config-fault", "warning", "A config is unusable or misplaced.", sometimes="error"),
    Rule("guard-unmatched", "warning", "A preset or glob matches no file.", sometimes="error"),
)
_BASELINES = (
    Rule("baseline-drift", "error", "The output or exit code differs from the baseline."),
    Rule("baseline-damaged", "error", "A baseline's files are missing or inconsistent."),
    Rule("baseline-missing", "error", "An input, a variant or a member lacks its counterpart."),
    Rule("baseline-name", "error", "A baseline's name is not portable.", sometimes="warning"),
    Rule("invariant-violated", "error", "An invariant refused the output."),
    Rule("command-not-started", "error", "The shell could not start a baseline's command."),
    Rule("command-timeout", "error", "A command ran past its timeout."),
    Rule("output-too-large", "error", "The output is over the size limit."),
    Rule("source-missing", "error", "A baseline's source does not exist or is untracked."),
    Rule("source-stale", "error", "A git-ignored source was built before its inputs changed."),
    Rule("undeclared-write", "error", "A command wrote a file that --writes does not name."),
    Rule("condition-failed", "error", "An --only-if or --variant command gave no usable answer."),
    Rule("source-outside", "error", "A baseline's source is outside the repository."),
    Rule("input-unmatched", "error", "An input glob is malformed or matches no tracked file."),
    Rule("untracked-input", "warning", "An untracked file matches a baseline's inputs."),
    Rule("mask-invalid", "error", "A mask is malformed or too large."),
    Rule("mask-timeout", "error", "A mask is too slow."),
    Rule("mask-widened", "warning", "Masks now hide text that was compared before."),
)
_LEDGERS = (
    Rule("ledger-broken", "error", "A ledger contradicts itself."),
    Rule("ledger-rewritten", "error", "Committed events were changed or dropped.", "lifts"),
    Rule("ledger-secret", "error", "A new event or evidence file holds a credential.", "lifts"),
    Rule("ledger-lagging", "warning", "A ledger's checkpoint is behind its journal."),
)
_DOCTOR = (
    Rule("hook-missing", "error", "No hook runs golden-hooks at a stage that needs it."),
    Rule("hook-bypassed", "warning", "Some ways of committing in this clone skip the hook."),
    Rule("fixer-reaches-baseline", "error", "A fixer would rewrite guarded files."),
    Rule("baseline-ignored", "error", "An ignore rule keeps baselines or markers out of commits."),
    Rule(
        "guard-incomplete", "warning", "Some expected outputs are not guarded.", sometimes="notice"
    ),
    Rule("versions-differ", "warning", "The hook and CI are pinned to different revisions."),
    Rule("agent-hook-off", "warning", "A coding agent's hooks are set up, but do not all run."),
    Rule("owners-missing", "warning", "No code owner answers for markers."),
    Rule("ci-missing", "warning", "No CI job runs golden-hooks."),
)
_COMPARE = (
    Rule("compare-mismatch", "error", "The candidate differs where the reference is steady."),
    Rule("compare-nondeterminism", "error", "The reference differs from itself."),
    Rule(
        "compare-environment",
        "error",
        "The sides differ until the environment is pinned.",
        sometimes="warning",
    ),
    Rule("compare-unobserved", "error", "A case did not run to its end."),
    Rule("compare-version-specific", "notice", "The candidate matches only some references."),
    Rule("compare-control", "error", "The setup or the control input failed."),
    Rule("compare-corpus", "error", "The corpus is empty or incomplete.", sometimes="warning"),
    Rule("compare-unreached", "warning", "The cases may not reach the changed code."),
)
_OTHERS = (
    Rule("story-passed", "notice", "The change holds a decision that passes a story."),
    Rule("story-refused", "warning", "The change holds a decision that refuses a story."),
    Rule("accepted-difference", "notice", "The change accepts a difference that compare found."),
    Rule("accepted-damaged", "error", "A file of accepted differences is malformed or edited."),
    Rule("nothing-guarded", "warning", "The run found no baseline, ledger or guarded file."),
    Rule("no-verdict", "error", "The change could not be judged."),
)

RULES = {
    rule.id: rule for rule in (*_MARKERS, *_BASELINES, *_LEDGERS, *_DOCTOR, *_COMPARE, *_OTHERS)
}
APPROVABLE = tuple(rule.id for rule in RULES.values() if rule.marker == "lifts")
TOLERATED = tuple(rule.id for rule in RULES.values() if rule.marker == "optional")
LEDGER_RULES = tuple(rule.id for rule in _LEDGERS if rule.marker == "lifts")
