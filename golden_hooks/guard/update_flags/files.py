"""Which files say how the tests are run. It is cheap to import."""

from __future__ import annotations

_BY_NAME = {
    **dict.fromkeys(("package.json", "deno.json", "composer.json"), "scripts"),
    **dict.fromkeys(("pytest.ini", ".pytest.ini", "tox.ini", "setup.cfg"), "ini"),
    **dict.fromkeys(
        ("pyproject.toml", "pytest.toml", "tox.toml", "mise.toml", ".mise.toml"), "toml"
    ),
    **dict.fromkeys(("makefile", "gnumakefile", "justfile", ".justfile"), "make"),
    **dict.fromkeys(("insta.yaml", ".insta.yaml"), "insta"),
}
_CI_PLACES = (
    *("/.github/workflows/", "/.github/actions/", "/.gitea/workflows/", "/.forgejo/workflows/"),
    *(".gitlab-ci.", "/.gitlab/ci/", "/.circleci/", "/.buildkite/", "/.woodpecker", "/.drone."),
    *("/.travis.", "/azure-pipelines", "/bitbucket-pipelines."),
)
_NOT_RUN = ("/node_modules/", "/vendor/", "/fixtures/", "/__fixtures__/", "/testdata/")


def kind_of(path: str) -> str | None:
    """The name of the reader for a file that may run tests; None for any other file."""
    place = f"/{path}".lower()
    name = place.rpartition("/")[2]
    if any(folder in place for folder in _NOT_RUN):
        return None
    if name.endswith((".yml", ".yaml")) and any(part in place for part in _CI_PLACES):
        return "ci"
    if name.startswith(("vitest.", "vite.", "playwright")) and ".config." in name:
        return "javascript"
    if place.endswith("/.cargo/config.toml"):
        return "toml"
    return "shell" if name.endswith(".sh") else _BY_NAME.get(name)
