"""Read and write `meta.json`. golden-lock's keys come first, and ours follow if they are set.

Paths in it are relative to the baseline's home: the folder that holds its `.golden/`.
"""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from golden_hooks.baselines.faults import Damage
from golden_hooks.baselines.format.pins import is_variable
from golden_hooks.baselines.output.masks import NAMED, Mask
from golden_hooks.baselines.output.modes import MODES, Comparison, LocalTolerance
from golden_hooks.common import layout, strictjson
from golden_hooks.common.globs import literal_glob
from golden_hooks.common.text import file_text
from golden_hooks.git.conflict_markers import has_conflict

SIZE_LIMIT = 1024 * 1024
STDERR = "stderr.txt"
ARGUMENTS = "{args}"
_COMMAND_KEYS = (
    "stderrSha256",
    "family",
    "writes",
    "written",
    "stdin",
    "stdinText",
    "onlyIf",
    "variant",
)
_RESULT_KEYS = ("exitCode", "sha256", "stderrSha256", "written", "oracle")
RESTORE = "restore it from git, or freeze the baseline again with --force"

Parts = Mapping[str, bytes]
"""Output, by the name of the file that stores it: `output.txt`, `stderr.txt` or `files/PATH`."""


class Membership(NamedTuple):
    """The `family` key, which makes a baseline a member of a family."""

    each: tuple[str, ...]
    """The globs of the family's inputs."""
    command: str
    """The family's command, with `{input}` in it."""
    input: str = ""
    """This member's file, relative to the home."""
    revision: int = 1
    """Increased whenever the family's settings change, to tell which members are newest."""


class Meta(NamedTuple):
    mode: str
    command: str | None = None
    file: str | None = None
    exit_code: int | None = None
    sha256: str = ""
    """Empty while no output is stored."""
    created_at: str = ""
    normalize_eol: bool = False
    strip_ansi: bool = False
    stderr_sha256: str | None = None
    """None unless stderr is pinned, and empty while none is stored."""
    inputs: tuple[str, ...] = ()
    """Globs of the files that affect the output. A member's own input is not listed here."""
    env: Mapping[str, str] = MappingProxyType({})
    plain_terminal: bool = False
    """Whether the command runs without the caller's colour and terminal variables."""
    timeout: float | None = None
    serial: bool = False
    masks: tuple[Mask, ...] = ()
    comparison: Comparison = Comparison()
    invariants: tuple[str, ...] = ()
    oracle: str | None = None
    """Where the expected output came from, if not from the program itself."""
    family: Membership | None = None
    writes: tuple[str, ...] = ()
    """Globs of the files that the command writes. Those of a `!` glob are not pinned."""
    written: Mapping[str, str] = MappingProxyType({})
    """The SHA-256 of each of those files, by its path from the home."""
    stdin: str | None = None
    """The file that the command reads. In a family it may hold `{input}` or `{stem}`."""
    stdin_text: str | None = None
    arguments: str | None = None
    """The file with a member's own arguments, named like `stdin`."""
    generated: bool = False
    """Whether the source is built, and ignored by git, so that it can be out of date."""
    only_if: str | None = None
    """A command that must succeed, or else the baseline is skipped."""
    variant: str | None = None
    """A command that prints which of several expected outputs holds here."""
    key: str | None = None
    """What it printed. The exit code, hashes and oracle are then those of that variant."""
    record: Mapping[str, Any] = MappingProxyType({})
    """The file as it was read, unknown keys included."""

    @property
    def provenance(self) -> str:
        return "self-pinned" if self.oracle is None else "oracle"

    @property
    def digests(self) -> dict[str, str]:
        """The files that hold the expected output, each with its SHA-256."""
        streams = {layout.OUTPUT: self.sha256, STDERR: self.stderr_sha256}
        found = {name: sha256 for name, sha256 in streams.items() if sha256}
        if self.written:  # An idle hook reads every meta.json, and most need no such import.
            from golden_hooks.baselines.format.written import stored_name

            found |= {stored_name(path): sha256 for path, sha256 in self.written.items()}
        return found

    @property
    def streams(self) -> tuple[str, ...]:
        """The names under which the command's pinned streams are stored."""
        return (layout.OUTPUT,) if self.stderr_sha256 is None else (layout.OUTPUT, STDERR)

    def path_of(self, name: str) -> str:
        """Where in the baseline's folder a file such as `output.txt` is."""
        is_own = self.key and name not in ("", layout.META)
        return f"{layout.VARIANTS}{self.key}/{name}" if is_own else name

    def without_result(self) -> Meta:
        """Only the settings."""
        stderr = None if self.stderr_sha256 is None else ""
        return self._replace(
            exit_code=None, sha256="", stderr_sha256=stderr, written={}, oracle=None
        )

    @property
    def stdin_path(self) -> str | None:
        return self._for_member(self.stdin)

    @property
    def arguments_path(self) -> str | None:
        return self._for_member(self.arguments)

    def _for_member(self, template: str | None) -> str | None:
        if template is None or self.family is None:
            return template
        values = {"{input}": self.family.input, "{stem}": posixpath.splitext(self.family.input)[0]}
        return re.sub(r"\{input\}|\{stem\}", lambda found: values[found[0]], template)

    @property
    def source(self) -> str:
        """The pinned file or folder, with `/` even if it was frozen on Windows."""
        return (self.file or "").replace("\\", "/")

    @property
    def runs_commands(self) -> bool:
        return self.mode == "cmd" or bool(self.invariants)


def is_serial(meta: Meta | Damage) -> bool:
    return isinstance(meta, Meta) and meta.serial


def writes_files(meta: Meta | Damage) -> bool:
    return isinstance(meta, Meta) and bool(meta.writes)


def from_top(home: str, path: str) -> str:
    """Convert a path that is relative to `home` into one relative to the top of the repository."""
    return posixpath.normpath(posixpath.join(home, path))


def parse_meta(data: bytes) -> Meta:
    """Parse and validate `meta.json`. Raises Damage."""
    if len(data) > SIZE_LIMIT:
        raise Damage(layout.META, "is larger than 1 MiB", RESTORE)
    try:
        # Converting a file to UTF-16 keeps its old BOM behind the new one.
        record = strictjson.loads(file_text(data).removeprefix("\ufeff"))
    except ValueError as error:
        if has_conflict(data):
            raise Damage(layout.META, "holds a merge conflict", conflict=True) from error
        raise Damage(layout.META, f"is not valid JSON: {error}", RESTORE) from error
    if not isinstance(record, dict):
        raise Damage(layout.META, "is not a JSON object", RESTORE)
    _validate(record)
    return _from_record(record)


def with_result(meta: Meta, key: str, data: bytes | None) -> Meta:
    """Return the settings with one variant's `result.json`, if it has one. Raises Damage."""
    meta = meta.without_result()._replace(key=key)
    if data is None:
        return meta
    try:
        result = strictjson.loads(file_text(data))
        own = {name: result.get(name) for name in _RESULT_KEYS}
        _validate(record := {"mode": "cmd", "command": meta.command, **own})
    except (ValueError, AttributeError, Damage) as error:
        # Only --force may regenerate what could be an oracle.
        is_conflict = has_conflict(data) and b'"oracle"' not in data
        cause = "holds a merge conflict" if has_conflict(data) else "is not a variant's result"
        raise Damage(layout.RESULT, cause, conflict=is_conflict) from error
    found = _from_record(record)
    return meta._replace(
        exit_code=found.exit_code,
        sha256=found.sha256,
        stderr_sha256=None if meta.stderr_sha256 is None else found.stderr_sha256 or "",
        written=found.written if meta.writes else {},
        oracle=found.oracle,
    )


def dump_result(meta: Meta) -> bytes:
    record = _to_record(meta)
    return _dumped({key: record[key] for key in _RESULT_KEYS if key in record})


def dump_meta(meta: Meta) -> bytes:
    """Serialise `meta`. Unchanged and unknown keys keep their values and order."""
    record, wanted = dict(meta.record), _to_record(meta.without_result() if meta.variant else meta)
    read = _to_record(_from_record(record)) if record else {}
    for key in read.keys() - wanted.keys():
        record.pop(key, None)
    record |= {key: value for key, value in wanted.items() if key not in read or read[key] != value}
    return _dumped(record)


def _dumped(record: Mapping[str, Any]) -> bytes:
    try:
        text = json.dumps(record, indent=2, ensure_ascii=False) + "\n"
    except RecursionError as error:
        raise Damage(layout.META, "nests too deeply", RESTORE) from error
    return text.encode("utf-8", "backslashreplace")  # A lone surrogate becomes its JSON escape.


def _is_text(value: object) -> bool:
    """Whether it is a string that is valid in a command, a path or the environment."""
    if not isinstance(value, str) or "\0" in value:
        return False
    return value.isascii() or not re.search("[\ud800-\udc7f\udd00-\udfff]", value)


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(_is_text(item) and item.strip() for item in value)


def _is_digest(value: object) -> bool:
    return isinstance(value, str) and len(value) == 64 and not value.strip("0123456789abcdef")


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < 1e308


def _is_env(value: object) -> bool:
    if not isinstance(value, dict) or not all(isinstance(item, str) for item in value.values()):
        return False
    return _is_text("".join([*value, *value.values()])) and all(map(is_variable, value, value))


def _is_mask(value: object) -> bool:
    if not isinstance(value, dict) or ("name" in value) == ("pattern" in value):
        return False
    what = value["name"] in tuple(NAMED) if "name" in value else _is_text(value["pattern"])
    return what and _is_text(value.get("why")) and value.get("varied") in (None, True, False)


def _is_tolerances(value: object) -> bool:
    return isinstance(value, dict) and all(
        isinstance(own, dict) and _is_amount(own.get("atol")) and _is_amount(own.get("rtol"))
        for own in value.values()
    )


def _is_writes(value: Any) -> bool:
    from golden_hooks.baselines.format.written import glob_problem

    return _is_texts(value) and not any(map(glob_problem, value))


def _is_written(value: object) -> bool:
    from golden_hooks.baselines.format.written import is_storable

    return (
        isinstance(value, dict)
        and all(map(is_storable, value))
        and all(map(_is_digest, value.values()))
    )


def _is_membership(value: object) -> bool:
    if not isinstance(value, dict) or type(value.get("revision")) is not int:
        return False
    texts = [value.get("command"), value.get("input")]
    return _is_texts(texts) and bool(value.get("each")) and _is_texts(value["each"])


_KeyRule = tuple[Callable[[Any], bool], str]
_TEXT: _KeyRule = (_is_text, "a string")
_TEXTS: _KeyRule = (_is_texts, "a list of strings")
_FLAG: _KeyRule = (lambda value: isinstance(value, bool), "true or false")
_DIGEST: _KeyRule = (_is_digest, "64 lower-case hex digits")
_AMOUNT: _KeyRule = (_is_amount, "a number, 0 or more")
_RULES: dict[str, _KeyRule] = {
    "mode": (lambda value: value in ("cmd", "file", "dir"), '"cmd", "file" or "dir"'),
    "command": _TEXT,
    "file": _TEXT,
    "exitCode": (lambda value: type(value) is int, "a whole number"),
    "sha256": _DIGEST,
    "createdAt": _TEXT,
    "normalizeEol": _FLAG,
    "stripAnsi": _FLAG,
    "stderrSha256": _DIGEST,
    "inputs": _TEXTS,
    "env": (_is_env, "an object of variables and their values"),
    "timeout": (lambda value: _is_amount(value) and value > 0, "a number above 0"),
    "plainTerminal": _FLAG,
    "serial": _FLAG,
    "masks": (
        lambda value: isinstance(value, list) and all(map(_is_mask, value)),
        'a list of objects, each with "why" and either "pattern" or a known "name"',
    ),
    "compare": (lambda value: value in MODES, '"bytes", "json", "jsonl" or "numbers"'),
    "atol": _AMOUNT,
    "rtol": _AMOUNT,
    "tolerances": (_is_tolerances, 'an object of objects, each with "atol" and "rtol"'),
    "invariants": _TEXTS,
    "oracle": (
        lambda value: isinstance(value, dict) and _is_text(value.get("source")),
        'an object with a "source"',
    ),
    "family": (_is_membership, 'an object with "each", "command", "input" and "revision"'),
    "writes": (
        _is_writes,
        "a list of globs beneath the folder that holds .golden/",
    ),
    "written": (_is_written, "an object of relative paths and their hashes"),
    "stdin": _TEXT,
    "stdinText": (
        lambda value: isinstance(value, str) and _is_text(value.replace("\0", "")),
        "a string",
    ),
    "args": _TEXT,
    "generated": _FLAG,
    "onlyIf": _TEXT,
    "variant": _TEXT,
}


def _validate(record: Mapping[str, Any]) -> None:
    # Only these baselines can be stored on a machine that does not produce their output.
    may_wait = bool(record.get("variant") or record.get("onlyIf"))
    for key, value in record.items():
        if may_wait and (key, value) == ("stderrSha256", ""):
            continue
        if value is not None and (rule := _RULES.get(key)) and not rule[0](value):
            raise Damage(layout.META, f'is wrong: "{key}" must be {rule[1]}', RESTORE)
    is_command = record.get("mode") == "cmd"
    results = ("sha256", "exitCode") if is_command else ("sha256",)
    is_waiting = may_wait and all(record.get(key) is None for key in results)
    if record.get("variant") and not is_waiting:
        raise Damage(layout.META, 'has "variant", and a result of its own', RESTORE)
    for key in ("mode", *(() if is_waiting else results), "command" if is_command else "file"):
        if record.get(key) in (None, ""):
            raise Damage(layout.META, f'lacks "{key}"', RESTORE)
    for key in () if is_command else _COMMAND_KEYS:
        if record.get(key):
            raise Damage(layout.META, f'has "{key}" but no command', RESTORE)


def _from_record(record: Mapping[str, Any]) -> Meta:
    get = record.get
    inputs, family = tuple(get("inputs") or ()), None
    if held := get("family"):
        family = Membership(tuple(held["each"]), held["command"], held["input"], held["revision"])
        if inputs[-1:] == (literal_glob(family.input),):
            inputs = inputs[:-1]
    return Meta(
        mode=record["mode"],
        command=get("command"),
        file=get("file"),
        exit_code=get("exitCode") if record["mode"] == "cmd" else None,
        sha256=get("sha256") or "",
        created_at=get("createdAt") or "",
        normalize_eol=bool(get("normalizeEol")),
        strip_ansi=bool(get("stripAnsi")),
        stderr_sha256=get("stderrSha256"),
        inputs=inputs,
        env=get("env") or {},
        plain_terminal=bool(get("plainTerminal")),
        timeout=get("timeout"),
        serial=bool(get("serial")),
        masks=tuple(
            Mask(mask.get("pattern"), mask.get("name"), mask["why"], mask.get("varied"))
            for mask in get("masks") or ()
        ),
        comparison=Comparison(
            get("compare") or "bytes",
            get("atol") or 0.0,
            get("rtol") or 0.0,
            tuple(
                LocalTolerance(place, own["atol"], own["rtol"])
                for place, own in sorted((get("tolerances") or {}).items())
            ),
        ),
        invariants=tuple(get("invariants") or ()),
        oracle=(get("oracle") or {}).get("source"),
        family=family,
        writes=tuple(get("writes") or ()),
        written=get("written") or {},
        stdin=get("stdin"),
        stdin_text=get("stdinText"),
        arguments=get("args"),
        only_if=get("onlyIf"),
        variant=get("variant"),
        generated=bool(get("generated")),
        record=record,
    )


def _to_record(meta: Meta) -> dict[str, Any]:
    # A release that knows no families must still check a member when its own input changes.
    own = [literal_glob(meta.family.input)] if meta.family and meta.inputs else []
    additions = {
        "inputs": [*meta.inputs, *own],
        "stderrSha256": meta.stderr_sha256,
        "env": dict(meta.env),
        "plainTerminal": meta.plain_terminal,
        "timeout": meta.timeout,
        "serial": meta.serial,
        "masks": [
            ({"name": mask.name} if mask.name else {"pattern": mask.pattern})
            | {"why": mask.why, "varied": mask.varied}
            for mask in meta.masks
        ],
        "compare": meta.comparison.mode != "bytes" and meta.comparison.mode,
        "atol": meta.comparison.atol,
        "rtol": meta.comparison.rtol,
        "tolerances": {
            place: {"atol": atol, "rtol": rtol} for place, atol, rtol in meta.comparison.local
        },
        "invariants": list(meta.invariants),
        "oracle": meta.oracle is not None and {"source": meta.oracle},
        "family": meta.family and {**meta.family._asdict(), "each": list(meta.family.each)},
        "generated": meta.generated,
        "onlyIf": meta.only_if,
        "variant": meta.variant,
        "stdin": meta.stdin,
        "stdinText": meta.stdin_text,
        "args": meta.arguments,
        "writes": list(meta.writes),
        "written": dict(meta.written),
    }
    return {
        "mode": meta.mode,
        "command": meta.command,
        "file": meta.file,
        "exitCode": meta.exit_code,
        "sha256": meta.sha256 or None,
        "createdAt": meta.created_at,
        "normalizeEol": meta.normalize_eol,
        "stripAnsi": meta.strip_ansi,
    } | {
        key: value
        for key, value in additions.items()
        if value or (key, value) == ("stderrSha256", "")
    }
