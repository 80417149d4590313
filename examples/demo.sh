#!/usr/bin/env bash
# The main job in a scratch repository: a blanket update with one bug in it is refused and reviewed.
# The review page is left in the current folder.
set -euo pipefail

page=$PWD/demo.html
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/shop"
cd "$scratch/shop"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init --quiet --initial-branch=main
git config user.name Demo
git config user.email demo@example.invalid

exec 2>&1
heading() { printf '\n== %s\n' "$1"; }
run() { printf '$ %s\n' "$1"; eval "$1"; }
refused() { if run "$1"; then echo 'That should have been refused.' >&2; exit 1; fi; }

# Writes what `jest -u` would, so that the demo needs no Node.
update_snapshots() {
  local label=$1 shipping=$2 country
  mkdir -p __snapshots__
  echo "export const label = '$label';" > invoice.js
  {
    echo '// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing'
    for country in Austria Belgium France Germany Italy Spain; do
      printf "\nexports[\`invoice for %s 1\`] = \`\n\"%s\n%s  119.00\"\n\`;\n" "$country" "$country" "$label"
    done
  } > __snapshots__/invoice.test.js.snap
  cat > invoice.test.js <<TEST
test.each(countries)('invoice for %s', (country) => {
  expect(invoice(country)).toMatchSnapshot();
});

test('shipping is free above 100', () => {
  expect(shipping(119)).toMatchInlineSnapshot(\`"$shipping"\`);
});
TEST
}

heading 'A project with a snapshot file and an inline snapshot turns the guard on'
update_snapshots total 0.00
run 'git add . && golden-hooks init'
run "git add . && git commit --quiet -m 'Add invoices'"

heading 'A label is renamed, and all snapshots are updated. That also hides a bug in shipping'
update_snapshots payable 4.90
refused "git commit --quiet -am 'Rename the label'"
run "golden-hooks diff --format html --output $(printf %q "$page") > /dev/null"

heading 'Approving the intended edit does not approve the other'
run "golden-hooks approve --edit total payable --reason 'The label is now payable'"
refused "git commit --quiet -am 'Rename the label'"

heading 'With the bug mended, it goes through'
update_snapshots payable 0.00
run "git commit --quiet -am 'Rename the label'"
run "golden-hooks log --entry 'invoice for Spain 1'"

heading "Open the review page of the refused update: $page"
