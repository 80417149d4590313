"""The errors that stop a command. A failed check is a Finding, never an error."""


class GoldenHooksError(Exception):
    """Something could not be done. `cause` says what went wrong and `fix` what to do next."""

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(f"{cause}; {fix}" if fix else cause)
        self.cause = cause
        self.fix = fix

    def extend_fix(self, text: str) -> None:
        self.fix += text
        self.args = (f"{self}{text}",)


class UsageError(GoldenHooksError):
    """The arguments are wrong."""


class ConfigError(GoldenHooksError):
    """The config file cannot be used."""


class GitError(GoldenHooksError):
    """Git is absent, or refused a request."""


class NoRepositoryError(GitError):
    """The folder is not inside a git work tree."""


class NoWorkTreeError(NoRepositoryError):
    """The folder is inside a bare repository, or inside `.git`."""


class MissingHistoryError(GitError):
    """The clone lacks commits that the verdict depends on; fetching more would help."""
