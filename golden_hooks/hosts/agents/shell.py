"""Split a POSIX shell script into simple commands, without running any of it.

`shlex` knows neither substitutions nor here-documents, and tree-sitter's grammar fails on such
everyday lines as `cat <<EOF >file | sh`.
"""

from __future__ import annotations

import re

_BLANK = re.compile(r"(?:[ \t\r]|\\\n)*(?:#[^\n]*)?")
_REDIRECTION = re.compile(r"\d*(&>>?|<<<|<<-?|[<>]&|>[>|]|<>|[<>](?!\())")
_SEPARATOR = re.compile(r"\|[|&]?|[;&\n()]")
_PLAIN = re.compile(r"""[^ \t\r\n;&|()<>'"`$\\]+""")
_QUOTED = re.compile(r'[^"`$\\]+')
_SINGLE_QUOTED = re.compile(r"'([^']*)'?|\$'((?:[^'\\]|\\.)*)'?", re.DOTALL)
_BACKTICKS = re.compile(r"`((?:[^`\\]|\\.)*)`?", re.DOTALL)


class SimpleCommand:
    def __init__(self, words: list[str], piped_from: SimpleCommand | None = None) -> None:
        self.words = words
        """The words, unquoted. Variables and substitutions are left unexpanded."""
        self.piped_from = piped_from
        self.outputs: list[str] = []
        """The files that its output is redirected to."""
        self.stdin = ""
        """Its here-document or here-string."""


Script = list["SimpleCommand | Script"]
"""A nested list is a subshell. A command substitution is listed as one, before its command."""


def parse_script(text: str) -> Script:
    """Parse a script. An unclosed quote or bracket extends to the end of the text."""
    return _Reader(text).script()


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._documents: list[tuple[SimpleCommand, str, bool]] = []
        """Here-documents that start on the next line: the delimiter, and whether it was quoted."""

    def script(self, *, nested: bool = False) -> Script:
        script: Script = []
        command = SimpleCommand([])
        while self._take(_BLANK) and self._at < len(self._text):
            if redirection := self._take(_REDIRECTION):
                self._redirect(command, redirection[1], script)
            elif not (separator := self._take(_SEPARATOR)):
                command.words.append(self._word(script))
            elif separator[0] == ")" and nested:
                break
            else:
                if command.words or command.outputs:
                    script.append(command)
                    piped = separator[0] in ("|", "|&")
                    command = SimpleCommand([], command if piped else None)
                if separator[0] == "(":
                    script.append(self.script(nested=True))
                elif separator[0] == "\n":
                    self._read_documents(script)
        return [*script, command]

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._text, self._at):
            self._at = match.end()
        return match

    def _skip(self, *starts: str) -> bool:
        found = next((start for start in starts if self._text.startswith(start, self._at)), "")
        self._at += len(found)
        return bool(found)

    def _redirect(self, command: SimpleCommand, operator: str, script: Script) -> None:
        self._take(_BLANK)
        start, target = self._at, self._word(script)
        if operator == "<<<":
            command.stdin = target
        elif operator.startswith("<<"):
            self._documents.append((command, target, target != self._text[start : self._at]))
        elif ">" in operator and not (operator == ">&" and re.fullmatch(r"\d+|-", target)):
            command.outputs.append(target)

    def _read_documents(self, script: Script) -> None:
        for command, delimiter, is_quoted in self._documents:
            closing = re.compile(rf"(?m)^\t*{re.escape(delimiter)}\r?$|\Z")
            end = closing.search(self._text, self._at)
            assert end is not None
            command.stdin, self._at = self._text[self._at : end.start()], end.end()
            if not is_quoted:
                _Reader(command.stdin)._expanded(script, closer=None)
        self._documents = []

    def _word(self, script: Script) -> str:
        pieces = []
        while self._at < len(self._text):
            if plain := self._take(_PLAIN):
                pieces.append(plain[0])
            elif quoted := self._take(_SINGLE_QUOTED):
                pieces.append(quoted[1] or (quoted[2] or "").replace("\\n", "\n"))
            elif self._skip('"'):
                pieces.append(self._expanded(script, closer='"'))
            elif self._skip("<(", ">("):
                script.append(self.script(nested=True))
            elif self._text[self._at] in "`$\\":
                pieces.append(self._special(script, in_quotes=False))
            else:
                break
        return "".join(pieces)

    def _expanded(self, script: Script, closer: str | None) -> str:
        """Read double-quoted or here-document text, with its substitutions and escapes."""
        pieces = []
        while self._at < len(self._text) and not (closer and self._skip(closer)):
            plain = self._take(_QUOTED)
            pieces.append(plain[0] if plain else self._special(script, in_quotes=True))
        return "".join(pieces)

    def _special(self, script: Script, *, in_quotes: bool) -> str:
        start = self._at
        if self._skip("$("):
            script.append(self.script(nested=True))
        elif backticks := self._take(_BACKTICKS):
            script.append(parse_script(backticks[1]))
        elif self._skip("\\"):
            escaped = self._text[self._at : self._at + 1]
            self._at += len(escaped)
            if not in_quotes or escaped in '$`"\\\n':
                return escaped.replace("\n", "")
        else:
            self._at += 1
        return self._text[start : self._at]
