#!/bin/sh
# Print a repository whose markers the golden-hooks on PATH wrote: `record.sh > version-N.fast-import`.
# Each branch `topic/KIND` leaves `root`; `main` has since edited other lines of the same files.
# An earlier stream lacks the topics that were added since.
set -eu
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
exec 3>&1 >&2
git init -q -b main
git config user.name Test
git config user.email test@example.invalid

rows() { seq -f "$1 row %g" 20; }
commit() { git add -A && git commit -q -m "$1"; }
approve() { golden-hooks approve --all --reason "$1" && commit "$1"; }
edit() { sed -i "s/$2 row $3\$/$2 $4/" "$1"; }
topic() { git checkout -q -b "topic/$1" root; }
# The test `sums` asserts these values: `stored` in a snapshot file, and `inline` in its source.
stored() {
    printf 'test("sums", () => {\n%s\n});\n' "$(printf '  expect(%s).toMatchSnapshot();\n' "$@" | sed 's/=[0-9]*//')" > sums.test.js
    number=0
    {
        echo '// Jest Snapshot v1, https://goo.gl/fbAQLP'
        for pair; do printf '\nexports[`sums %s`] = `%s`;\n' $((number += 1)) "${pair#*=}"; done
    } > __snapshots__/sums.test.js.snap
}
inline() {
    printf 'test("sums", () => {\n%s\n});\n' "$(printf '  expect(%s`);\n' "$@" | sed 's/=/).toMatchInlineSnapshot(`/')" > inline.test.js
}
jest=__snapshots__/a.test.js.snap syrupy=__snapshots__/test_a.ambr insta=snapshots/a__total.snap

mkdir .golden __snapshots__ snapshots
printf '[guard]\npresets = ["go", "jest", "syrupy", "insta"]\ninline = true\n' > .golden/config.toml
rows plain > plain.golden
rows other > other.golden
printf '\0one' > image.golden
printf '// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`long 1`] = `\n%s\n`;\n\nexports[`short 1`] = `119`;\n\nexports[`spare 1`] = `1`;\n\nexports[`total 1`] = `2`;\n' "$(rows jest)" > $jest
printf "# serializer version: 1\n# name: test_long\n  '''\n%s\n  '''\n# ---\n# name: test_short\n  119\n# ---\n" "$(rows '  syrupy')" > $syrupy
printf -- '---\nsource: src/lib.rs\nexpression: total()\n---\n%s\n' "$(rows insta)" > $insta
stored net=100 tax=19 gross=119
inline net=100 tax=19 gross=119
printf 'def test_page():\n    assert page() == snapshot("""\n%s\n""")\n' "$(rows python)" > test_page.py
rows report > report.txt
golden-hooks freeze report --file report.txt
commit start
git branch root

edit plain.golden plain 2 'by main'
edit $jest jest 2 'by main'
sed -i 's/`2`/`3`/' $jest
edit $syrupy syrupy 2 'by main'
edit $insta insta 2 'by main'
edit test_page.py python 2 'by main'
approve 'main moves on'

for kind in plain:plain.golden jest:$jest syrupy:$syrupy insta:$insta python:test_page.py; do
    name=${kind%%:*} file=${kind#*:}
    topic "$name"
    edit "$file" "$name" 10 first
    approve first
    sed -i 's/ first$/ second/; s/119/121/; s/total()/sum()/' "$file"
    approve second
done

topic baseline
edit report.txt report 10 second
golden-hooks check report --update --reason baseline
commit baseline

topic binary
printf '\0two' > image.golden
approve binary

topic mode
chmod +x other.golden
approve mode

topic config
printf 'exclude = ["other.golden"]\n' >> .golden/config.toml
approve config

topic deleted-file
rm other.golden
approve deletion

topic deleted-entry
sed -i '/`short 1`/,+1d' $jest
approve deletion

topic renamed-file
git mv other.golden moved.golden
edit moved.golden other 10 second
approve rename

topic renamed-entry
sed -i 's/`short 1`\] = `119`/`small 1`] = `121`/' $jest
approve rename

topic moved-then-edited
git mv other.golden moved.golden
commit move
edit moved.golden other 10 second
approve edit

topic approved-later
edit plain.golden plain 10 second
commit edit
golden-hooks approve --all --base main --reason later
commit later

topic conflict
edit plain.golden plain 2 'by topic'
approve topic
git merge -q main || true
git checkout -q --ours plain.golden
sed -i 's/by topic/by both/' plain.golden
git add -A
approve resolution

topic moved-then-edited-twice
git mv plain.golden moved.golden
commit move
edit moved.golden plain 10 first
approve first
edit moved.golden plain 15 second
approve second

topic renamed-then-edited
git mv plain.golden moved.golden
edit moved.golden plain 10 first
approve rename
edit moved.golden plain 15 second
approve edit

topic cumulative
edit plain.golden plain 6 first
approve first
edit plain.golden plain 10 second
commit edit
golden-hooks approve --all --base main --reason later
commit later

topic cumulative-then-edited
git merge -q --ff-only topic/cumulative
edit plain.golden plain 15 third
approve third

topic approved-out-of-order
edit plain.golden plain 6 first
commit edit
edit plain.golden plain 10 second
approve second
golden-hooks approve --all --base main --reason later
commit later

topic replacement
git mv other.golden moved.golden
commit move
rows another > other.golden
approve replacement

topic baseline-settings
golden-hooks amend report --atol 0.5 --reason tolerance
commit tolerance

topic baseline-settings-and-output
edit report.txt report 10 second
golden-hooks check report --update --reason output
commit output
golden-hooks amend report --atol 0.5 --reason tolerance
commit tolerance
edit report.txt report 15 third
golden-hooks check report --update --reason 'output again'
commit 'output again'

for kind in stored inline; do
    topic "renumbered-$kind"
    $kind count=1 net=100 tax=19 gross=121
    approve renumbered

    topic "renumbered-then-edited-$kind"
    $kind count=1 net=100 tax=19 gross=119
    commit 'assert more'
    $kind count=1 net=100 tax=21 gross=119
    approve edit

    topic "dropped-assertion-$kind"
    $kind tax=19 gross=119
    approve 'assert less'
done

topic bound
sed -i 's/row 10$/line 10/' plain.golden $jest
golden-hooks approve --edit 'row 10' 'line 10' --reason bound
commit bound

topic merged-main
edit plain.golden plain 10 first
approve first
git merge -q --no-edit main
edit plain.golden plain 15 second
approve second

# Only the resolution is approved here, and not the branch's earlier edit.
git checkout -q -b unapproved root
edit plain.golden plain 15 unapproved
edit plain.golden plain 2 'by topic'
commit unapproved
git merge -q main || true
git checkout -q --ours plain.golden
sed -i 's/by topic/by both/' plain.golden
git add -A
approve resolution

git fast-export --all >&3
