#!/bin/sh
# Installs the official MCP SDK for Python if it is missing, and prints the folder that holds its `python`.
# usage: GREENROOM_MCP_PYTHON="$(scripts/mcp-client.sh)/python"
exec "$(dirname "$0")/python-tool.sh" mcp-client 'mcp==2.4.1' MIT 3.10 "$@"
