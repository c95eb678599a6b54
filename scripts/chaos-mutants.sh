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

# usage: short_run TEST. Returns whether the run passed. A build that fails is an error, and no proof.
short_run() {
    filter=chaos::$1
    set -- test --locked --target-dir "$build" -p greenroom-cli --test program
    "${CARGO:-cargo}" "$@" --quiet --no-run || fail "the copy does not build"
    "${CARGO:-cargo}" "$@" --quiet "$filter" -- --nocapture >output 2>&1
}

# usage: change FILE OLD NEW, where OLD is plain text on exactly one line of FILE. Once a file, for one mutant.
change() {
    [ "$(grep -cF -- "$2" "$1")" = 1 ] || fail "$1 no longer has exactly one '$2'; update $0"
    cp "$1" "$1.original"
    OLD=$2 NEW=$3 awk '{
        at = index($0, ENVIRON["OLD"])
        print at ? substr($0, 1, at - 1) ENVIRON["NEW"] substr($0, at + length(ENVIRON["OLD"])) : $0
    }' "$1.original" >"$1"
    echo "$1" >>changed
}

# usage: mutant NAME TEST BREACH
mutant() {
    echo "== Without $1"
    if short_run "$2"; then
        cat output
        fail "the run passed without $1"
    fi
    grep "^$3: " output || { cat output; fail "the run failed without $1, but not with the finding '$3'"; }
    while read -r file; do mv "$file.original" "$file" && touch "$file"; done <changed
    rm changed
}

echo "== Unchanged"
for run in nothing_is_lost three_nodes; do
    short_run $run || { cat output; fail "the run fails with nothing taken out"; }
    grep ' questions$' output || fail "no chaos run took place; update $0"
done

change core/discord/src/rest/call.rs '.enforce_nonce(true)' '.enforce_nonce(false)'
mutant "the nonce" nothing_is_lost Twice

# A new process finds the inbox empty, as if it had been kept in memory.
start='pub fn take_ownership(txn: &mut Txn) -> StoreResult<Epoch> {'
change core/store/src/ops/owner.rs "$start" "$start for entry in txn.scan(&keys::inboxes()) { txn.remove(entry?.key); }"
mutant "a durable inbox" nothing_is_lost Lost

# The database passes every epoch, and a node neither times its lease nor heeds its end. Leases still move the bots.
change core/store/src/postgres/migrations/1_writes.sql 'IF NOT lives(_epoch) THEN' 'RETURN true; IF false THEN'
change core/cluster/src/timing.rs 'lease * 8 / 10' 'lease * 1000'
start='fn give_up(&self, why: &str) {'
change core/cluster/src/lease.rs "$start" "$start if !why.is_empty() { return; }"
mutant "fencing" three_nodes Twice

echo "The judge caught all three."
