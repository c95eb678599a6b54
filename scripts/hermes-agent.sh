#!/bin/sh
# Installs Hermes Agent if it is missing, and prints the folder that holds its programs.
# usage: GREENROOM_HERMES_ACP="$(scripts/hermes-agent.sh)/hermes-acp"
exec "$(dirname "$0")/python-tool.sh" hermes-agent 'hermes-agent[acp]==0.19.0' MIT 3.11 "$@"
