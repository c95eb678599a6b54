#!/bin/sh
# Installs the reference MCP filesystem server if it is missing, and prints the folder that holds its program.
# usage: GREENROOM_MCP_FILESYSTEM=$(scripts/mcp-filesystem.sh)
set -eu

package='@modelcontextprotocol/server-filesystem@2026.8.31'
prefix=${GREENROOM_CACHE:-$HOME/.cache/greenroom}/mcp-filesystem

fail() { printf 'error: %s\n' "$*" >&2; exit 1; }

[ $# = 0 ] || { echo "usage: $0" >&2; exit 2; }
if [ "$(cat "$prefix/installed" 2>/dev/null)" != "$package" ]; then
    echo "Installing $package into $prefix" >&2
    mkdir -p "$prefix"
    npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund --loglevel error "$package" >&2 ||
        fail "cannot install $package; check the network, and that Node is 20 or later"
    echo "$package" >"$prefix/installed"
fi
cd "$prefix/node_modules/.bin" && pwd
