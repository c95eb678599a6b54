#!/bin/sh
# Installs Claude Code if it is missing, and prints the folder that holds its program.
# usage: GREENROOM_CLAUDE_CODE="$(scripts/claude-code.sh)/claude"
set -eu

fail() { printf 'error: %s\n' "$*" >&2; exit 1; }

[ $# = 0 ] || { echo "usage: $0" >&2; exit 2; }
platform=$(node -p 'process.platform + "-" + process.arch') || fail "cannot run node; install Node"
# The Agent SDK's package for a platform is Claude Code's one binary, here 2.1.358.
name=@anthropic-ai/claude-agent-sdk-$platform
package=$name@0.3.358
prefix=${GREENROOM_CACHE:-$HOME/.cache/greenroom}/claude-code

if [ "$(cat "$prefix/installed" 2>/dev/null)" != "$package" ]; then
    echo "Installing $package (proprietary, under Anthropic's terms) into $prefix" >&2
    mkdir -p "$prefix"
    npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund --loglevel error "$package" >&2 ||
        fail "cannot install $package; check the network"
    echo "$package" >"$prefix/installed"
fi
cd "$prefix/node_modules/$name" && pwd
