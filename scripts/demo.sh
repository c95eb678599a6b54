#!/bin/sh
# A short tour of the repository's fleet on the stage. It edits a copy of fleet.yaml while the bots talk.
# usage: scripts/demo.sh GREENROOM
set -eu

greenroom=$1
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$root/fleet.yaml" "$scratch"
ln -s "$root/plugins" "$scratch/plugins"
mkfifo "$scratch/keyboard"
: >"$scratch/transcript"

if [ -t 1 ]; then export CLICOLOR_FORCE=1; fi
{
    status=0
    "$greenroom" rehearse -c "$scratch/fleet.yaml" <"$scratch/keyboard" || status=$?
    echo $status >"$scratch/status"
} | tee "$scratch/transcript" &
exec 3>"$scratch/keyboard"

# Runs a command, and waits for a whole new line that matches $1. The program's own deadlines bound the wait.
expect() {
    pattern=$1
    shift
    seen=$(grep -cE "$pattern" "$scratch/transcript" || true)
    "$@"
    until [ "$(grep -cE "$pattern" "$scratch/transcript")" -gt "$seen" ] && [ -z "$(tail -c 1 "$scratch/transcript")" ]; do
        [ ! -f "$scratch/status" ] || exit 1
        sleep 0.1
    done
}
type_in() { printf '%s\n' "$1" >&3; }
apply() {
    sed "$1" "$scratch/fleet.yaml" >"$scratch/edited"
    if cmp -s "$scratch/edited" "$scratch/fleet.yaml"; then
        echo "error: the tour needs fleet.yaml as it comes; run 'greenroom rehearse' to chat with your own" >&2
        exit 1
    fi
    mv "$scratch/edited" "$scratch/fleet.yaml"
}
ask_bot() { expect "$1(:| failed| falls silent)" type_in "$1, $2"; }
edit() { printf '\n# %s\n' "$1" && expect 'reloaded|rejected' apply "$2"; }

ask_bot Bram "what should I cook tonight?"
ask_bot Mira "write a line about the sea."

edit "Saving a new persona for Mira." 's/You are Mira, a poet\./You are Mira, a pirate captain. Your job is sailing a pirate ship./'
ask_bot Mira "what is your job?"

edit "Dropping in a plugin for Bram." 's/^    # plugins:/    plugins:/; s/^    #   persona:/      persona:/'
ask_bot Bram "name one good dessert."

exec 3>&-
wait
exit "$(cat "$scratch/status")"
