#!/bin/sh
# Lints and type-checks the dashboard and the scripts that drive it.
set -eu

root=$(CDPATH='' cd "$(dirname "$0")/.." && pwd)
tools=$("$root/scripts/browser.sh")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Both tools look for packages above the files that they read.
cp -R "$root/core/web/assets" "$root/tests/browser" "$work"
ln -s "$tools/node_modules" "$work/node_modules"
cd "$work"
mv browser/lint/* .
node_modules/.bin/eslint --max-warnings 0 .
node_modules/.bin/tsc --project tsconfig.json
