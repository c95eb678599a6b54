#!/bin/sh
# Installs the tools that build and lint Python and JavaScript plugins, if they are missing, saying so first.
# Prints the folders that hold them, joined by colons.
# usage: PATH="$(scripts/plugin-toolchains.sh):$PATH"
set -eu

python_packages='componentize-py==0.25.1'
node_packages='@bytecodealliance/jco@1.42.0 eslint@10.17.0 @eslint/js@10.0.1 typescript@7.1.2'

fail() { printf 'error: %s\n' "$*" >&2; exit 1; }
# A folder's record is written last, so an install that was cut short is done again.
holds() { [ "$(cat "$1/installed" 2>/dev/null)" = "$2" ]; }

[ $# = 0 ] || fail "usage: $0"
cache=${GREENROOM_CACHE:-$HOME/.cache/greenroom}
mkdir -p "$cache"
cache=$(CDPATH='' cd "$cache" && pwd)
python=$cache/plugin-python
node=$cache/plugin-node

{ command -v node && command -v npm; } >/dev/null || fail "Node.js is missing; install 20.19 or later, with npm"

# The lists are split into words on purpose.
# shellcheck disable=SC2086
{
    if ! holds "$python" "$python_packages"; then
        "$(dirname "$0")/need.sh" python
        echo "Installing into $python: $python_packages"
        python3 -m venv --clear "$python"
        "$python/bin/pip" install --quiet --disable-pip-version-check $python_packages
        # A folder of its own, so that this environment's `python3` does not hide the system's.
        mkdir "$python/tools"
        ln -s ../bin/componentize-py "$python/tools/"
        echo "$python_packages" >"$python/installed"
    fi
    if ! holds "$node" "$node_packages"; then
        echo "Installing into $node: $node_packages"
        rm -rf "$node"
        npm install --prefix "$node" --save-exact --no-audit --no-fund --loglevel error $node_packages
        echo "$node_packages" >"$node/installed"
    fi
} >&2

echo "$python/tools:$node/node_modules/.bin"
