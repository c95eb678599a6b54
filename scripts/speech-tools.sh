#!/bin/sh
# Installs Piper if it is missing, and prints the folder that holds its program.
# usage: PATH="$(scripts/speech-tools.sh):$PATH"
exec "$(dirname "$0")/python-tool.sh" piper 'piper-tts[http]==1.8.0' GPL-3.0-or-later 3.9 "$@"
