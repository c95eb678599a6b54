#!/bin/sh
# Installs what drives and lints the dashboard, if it is missing, and prints its folder. It fetches no browser.
# usage: GREENROOM_BROWSER_TOOLS=$(scripts/browser.sh)
set -eu

packages='playwright-core@1.64.1 eslint@10.17.0 @eslint/js@10.0.1 typescript@7.1.2 @types/node@20.19.0'
prefix=${GREENROOM_CACHE:-$HOME/.cache/greenroom}/browser

fail() { printf 'error: %s\n' "$*" >&2; exit 1; }

[ $# = 0 ] || { echo "usage: $0" >&2; exit 2; }
if [ "$(cat "$prefix/installed" 2>/dev/null)" != "$packages" ]; then
    echo "Installing into $prefix: $packages" >&2
    mkdir -p "$prefix"
    # The list is split into words on purpose.
    # shellcheck disable=SC2086
    npm install --prefix "$prefix" --save-exact --ignore-scripts --no-audit --no-fund --loglevel error $packages >&2 ||
        fail "cannot install them; check the network, and that Node is 20.19 or later"
    echo "$packages" >"$prefix/installed"
fi
cd "$prefix" && pwd
