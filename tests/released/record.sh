#!/bin/sh
# Print a repository that the golden-hooks on PATH wrote: `record.sh > version-N.fast-import`.
# Its last commit updates a family of baselines, and accepts a difference from the tag `reference`.
set -eu
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
exec 3>&1 >&2
git init -q -b main
git config user.name Test
git config user.email test@example.invalid

commit() { git add -A && git commit -q -m "$1"; }

mkdir orders
echo 1 > orders/small.txt
echo 50 > orders/medium.txt
echo 100 > orders/large.txt
echo 'echo "total $(( $(cat "$1") * 119 / 100 ))"' > price.sh
golden-hooks freeze prices --each 'orders/*.txt' --cmd 'sh price.sh {input}'
cat >> .golden/config.toml <<'END'
[compare.prices]
reference = "reference"
corpus = ["orders/*"]
cmd = "sh price.sh {input}"
END
commit start
git tag reference

git checkout -q -b work
sed -i s/119/121/ price.sh
rm orders/medium.txt
echo 200 > orders/huge.txt
golden-hooks check prices --update --reason 'VAT rises'
golden-hooks compare prices --accept --reason 'VAT rises to 21%'
commit 'Raise VAT'
git checkout -q main
git merge -q --ff-only work
git branch -q -d work

git fast-export --all >&3
