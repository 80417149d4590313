#!/bin/sh
# Print a repository with each kind of file that the golden-hooks on PATH stores:
#     env -i PATH="$PATH" record.sh > VERSION.fast-import
# (A ledger records the names of all environment variables.)
#
#   bare        the project before `init`
#   main        what `init` wrote, a config with every key, baselines with every setting, a ledger
#   unapproved  a change on top of main, with an accepted difference and no marker
#   work        the same change with its markers, a trailer and a gate's decision
#   typed       the same change with the marker that a report offers for an editor (since 0.3)
#   exports     a bundle, and the JSON reports of `verify` on work and `compare` on unapproved
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME="$scratch" GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
mkdir "$scratch/project" "$scratch/exports"
cd "$scratch/project"
exec 3>&1 >&2 </dev/null
git init -q -b main
git config user.name Test
git config user.email test@example.invalid

commit() { git add -A && git commit -q --no-verify -m "$1"; }
freeze() { golden-hooks freeze "$@"; }
version=$(golden-hooks --version)
since_0_3() { [ "$version" != 'golden-hooks 0.2.0' ]; }

mkdir .husky __snapshots__ expected orders site cases
printf '#!/bin/sh\ntrue\n' > .husky/pre-commit && chmod +x .husky/pre-commit
echo '{"scripts": {"format": "prettier --write ."}}' > package.json
printf '// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`bills 1`] = `119`;\n' > __snapshots__/a.test.js.snap
printf 'test("bills", () => {\n  expect(a).toMatchSnapshot();\n  expect(b).toMatchInlineSnapshot(`119`);\n});\n' > a.test.js
echo 119 | tee expected/total.json expected/free.json > expected/trailed.json
echo first > expected/list.json
printf '=== vat\n100\n--- expect\n119\n' > cases/tax.case
printf '>>> total()\n119\n' > usage.txt
echo 1 > orders/small.txt
echo 100 > orders/large.txt
echo 'in euros' > orders/large.args
echo 'echo "total $(( $(cat "$1") * 119 / 100 ))"' > price.sh
echo '{"hand": [0.5, 2.5]}' > hand.json
printf 'mass,radius\n0.001,6371.0\n' > earth.csv
echo '<h1>Shop</h1>' > site/index.html
printf '\0logo' > site/logo.png
commit bare
git branch bare

mkdir .golden
cat > .golden/config.toml <<'END'
default_branch = "main"
main_lines = ["main", "release/*"]

[compare.prices]
reference = "main"
corpus = ["orders/*.txt"]
cmd = "sh price.sh {input}"

[gate]
screen = false
checks = ["true"]

[guard]
presets = ["jest"]
paths = ["expected/*.json"]
exclude = ["expected/free.json"]
dismissed = ["site/*.html"]
markers = ["file", "trailer"]
inline = true
drafts = true
END
since_0_3 && cat >> .golden/config.toml <<'END'
allow = ["removed-tests", "added-lines"]

[[guard.sections]]
paths = ["cases/*.case"]
pattern = '(?s)^=== (?P<name>.*?)$.*?^--- expect\n(?P<value>.*?)\n*(?=^===|\Z)'

[[guard.sections]]
paths = ["usage.txt"]
format = "doctest"
END
git config core.hooksPath .husky
golden-hooks init --ci github --agents claude --owners @example/team \
    --source https://github.com/YOUR-TEAM/golden-hooks --rev "v${version#* }"

freeze prices --each 'orders/*.txt' --cmd 'sh price.sh {input}' --input price.sh
freeze noisy --cmd 'printf "\033[1mreq-$$\033[0m $SHOP $PWD\r\n"; echo late >&2; exit 3' \
    --mask '(?<=req-)\d+' --why 'ids vary' --named-mask repo-path --strip-ansi --normalize-eol \
    --stderr --env SHOP=tea --timeout 30 --serial --invariant 'grep -q req-'
echo '{"hand": [0.501, 2.5]}' > "$scratch/hand.json"
freeze hand --cmd 'cat hand.json' --compare json --atol 0.01 --oracle "$scratch/hand.json" --source tables
freeze earth --file earth.csv --rtol 0.01
freeze site --dir site
if since_0_3; then
    freeze written --writes out/ --writes '!out/log' --cmd \
        'mkdir out; sh price.sh orders/large.txt > out/total; cp site/logo.png out/.gitlogo; echo $$ > out/log'
    freeze fed --cmd cat --stdin site/index.html
    echo piped | freeze piped --cmd cat --stdin -
    freeze worded --each 'orders/*.txt' --cmd 'cat; echo {args}' --stdin '{input}' --args '{stem}.args'
    freeze system --cmd 'echo "on ${SYSTEM:-one}"' --variant 'echo "${SYSTEM:-one}"'
    SYSTEM=two golden-hooks check system --update
    GPU=1 freeze gpu --cmd 'echo solved' --only-if 'test -n "$GPU"'
    freeze waiting --cmd 'echo solved' --only-if 'test -n "$GPU"'
    freeze columns --file earth.csv --atol 0.5 --rtol mass=0.01
    freeze lines --cmd 'cat hand.json hand.json' --compare jsonl --atol '$.hand[*]=0.01'
fi

rewind run sh -c 'test -e pool.conf || { echo "pool exhausted" >&2; exit 3; }' || true
rewind recover 1 --change 'Restart it' --verify-cmd 'test -e pool.conf'
rewind verify 1 || true
touch pool.conf
rewind recover 1 --change 'Add pool.conf' --verify-cmd 'test -e pool.conf'
rewind verify 1
(cd site && rewind run sh -c 'echo "no style" >&2; exit 1') || true
rewind export-shared --output "$scratch/exports/bundle.json"
commit main

git checkout -q -b unapproved
sed -i s/119/121/ price.sh a.test.js __snapshots__/* expected/total.json expected/free.json cases/* usage.txt
since_0_3 && echo second >> expected/list.json
golden-hooks check prices --update
since_0_3 && golden-hooks check written --update
golden-hooks compare prices --accept --reason 'VAT rises to 21%'
commit 'Raise VAT'
golden-hooks compare prices --format json --output "$scratch/exports/compare.json"

git checkout -q -b work
golden-hooks approve prices --base main --reason 'Prices follow' --evidence "$scratch/exports/compare.json"
commit 'Approve the prices'
golden-hooks approve --all --base main --reason 'VAT rises'
commit 'Approve the rest'
echo 121 > expected/trailed.json
commit "$(printf 'Raise more\n\nGolden-Update: expected/trailed.json: By trailer')"
golden-hooks gate vat --base main --claim 'VAT is 21%'
commit 'Pass the gate'
golden-hooks verify --base main --all --format json --output "$scratch/exports/verify.json"

if since_0_3; then
    git checkout -q -b typed unapproved
    golden-hooks verify --base main --format markdown > "$scratch/offer.md" || true
    marker=$(grep -o '\.golden/\.updates/[a-z0-9-]*\.marker' "$scratch/offer.md" | head -n 1)
    mkdir -p .golden/.updates
    sed -n '/^WHY IT CHANGED$/,/^]}$/p' "$scratch/offer.md" | sed '1s/.*/Typed, in "quotes"/' > "$marker"
    commit 'Follow the link'
fi

git checkout -q --orphan exports
git rm -rfq .
git clean -fdxq
cp "$scratch"/exports/* .
commit exports
git fast-export --all >&3
