#!/bin/sh
# Installs Piper if it is missing, and prints the folder that holds its program.
# usage: PATH="$(scripts/speech-tools.sh):$PATH"
set -eu

package='piper-tts[http]==1.8.0'
venv=${GREENROOM_CACHE:-$HOME/.cache/greenroom}/piper

fail() { printf 'error: %s\n' "$*" >&2; exit 1; }

[ $# = 0 ] || { echo "usage: $0" >&2; exit 2; }
if [ "$(cat "$venv/installed" 2>/dev/null)" != "$package" ]; then
    echo "Installing $package (GPL-3.0-or-later) into $venv" >&2
    python3 -m venv --clear "$venv" >&2 || fail "cannot make a Python environment; install python3 and python3-venv"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$package" >&2 ||
        fail "cannot install $package; check the network, and that Python is 3.9 or later"
    echo "$package" >"$venv/installed"
fi
cd "$venv/bin" && pwd
