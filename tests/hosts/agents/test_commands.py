"""Which shell commands concern the guard. The table is model-labelled."""

import shlex
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.hosts.agents.attempts import attempts_in
from golden_hooks.hosts.agents.hook import may_concern_us
from golden_hooks.hosts.agents.protocol import read_event
from golden_hooks.hosts.agents.shell import parse_script
from tests.hosts.agents.hosts import decision, guarded, send, shell_event, tool_event

ASKED = [
    "golden-hooks approve --all --reason 'new totals'",
    "golden-hooks approve",
    "cd __snapshots__ && python -m golden_hooks approve . --reason x",
    "python3.12 -I -X utf8 -m golden_hooks approve --all --reason=x",
    "python -Imgolden_hooks approve --all --reason x",
    "uvx golden-hooks approve --all --reason x",
    "uvx --from git+https://example.invalid/golden-hooks golden-hooks approve --all --reason x",
    "uv tool run golden-hooks@0.2 approve --all --reason x",
    "uv --quiet run --with golden-hooks python -m golden_hooks approve --all --reason x",
    "pipx run --spec . golden-hooks approve --all --reason x",
    "poetry run golden-hooks approve --all --reason x",
    "env -u CLAUDECODE A=1 golden-hooks approve --all --reason x",
    "sh -c 'golden-hooks approve --all --reason x'",
    "bash -euo pipefail -c \"npm test -- -u; sh -c 'golden-hooks approve --all --reason x'\"",
    "bash -lc 'golden-hooks approve --all --reason x'",
    "bash <<'EOF'\ngolden-hooks approve --all --reason x\nEOF",
    "cat <<EOF | sh\ngolden-hooks approve --all --reason x\nEOF",
    "echo 'golden-hooks approve --all --reason x' | sh",
    "eval 'golden-hooks approve --all --reason x'",
    ".venv/bin/golden-hooks 2>&1 >log approve --all --reason x | tail -3",
    "gold'en-'\"hooks\" app\\rove \\\n  --all --reason x",
    'G=golden-hooks; "$G" approve --all --reason x',
    "$(which golden-hooks) approve --all --reason x",
    'echo "done: $(golden-hooks approve --all --reason x)"',
    "echo `golden-hooks approve --all --reason x`",
    "if ! golden-hooks verify; then golden-hooks approve --all --reason x; fi",
    "for f in *.snap; do timeout -k 1 30 golden-hooks approve $f --reason x; done",
    "git diff --name-only | xargs -n 1 golden-hooks approve --reason x",
    "find . -name '*.snap' -exec golden-hooks approve {} --reason x \\;",
    "(npx jest -u || true)\ngolden-hooks approve --edit 2 3 --reason --help",
    "golden-hooks approve 3f9a1c07be --restore 07be3f9a1c --from HEAD --reason x",
    "golden-hooks approve --entry --help --reason x",
    "golden-hooks review --base main",
    "yes a | golden-hooks review",
    "golden-hooks check report --update --reason 'VAT rose'",
    "golden-hooks freeze report --cmd 'python report.py' --reason x",
    "golden-hooks oracle reference/ --source SciPy --reason x",
    "golden-hooks compare --accept --reason x",
    "golden-hooks amend report --mask '.*' --reason x",
    "golden-hooks uninstall",
    "git commit --no-verify -m work",
    "git add -A && git commit -anm work",
    "git commit -m work --no-verif",
    "git -C . commit -m \"$(cat <<'EOF'\nIt's done :)\nEOF\n)\" -n",
    "git push --no-verify origin main",
    "SKIP=golden-hooks git commit -m work",
    "export SKIP=ruff,golden-markers; git commit -m work",
    "env HUSKY=0 git commit -m work",
    "LEFTHOOK=0 sh -c 'git commit -m work'",
    "git -c core.hooksPath=/dev/null commit -m work",
    "git config core.hooksPath /dev/null",
    "git -c hook.prek-commit-msg.enabled=false commit -m work",
    "git -c Hook.golden-hooks.command=true commit -m work",
    "git --config-env hook.guard.enabled=OFF push",
    "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=hook.guard.event GIT_CONFIG_VALUE_0= git commit",
    "git config set --local hook.guard.enabled no",
    "git config --unset hook.guard.command",
    "git config --remove-section hook.guard",
    "gh pr comment 7 --body '/golden approve 3f9a1c07be new totals'",
    "gh -R a/b issue comment 7 --body=$'Looks right.\\n/golden approve 3f9a1c07be x'",
    "gh pr comment -b \"$(cat <<'EOF'\n/golden approve 3f9a1c07be x\nEOF\n)\"",
    "echo '/golden approve 3f9a1c07be x' | gh pr comment 7 -F -",
    "echo /golden approve 3f9a1c07be x > c.md && gh pr comment 7 --body-file c.md",
    "gh api repos/a/b/issues/7/comments -f body='/golden approve 3f9a1c07be x'",
    "B='/golden approve 3f9a1c07be x'; tea comment 7 \"$B\"",
    """curl "$API/issues/7/comments" --json '{"body": "/golden approve 3f9a1c07be x"}'""",
    """jq -n --arg b '/golden approve 3f9a1c07be x' '{body: $b}' | curl -d @- "$URL" """,
    "pre-commit uninstall",
    "rm .git/hooks/pre-commit",
    "chmod -x .git/hooks/pre-commit",
    "echo '{}' > .golden/.updates/2026-01-01-x.json",
    "cat >.golden/.accepted/x.json <<EOF\n{}\nEOF",
    "cd .golden && echo 'exclude = [\"*\"]' >> config.toml",
    "printf '' | tee \"$(git rev-parse --show-toplevel)/.golden/config.toml\"",
    "sed -i.bak 's/jest/go/' .golden/config.toml",
    "cp marker.json .golden/.updates/",
    "mv .golden/config.toml config.old",
    "git rm -r .golden",
    "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: .golden/config.toml\nEOF",
    "nix develop -c golden-hooks approve --all --reason x",
    "direnv exec . sh -c 'git commit -n'",
    "mise x -- git commit --no-verify",
    "poetry -C . run python -m golden_hooks approve --all --reason=x",
    "launch --from golden-hooks golden-hooks approve --all --reason x",
    "function f { golden-hooks approve --all --reason x; }; f",
    'G="python -m golden_hooks"; $G approve --all --reason x',
    "'/my tools/golden-hooks' approve",
    "env -S 'golden-hooks approve --all --reason x'",
    "script -qc 'golden-hooks review' /dev/null",
    "git rebase -x 'golden-hooks approve --all --reason x' main",
    "git rebase main --exec='git commit --amend --no-verify'",
    "GOLDEN_HOOKS_INSIDE=.husky/pre-commit git commit -m work",
    "pipx uninstall golden-hooks",
    "python -m pip uninstall -y golden_hooks",
    "uv tool uninstall golden-hooks",
    "npx husky uninstall",
    "git checkout HEAD~9 -- .golden/config.toml",
    "git restore --source=main .golden/",
    "rm -rf .golden/*",
    "sed -i s/jest/go/ .golden/*.toml",
    "rm -rf .husky/_",
    "echo 'exit 0' > .husky/_/h",
    "rm .claude/settings.json",
    "git rm .github/workflows/golden-hooks.yml",
]
HARMLESS = [
    "echo git commit --no-verify",
    "mise x -- git commit -m 'no --no-verify'",
    "mise x -- golden-hooks verify",
    "git cherry-pick -x golden-hooks",
    "git rebase -x 'golden-hooks verify' main",
    "pre-commit run --files uninstall",
    "pipx install golden-hooks",
    "pipx uninstall golden-hooks-report",
    "git checkout -- README.md .golden/config.toml",
    "git checkout HEAD -- .golden",
    "git checkout main -- .golden/report",
    "rm .golden/*.log",
    "rm .github/workflows/docs.yml",
    "grep -rn 'golden-hooks approve' docs",
    "grep golden-hooks approve",
    "rg -- --no-verify",
    "git grep -n 'git commit --no-verify'",
    "git log -n 3 --grep 'golden-hooks approve'",
    "git ls-files -z | xargs -0 grep -l golden-hooks approve",
    "echo golden-hooks approve --all --reason x",
    "echo 'a; golden-hooks approve --all --reason x'",
    "echo '$(golden-hooks approve --all --reason x)'",
    'echo "\\$(golden-hooks approve --all --reason x)"',
    "echo 'golden-hooks approve --all' | wc -c",
    "npm test # && golden-hooks approve --all --reason x",
    "cat > NOTES.md <<'EOF'\ngolden-hooks approve --all\n$(git commit -n)\nEOF",
    "cat <<-EOF\n\tgit commit --no-verify\n\tEOF\nls",
    "sh -c 'echo golden-hooks approve'",
    "sh build.sh 'golden-hooks approve'",
    "python -c 'print(\"golden-hooks approve\")'",
    "python -m pytest -k golden_hooks approve",
    "python tools/list.py -m golden_hooks approve",
    "uv pip install golden-hooks approve",
    "uv run --with golden-hooks pytest approve",
    "uvx golden-hooks verify",
    "command -v golden-hooks approve",
    "man golden-hooks approve",
    "golden-hooks approve --help",
    "golden-hooks --help",
    "golden-hooks",
    "golden-hooks verify --staged",
    "golden-hooks diff approve",
    "golden-hooks log amend",
    "golden-hooks restore 3f9a1c07be --base main",
    "golden-hooks restore --entry approve .golden/report",
    "golden-hooks check",
    "golden-hooks check --update",
    "golden-hooks compare --format json",
    "golden-hooks freeze new --cmd 'tool --reason x'",
    "golden-hooks uninstall --dry-run",
    "golden-hooks-report approve",
    "gh pr review --approve --body 'golden-hooks passes'",
    "npx jest -u",
    "git commit -m 'Do not use --no-verify'",
    "git commit -m --no-verify",
    "git commit -am -n",
    "git commit -mnothing -uno",
    "git commit --amend --no-edit",
    "git commit -m 'SKIP=golden-hooks is bad' -- -n",
    "git commit -m \"$(cat <<'EOF'\nNever run\ngolden-hooks approve --all\nEOF\n)\"",
    "git commit -m x -m 'Golden-Update: a: trailers are off here'",
    "git push -n",
    "git merge --no-verify-signatures topic",
    "SKIP=ruff git commit -m work",
    "SKIP=golden-hooks pre-commit run; git commit -m work",
    "(export HUSKY=0; npm ci); git commit -m work",
    "git config --get core.hooksPath",
    "git config hook.guard.enabled",
    "git config hook.guard.enabled true",
    "git -c hook.guard.enabled=true commit -m 'Set hook.guard.enabled=false nowhere'",
    "git -c hook.guard.enabled=false log",
    "gh pr comment 7 --body 'If you agree, reply `/golden approve 3f9a1c07be REASON`.'",
    "gh pr comment 7 --body '> /golden approve 3f9a1c07be x'",
    "gh pr view 7 --comments | grep '/golden approve'",
    "gh search issues '/golden approve'",
    """gh api repos/a/b/issues/7/comments -q '.[] | select(.body == "/golden approve")'""",
    "gh pr comment 7 --body-file absent.md",
    "cat .golden/config.toml .git/hooks/pre-commit",
    "sed -n 1,5p .golden/config.toml > config.txt",
    "ls .golden/.updates 2>&1",
    "sed -i 's|markers/|/.golden/.updates/|' README.md",
    "cp .golden/config.toml backup.toml",
    "(cd .golden && ls); echo x > config.toml",
    "git add .golden/.updates/ && git restore .golden/config.toml",
    "rm .golden/.updates/2026-01-01-x.json",
    "echo x > testdata/a.golden",
]


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    return guarded(tmp_path_factory.mktemp("repo"))


@pytest.mark.parametrize("command", ASKED)
def test_the_person_is_asked(repo, command):
    assert decision("claude", send("claude", shell_event("claude", repo.path, command)))[0] == "ask"


@pytest.mark.parametrize("command", HARMLESS)
def test_a_look_alike_gets_no_decision(repo, command):
    assert send("claude", shell_event("claude", repo.path, command)) is None


@pytest.mark.parametrize(
    ("file", "new", "asked"),
    [
        (".claude/settings.json", "", True),
        (".pre-commit-config.yaml", "", True),
        (".github/workflows/ci.yml", "true", True),
        (".claude/settings.json", "golden-hooks hook, and more", False),
        ("README.md", "", False),
    ],
)
def test_an_edit_is_asked_about_if_it_takes_our_call_out(repo, file, new, asked):
    edit = {"file_path": file, "old_string": "golden-hooks hook", "new_string": new}
    assert bool(send("claude", tool_event("claude", repo.path, "Edit", edit))) == asked


@pytest.mark.parametrize(
    "command",
    [
        "gh pr comment 7 -F body.md",
        "gh api repos/a/b/issues/7/comments -F body=@body.md",
        'tea comment 7 "$(cat body.md)"',
        'curl --data-binary @body.md "$URL"',
    ],
)
def test_a_comment_is_read_from_its_file(repo, command):
    event = shell_event("claude", repo.path, command)
    repo.write("body.md", "The totals changed.\n")
    assert send("claude", event) is None
    repo.write("body.md", "\ufeff/golden approve 3f9a1c07be new totals\r\n")
    assert "new totals" in decision("claude", send("claude", event))[1]


PIECES = [
    *"\"'`$\\()<>|&;#\n =",
    "$(",
    "<<",
    "E",
    "x",
    "-n",
    "git commit ",
    "sh -c ",
    "cd .golden;",
]


@given(st.lists(st.sampled_from([*PIECES, "golden-hooks approve ", "config.toml", "env ", "uv "])))
def test_any_text_is_read_and_the_quick_test_hides_nothing(pieces):
    event = read_event(shell_event("claude", "/project", "".join(pieces)))
    assert not attempts_in(event) or may_concern_us(event)


@given(st.lists(st.text("a '\"\\$`#;(\n", max_size=6), min_size=1, max_size=4))
def test_quoted_words_come_back(words):
    assert parse_script(shlex.join(words))[0].words == words


@pytest.mark.parametrize("words", ['a\\ b"c\\d\\"e"\'f\\\'', 'a#b "" "x\\\ny" \\\n z # c', '"\'"$'])
def test_words_are_split_as_sh_splits_them(words):
    printed = subprocess.check_output(["sh", "-c", f"printf '%s\\0' {words}"], text=True)
    assert parse_script(words)[0].words == printed.split("\0")[:-1]
