#!/bin/sh
# Shows that the chaos run's judge bites. In a copy of the tree it takes out one guarantee at a time, and expects the
# short run to fail for that very reason. GREENROOM_MUTANT_TARGET_DIR names the copy's build folder.
set -eu
cd "$(dirname "$0")/.."

fail() { printf 'error: %s\n' "$*" >&2; exit 1; }

build=${GREENROOM_MUTANT_TARGET_DIR:-${CARGO_TARGET_DIR:-target}/mutants}
mkdir -p "$build"
build=$(cd "$build" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' INT TERM
# With -m every file is newer than the build folder, so no earlier mutant lingers there.
tar -cf - --exclude target Cargo.toml Cargo.lock fleet.yaml core docs plugins tests wit | tar -xmf - -C "$scratch"
cd "$scratch"

# Returns whether the run passed. A build that fails is an error, and no proof.
short_run() {
    set -- test --locked --target-dir "$build" -p greenroom-cli --test program
    "${CARGO:-cargo}" "$@" --quiet --no-run || fail "the copy does not build"
    "${CARGO:-cargo}" "$@" --quiet chaos::nothing_is_lost -- --nocapture >output 2>&1
}

# usage: mutant NAME BREACH FILE OLD NEW, where OLD is plain text on exactly one line of FILE
mutant() {
    echo "== Without $1"
    [ "$(grep -cF -- "$4" "$3")" = 1 ] || fail "$3 no longer has exactly one '$4'; update $0"
    cp "$3" original
    OLD=$4 NEW=$5 awk '{
        at = index($0, ENVIRON["OLD"])
        print at ? substr($0, 1, at - 1) ENVIRON["NEW"] substr($0, at + length(ENVIRON["OLD"])) : $0
    }' original >"$3"
    if short_run; then
        cat output
        fail "the run passed without $1"
    fi
    grep "^$2: " output || { cat output; fail "the run failed without $1, but not with the finding '$2'"; }
    cp original "$3"
}

echo "== Unchanged"
short_run || { cat output; fail "the run fails with nothing taken out"; }
grep ' questions$' output || fail "no chaos run took place; update $0"

mutant "the nonce" Twice core/discord/src/rest/call.rs '.enforce_nonce(true)' '.enforce_nonce(false)'

# A new process finds the inbox empty, as if it had been kept in memory.
start='pub fn take_ownership(txn: &mut Txn) -> StoreResult<Epoch> {'
mutant "a durable inbox" Lost core/store/src/ops/owner.rs "$start" \
    "$start for entry in txn.scan(&keys::inboxes()) { txn.remove(entry?.key); }"

echo "The judge caught both."
