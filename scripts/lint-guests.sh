#!/bin/sh
# Lints and type-checks the Python and JavaScript SDKs, templates and examples, each laid out as in a plugin's folder.
# usage: scripts/lint-guests.sh, with ruff and mypy on PATH (see scripts/lint-requirements.txt)
set -eu

root=$(CDPATH='' cd "$(dirname "$0")/.." && pwd)
for tool in ruff mypy; do
    command -v "$tool" >/dev/null || { echo "error: $tool is missing; 'make lint' installs it" >&2; exit 1; }
done
tools=$("$root/scripts/plugin-toolchains.sh")
PATH=$tools:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$root/plugins"

componentize-py --quiet -d ../wit -w router -w persona -w speech bindings "$work/bindings"
ruff check --no-cache sdk-python templates/python examples
mypy_strict() { MYPYPATH="sdk-python:$work/bindings" mypy --strict --python-version 3.14 --cache-dir "$work/mypy" "$@"; }
mypy_strict sdk-python/greenroom templates/python
# One at a time, since each is the module `plugin`.
for plugin in examples/*/plugin.py sdk-python/tests/*/plugin.py; do mypy_strict "$plugin"; done

# Takes a plugin's name, and makes its folder.
lay_out() {
    mkdir -p "$work/js/$1/.greenroom/sdk/js"
    cp sdk-js/*.js sdk-js/types.d.ts "$work/js/$1/.greenroom/sdk/js"
}
for template in templates/js/*.js; do
    name=template-$(basename "$template" .js)
    lay_out "$name"
    cp "$template" "$work/js/$name/plugin.js"
done
for plugin in examples/*/plugin.js sdk-js/tests/*/plugin.js; do
    name=$(basename "${plugin%/*}")
    lay_out "$name"
    cp "${plugin%/*}"/*.js "$work/js/$name"
done
cp sdk-js/eslint.config.mjs sdk-js/tsconfig.lint.json sdk-js/host.d.ts "$work/js"
ln -s "$(dirname "$(command -v eslint)")/.." "$work/js/node_modules"
cd "$work/js"
eslint --max-warnings 0 .
tsc --project tsconfig.lint.json
