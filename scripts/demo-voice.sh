#!/bin/sh
# Speaks two questions into the voice room of fleet.voice.yaml, and records the answers.
# usage: scripts/demo-voice.sh GREENROOM VOICE.onnx OUT.wav
set -eu

[ $# = 3 ] || { echo "usage: $0 GREENROOM VOICE.onnx OUT.wav" >&2; exit 2; }
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

echo "Hey Bram, what should I cook tonight?" | piper -m "$2" -f "$scratch/first.wav" 2>"$scratch/log" || { cat "$scratch/log" >&2; exit 1; }
echo "Hey Ada, what is the capital of France?" | piper -m "$2" -f "$scratch/second.wav" 2>/dev/null
"$1" rehearse -c "$root/fleet.voice.yaml" --speak "$scratch/first.wav" --speak "$scratch/second.wav" --record "$3"
