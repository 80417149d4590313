"""Word a comparison's report: a finding for each case that differs, and a record of the setup."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterator

from golden_hooks.baselines.capture import last_words
from golden_hooks.baselines.output.mask_advice import advice
from golden_hooks.common.environment import PLACEHOLDER_REASON, ask_first
from golden_hooks.common.text import shell_word
from golden_hooks.compare.corpus import Corpus
from golden_hooks.compare.differences import MISMATCH, NONDETERMINISM, Difference
from golden_hooks.compare.observe import EXIT_CODE, FILES, STDERR, Reading
from golden_hooks.compare.parts import joined, redacted_texts
from golden_hooks.compare.settings import Settings
from golden_hooks.compare.sides import ComparedSides, Side
from golden_hooks.compare.trial import ENVIRONMENT, CaseResult
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.excerpt import LINE_LIMIT, excerpt, rows
from golden_hooks.diff.invisible import invisible_difference
from golden_hooks.findings import Finding, Remarks, Remedy
from golden_hooks.secrets.redaction import Redactor

_BINARY = re.compile(rb"(?m)^\\ binary, .*")


def case_finding(result: CaseResult, replay: str, selection: str | None = None) -> Finding:
    """Build the finding for a case. `replay` is the command line of this comparison.

    `selection` holds the flags that chose this run's cases. If it is not None, the finding for a
    mismatch suggests the command that accepts it.
    """
    case = result.case
    redactor = result.reference.redactor if result.reference else Redactor(replay)
    result = result._replace(
        differences=[_redacted(difference, redactor) for difference in result.differences],
        remark=redactor.text(result.remark),
    )
    command = f"{redactor.command(replay)} --case={shell_word(case.name)}"
    variant = case.mutation or case.scenario
    details = {
        "class": result.kind,
        "case": case.name,
        "sha256": case.sha256,
        "replay": command,
        "differences": [_described(difference) for difference in result.differences],
    }
    leading = _leading(result)
    hint, remedy = "\n".join([*_advice(result), f"Replay: {command}"]), None
    if leading and result.kind == MISMATCH and selection is not None:
        accept = f"{redactor.command(replay)}{selection} --accept --reason '{PLACEHOLDER_REASON}'"
        remedy = Remedy(hint, f"{ask_first()}If the differences are intended, accept them:", accept)
    drawn = _drawn(leading)
    is_reference_noisy = bool(leading) and leading[0].kind == NONDETERMINISM
    other_side = "reference again" if is_reference_noisy else "candidate"
    return Finding.of(
        f"compare-{result.kind}",
        case.source,
        f"{variant}: {_message(result)}" if variant else _message(result),
        special=is_reference_noisy,  # Noise that the pins remove is not the candidate's fault.
        hint=hint,
        remedy=remedy,
        delta=_delta(drawn) if drawn else None,
        remarks=Remarks(facts=tuple(_past_the_excerpt(drawn)), sides=("reference", other_side)),
        details=details,
    )


def _drawn(differences: list[Difference]) -> list[Difference]:
    """The differences that the diff holds, shortest first. The message gives the exit codes."""
    outputs = [one for one in differences if not one.part.endswith(EXIT_CODE)]
    if len(outputs) < 2:
        return outputs or differences[:1]
    return sorted(outputs, key=_length)


def _length(difference: Difference) -> int:
    delta = Delta(*difference.shown)
    return 1 if delta.is_binary else delta.length


def _past_the_excerpt(drawn: list[Difference]) -> Iterator[tuple[str, str]]:
    """The first differing line of each part that a terminal's excerpt of the diff would omit."""
    above = 0
    for before, difference in itertools.pairwise(drawn):
        above += _length(before)
        if above >= LINE_LIMIT:
            first = (row.sign + row.text for row in rows(Delta(*difference.shown), 1) if row.sign)
            yield f"first in {difference.part}", "  ".join(first)


def _delta(drawn: list[Difference]) -> Delta:
    difference, *others = drawn
    if others:
        return joined({one.part: one.shown for one in drawn})
    is_named = _summary(difference) == invisible_difference(*difference.shown)
    return Delta(*difference.shown, explained=is_named)


def _redacted(difference: Difference, redactor: Redactor) -> Difference:
    """Redact whole outputs, because a diff may show only a part of a credential."""
    redact = functools.cache(redactor.data)

    def reading(run: Reading) -> Reading:
        masked = run.masked._replace(data=redact(run.masked.data))
        return Reading(redact(run.raw), redact(run.normalized), masked)

    old, new = redacted_texts(difference.shown, redactor)
    summary = redactor.text(difference.summary)
    if (old, new) != difference.shown:
        # The summary may quote a clipped value, which would not be recognised.
        summary = "only in a redacted credential" if old == new else "credentials are redacted"
    return difference._replace(
        expected=reading(difference.expected),
        actual=reading(difference.actual),
        summary=summary,
        shown=(old, new),
    )


def _leading(result: CaseResult) -> list[Difference]:
    """Return the differences that decided the class. An exit code is last."""
    found = [one for one in result.differences if one.kind == result.differences[0].kind]
    return sorted(found, key=lambda one: one.part.endswith(EXIT_CODE))


def _message(result: CaseResult) -> str:
    if not result.differences or result.reference is None:
        return result.remark
    leading, reference = _leading(result), result.reference.label
    parts = ", ".join(map(_clause, leading))
    if leading[0].kind == NONDETERMINISM:
        sentence = f"{reference} differs from itself in {parts}"
    else:
        sentence = f"differs from {reference} in {parts}"
    if result.kind == ENVIRONMENT:
        return f"{sentence}; not once the environment is pinned"
    return f"{sentence}; {result.remark}" if result.remark else sentence


def _clause(difference: Difference) -> str:
    summary = _summary(difference)
    return f"{difference.part} ({summary})" if summary else difference.part


def _summary(difference: Difference) -> str:
    summary = difference.summary
    if difference.hidden_by:
        masks = ", ".join(mask.label for mask in difference.hidden_by)
        summary = f"under the mask {masks}, where the reference never varied"
    elif difference.part.endswith(EXIT_CODE):
        summary = f"{int(difference.expected.raw)} became {int(difference.actual.raw)}"
    elif difference.part.endswith(STDERR) and not difference.expected.raw:
        summary = f"now says{last_words(difference.actual.raw)}"
    return summary


def _advice(result: CaseResult) -> list[str]:
    if result.kind == NONDETERMINISM:
        return _against_noise(_leading(result)[0])
    if result.kind == ENVIRONMENT:
        return [
            "It depends on the time zone, the locale, the terminal's size or the hash seed.",
            "If that does not matter, set it for both sides: --env TZ=UTC, --env PYTHONHASHSEED=0.",
        ]
    return []


def _against_noise(difference: Difference) -> list[str]:
    if difference.part.endswith(EXIT_CODE):
        return []
    old, new = difference.expected.masked.data, difference.actual.masked.data
    ignore = ["A log or a cache can be left out with --ignore-files GLOB."]
    is_files = difference.part.endswith(FILES)
    if is_files and _BINARY.findall(old) != _BINARY.findall(new):
        # A mask over the digest would excuse any content.
        return ["Have the command print the binary file's content as text and remove it.", *ignore]
    said = advice(old, new, ())
    return [said[0].upper() + said[1:], *(ignore if is_files else ())]


def _described(difference: Difference) -> dict[str, object]:
    old, new = difference.expected, difference.actual
    return {
        "observed": difference.part,
        "between": "reference and candidate" if difference.kind == MISMATCH else "reference runs",
        "summary": difference.summary,
        "raw_diff": excerpt(Delta(old.raw, new.raw)),
        "normalized_diff": (
            "" if difference.hidden_by else excerpt(Delta(old.masked.data, new.masked.data))
        ),
        "hidden_by": [mask.label for mask in difference.hidden_by],
    }


def setup_record(settings: Settings, corpus: Corpus, sides: ComparedSides) -> dict[str, object]:
    """Return the corpus, sides and settings, for the JSON report."""
    rules, redactor = settings.rules, sides.candidate.redactor
    return {
        "corpus": {"digest": corpus.digest, "files": len(corpus.files), "globs": settings.corpus},
        "control": corpus.control.source if corpus.control else None,
        "references": [_side(side) for side in sides.references],
        "candidate": _side(sides.candidate),
        "folder": settings.folder,
        "setup": settings.setup and redactor.command(settings.setup),
        "copy": settings.copies,
        "ignore_files": settings.ignored_files,
        "masks": [{"pattern": m.pattern, "name": m.name, "why": m.why} for m in rules.masks],
        "compare": rules.comparison.mode,
        "atol": rules.comparison.atol,
        "rtol": rules.comparison.rtol,
        "normalize_eol": rules.normalize_eol,
        "strip_ansi": rules.strip_ansi,
        "env": redactor.value(dict(settings.variables)),
        "pins": redactor.value(dict(settings.pins)),
        "timeout": settings.timeout,
        "mutate": settings.mutate,
        "seed": settings.seed,
        "scenario": settings.scenarios,
        "shard": f"{settings.shard.number}/{settings.shard.total}",
        "complete": settings.shard.total == 1 and not settings.only,
    }


def setup_notes(settings: Settings, corpus: Corpus, sides: ComparedSides) -> list[str]:
    """Describe the corpus, sides and settings, for the other formats."""
    rules = settings.rules
    notes = [f"corpus digest {corpus.digest[:12]}; the verdict holds for this corpus only"]
    notes += [f"{side.label}: {_place(side)}" for side in sides.all]
    notes += [f"mask {mask.label}: {mask.why}" for mask in rules.masks]
    if rules.comparison.mode != "bytes":
        notes.append("compared as {}, with atol {:g} and rtol {:g}".format(*rules.comparison))
    if settings.ignored_files:
        notes.append(f"files not observed: {', '.join(settings.ignored_files)}")
    return notes


def _side(side: Side) -> dict[str, object]:
    revision = side.revision
    return {
        "name": revision.name,
        "commit": revision.commit,
        "uncommitted": dict(revision.uncommitted),
        "digest": revision.digest,
        "command": side.redactor.command(side.command),
    }


def _place(side: Side) -> str:
    revision = side.revision
    commit = (revision.commit or "no commit")[:12]
    command = side.redactor.command(side.command)
    return f"`{command}` at {commit}{' with uncommitted changes' * bool(revision.uncommitted)}"
