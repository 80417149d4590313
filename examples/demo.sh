#!/usr/bin/env bash
# The main job in a scratch repository: freeze, drift, refusal, approval.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init --quiet --initial-branch=main
git config user.name Demo
git config user.email demo@example.invalid

exec 2>&1
heading() { printf '\n== %s\n' "$1"; }
run() { printf '$ %s\n' "$1"; eval "$1"; }
refused() { if run "$1"; then echo 'That should have been refused.' >&2; exit 1; fi; }

cat > invoice.py <<'PYTHON'
VAT = 0.19
print("net    100.00")
print(f"total  {100 * (1 + VAT):.2f}")
PYTHON

heading 'Freeze what the program prints, and turn the guard on'
run "golden-hooks freeze invoice --cmd 'python invoice.py'"
run 'golden-hooks init'
run "git add . && git commit --quiet -m 'Add the invoice'"

heading 'The output drifts, so the commit is refused'
run "sed -i.old s/0.19/0.21/ invoice.py && rm invoice.py.old"
refused "git commit --quiet -am 'Raise VAT'"

heading 'Overwriting the baseline is not enough'
run 'golden-hooks check --update'
refused "git commit --quiet -am 'Raise VAT'"

heading 'Declared, with a reason, it goes through'
run "golden-hooks approve invoice --reason 'VAT rises to 21%'"
run "git commit --quiet -am 'Raise VAT'"
run 'golden-hooks log invoice'
