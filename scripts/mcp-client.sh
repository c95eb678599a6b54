#!/bin/sh
# Installs the official MCP SDK for Python if it is missing, and prints the folder that holds its `python`.
# usage: GREENROOM_MCP_PYTHON="$(scripts/mcp-client.sh)/python"
set -eu

package='mcp==2.4.1'
venv=${GREENROOM_CACHE:-$HOME/.cache/greenroom}/mcp-client

fail() { printf 'error: %s\n' "$*" >&2; exit 1; }

[ $# = 0 ] || { echo "usage: $0" >&2; exit 2; }
if [ "$(cat "$venv/installed" 2>/dev/null)" != "$package" ]; then
    echo "Installing $package (MIT) into $venv" >&2
    python3 -m venv --clear "$venv" >&2 || fail "cannot make a Python environment; install python3 and python3-venv"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$package" >&2 ||
        fail "cannot install $package; check the network, and that Python is 3.10 or later"
    echo "$package" >"$venv/installed"
fi
cd "$venv/bin" && pwd
