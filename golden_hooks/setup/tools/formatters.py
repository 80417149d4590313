"""The known formatters, the file types that each rewrites, and the files to keep them off."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.globs import Globs, PathList
from golden_hooks.git.repository import Repository

_SCRIPTS = "js jsx mjs cjs ts tsx mts cts"
IMAGES = "png apng jpg jpeg gif webp avif svg"


class Formatter(NamedTuple):
    pattern: str
    """A regular expression for its hook id, or for a command that makes it write files."""
    suffixes: str = ""
    """The file suffixes that it formats; empty for any text file."""
    configs: tuple[str, ...] = ()
    """Its config files, which may exclude paths."""

    def handled(self, repo: Repository, paths: Iterable[str]) -> Iterator[str]:
        """The paths that it would rewrite, if it were given them."""
        endings = tuple(f".{suffix}" for suffix in self.suffixes.split()) or ""
        excluded = Globs(glob for file in self.configs for glob in _exclusions(repo, file))
        return (path for path in paths if path.endswith(endings) and not excluded.matches(path))


class FormatterConflict(NamedTuple):
    """A formatter that would rewrite a guarded file."""

    file: str
    """The config file that runs the formatter, or fails to exclude the guarded file."""
    formatter: str
    example: str
    hint: str

    @property
    def message(self) -> str:
        return f"the fixer {self.formatter} would rewrite guarded files, such as {self.example}"


PRETTIER = Formatter(
    r"\b(prettier|pretty-quick|oxfmt)\b",
    f"{_SCRIPTS} json json5 jsonc css scss less html htm vue md mdx yml yaml graphql gql hbs",
)
"""Handled apart from the others, as `.prettierignore` applies whichever tool runs it."""


_OTHERS = (
    Formatter("trailing-whitespace|end-of-file-fixer|mixed-line-ending|fix-byte-order-marker"),
    Formatter("remove-crlf|remove-tabs|fix-smartquotes|fix-ligatures|dos2unix"),
    Formatter(
        "^typos( |$)(?!.*--diff)|codespell.* (-w|--write-changes)",
        "",
        ("_typos.toml", ".typos.toml", "typos.toml"),
    ),
    Formatter("pretty-format-json.*--autofix|sort-json|fixjson", "json"),
    Formatter("pretty-format-yaml.*--autofix|yamlfmt|yamlfix", "yml yaml"),
    Formatter("pretty-format-toml.*--autofix|taplo[- ](format|fmt)|toml-sort", "toml"),
    Formatter("mdformat|markdownlint.*-fix", "md"),
    Formatter(
        r"\b(black|isort|ruff[- ]format|ruff.* --fix|pyupgrade)\b",
        "py pyi",
        ("pyproject.toml", "ruff.toml", ".ruff.toml"),
    ),
    Formatter(
        r"\bbiome(-format|-check|.* --(write|apply|fix))",
        f"{_SCRIPTS} json jsonc css",
        ("biome.json", "biome.jsonc"),
    ),
    Formatter(
        r"\bdprint(?! check)", f"{_SCRIPTS} json jsonc md toml", ("dprint.json", ".dprint.json")
    ),
    Formatter(
        r"\bdeno[- ]fmt", f"{_SCRIPTS} json jsonc md css html yml yaml", ("deno.json", "deno.jsonc")
    ),
    Formatter(r"\bclang-format", "c h cc cpp hpp", (".clang-format-ignore",)),
    Formatter(r"\bgo(-?fmt|fumpt|imports)\b", "go"),
    Formatter(r"\bsqlfluff[- ](fix|format)", "sql", (".sqlfluffignore",)),
    # An image is judged by its bytes, so even a lossless optimiser undoes its approval.
    Formatter(r"\b(oxipng|optipng|pngquant|pngcrush|zopflipng|advpng|optimize-png)\b", "png apng"),
    Formatter(r"\b(jpegoptim|jpegtran|optimize-jpg)\b", "jpg jpeg"),
    Formatter(r"\b(svgo|optimize-svg)\b", "svg"),
    Formatter(r"\bgifsicle\b", "gif"),
    Formatter(r"\boptimize-webp\b", "webp"),
    Formatter(r"\b(imagemin|image_?optim|optimize-images)\b", IMAGES),
)


class FormatterTargets(NamedTuple):
    """The files that formatters must not touch."""

    files: PathList
    globs: list[str]
    """Lines for a top-level ignore file, which also cover files that do not exist yet."""
    regex: str
    settings_files: list[str]
    """Manifests and the configs of prettier and lint-staged, at any depth."""

    def below(self, folder: str) -> list[str]:
        """The paths in a folder, relative to it."""
        prefix = layout.join(folder, "x")[:-1]
        return [path.removeprefix(prefix) for path in self.files.starting_with(prefix)]


def formatter_in(command: str) -> Formatter | None:
    """The formatter other than prettier that a hook id or a command runs."""
    if re.search(r"--(check|dry-run|pretend)\b", command):
        return None
    return next((known for known in _OTHERS if re.search(known.pattern, command)), None)


def alternatives(glob: str) -> list[str]:
    """Expand the braces of `*.{js,json}`."""
    if not (group := re.search(r"\{([^{}]*)\}", glob)):
        return [glob]
    head, tail = glob[: group.start()], glob[group.end() :]
    return [done for word in group[1].split(",") for done in alternatives(head + word + tail)]


def _exclusions(repo: Repository, file: str) -> list[str]:
    """The globs that a formatter's config excludes, found by text search in any syntax."""
    text = repo.read_text(file)
    if file.endswith("ignore"):
        found = text.split()
    else:
        lists = "".join(re.findall(r"""(?:ignore|excludes?)"?\s*[:=]\s*\[([^\]]*)\]""", text))
        found = re.findall(r"""["']([^"'\n]+)["']""", lists) + re.findall(r'"!+([^"\n]+)"', text)
    return [
        glob.removeprefix("./") for glob in found if re.fullmatch(r"[\w.*/?-]*\w[\w.*/?-]*", glob)
    ]
