"""Check that a family has one member for each input that git records, and one set of settings."""

from __future__ import annotations

from golden_hooks.baselines.format.family import Family, inputs_among, membership
from golden_hooks.baselines.format.meta import from_top
from golden_hooks.baselines.wording import UNPINNED, orphaned, outdated
from golden_hooks.common import environment, layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.globs import globs_for
from golden_hooks.common.text import shell_word
from golden_hooks.findings import About, Finding
from golden_hooks.git.change import Change


def gaps_in(change: Change, home: str, family: Family) -> tuple[list[Finding], list[str]]:
    """The findings, and the folders of the members whose input is gone."""
    golden = layout.join(home, layout.GOLDEN)
    label = shell_word(f"{layout.FROM_TOP}{golden}/{family.name}" if home else family.name)
    update = f"{environment.program()} check {label} --update"
    reason = f"--reason {shell_word(environment.PLACEHOLDER_REASON)}"
    with_reason = f"{update} {reason}"

    def on_member(rule: str, name: str, statement: str, hint: str) -> Finding:
        details = {"baseline": name, "family": family.name}
        path, about = f"{golden}/{name}/{layout.META}", About(f"baseline {name}: ", name)
        return Finding.of(rule, path, statement, about=about, hint=hint, details=details)

    def on_input(path: str) -> Finding:
        path = from_top(home, path)
        about, statement = About("this input "), UNPINNED.format(family.name)
        hint = f"run this, and stage what it writes: {update}"
        details = {"family": family.name}
        return Finding.of(
            "baseline-missing", path, statement, about=about, hint=hint, details=details
        )

    each = membership(family.settings).each
    patterns = (glob for glob in globs_for(home, each).patterns if glob[:1] != "!")
    candidates = (path for pattern in patterns for path in change.after.candidates(pattern))
    try:
        inputs = inputs_among(home, each, candidates)
    except UsageError as error:
        return [on_member("input-unmatched", min(family.members), error.cause, error.fix)], []
    gaps = family.gaps(inputs)
    findings, asking = list(map(on_input, gaps.unpinned)), environment.ask_first()
    way_out = f"to drop the baseline, run: {with_reason}"
    if not inputs:  # An update takes that for a mistake, and drops nothing.
        members = shell_word(f"{layout.FROM_TOP}{golden}/{family.name}{layout.MEMBER}*")
        approve = f"{environment.program()} approve {label} {reason}"
        way_out = f"to drop the whole family, run: git rm -rq {members} && {approve}"
    for name in gaps.orphans:
        hint = f"{asking}restore or stage the input; {way_out}"
        findings.append(on_member("baseline-missing", name, orphaned(family, name), hint))
    for name in gaps.outdated:
        hint = f"{asking}to give it the family's, run: {with_reason}"
        findings.append(on_member("baseline-damaged", name, outdated(family, name), hint))
    return findings, [f"{golden}/{name}" for name in gaps.orphans]
