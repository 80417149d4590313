"""What a comparison rests on, as the report's JSON holds it. It is fixed before anything runs."""

from __future__ import annotations

from golden_hooks.compare.corpus import Corpus
from golden_hooks.compare.settings import Settings
from golden_hooks.compare.sides import ComparedSides, Side


def setup_record(settings: Settings, corpus: Corpus, sides: ComparedSides) -> dict[str, object]:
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
    """The same in words, for the formats that have no keys."""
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
