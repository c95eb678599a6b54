#!/bin/sh
# Runs a command in a network namespace that has only loopback, so that no third-party program can reach out.
set -eu

if [ "$(uname)" != Linux ]; then
    echo "warning: this system has no network namespaces, so the command can reach the network" >&2
    exec "$@"
fi
as_root=$([ "$(id -u)" = 0 ] || echo --map-root-user)
# shellcheck disable=SC2086
exec unshare --net $as_root sh -c 'ip link set lo up && exec "$@"' sh "$@"
