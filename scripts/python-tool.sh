#!/bin/sh
# Installs a Python package into an environment of its own if it is missing, and prints the folder of its programs.
# usage: scripts/python-tool.sh FOLDER PACKAGE LICENCE LEAST_PYTHON
set -eu

fail() { printf 'error: %s\n' "$*" >&2; exit 1; }

[ $# = 4 ] || { echo "usage: $0 FOLDER PACKAGE LICENCE LEAST_PYTHON" >&2; exit 2; }
venv=${GREENROOM_CACHE:-$HOME/.cache/greenroom}/$1
if [ "$(cat "$venv/installed" 2>/dev/null)" != "$2" ]; then
    echo "Installing $2 ($3) into $venv" >&2
    python3 -m venv --clear "$venv" >&2 || fail "cannot make a Python environment; install python3 and python3-venv"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$2" >&2 ||
        fail "cannot install $2; check the network, and that Python is $4 or later"
    echo "$2" >"$venv/installed"
fi
cd "$venv/bin" && pwd
