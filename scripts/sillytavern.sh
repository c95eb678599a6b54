#!/bin/sh
# Installs SillyTavern if it is missing, and prints the folder of its package.
# usage: GREENROOM_SILLYTAVERN=$(scripts/sillytavern.sh)
set -eu

package='sillytavern@1.19.0'
prefix=${GREENROOM_CACHE:-$HOME/.cache/greenroom}/sillytavern

fail() { printf 'error: %s\n' "$*" >&2; exit 1; }

[ $# = 0 ] || { echo "usage: $0" >&2; exit 2; }
if [ "$(cat "$prefix/installed" 2>/dev/null)" != "$package" ]; then
    echo "Installing $package (AGPL-3.0) into $prefix" >&2
    mkdir -p "$prefix"
    npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund --loglevel error "$package" >&2 ||
        fail "cannot install $package; check the network, and that Node is 20 or later"
    echo "$package" >"$prefix/installed"
fi
cd "$prefix/node_modules/sillytavern" && pwd
