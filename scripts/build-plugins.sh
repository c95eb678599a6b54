#!/bin/sh
# Builds the built-in, example and fixture plugins as WASM components, or checks that the built ones are current.
set -eu

usage() {
    cat <<'END'
usage: scripts/build-plugins.sh [--check | --toolchain] [--out DIR]

  --check     build nothing; fail if the sources or a .wasm have changed since the last build
  --toolchain build nothing; install a Rust for WASM if need be, and print a PATH that has it
  --out DIR   use DIR in place of plugins/dist

GREENROOM_CACHE               holds a Rust for WASM, if one must be installed (default ~/.cache/greenroom)
GREENROOM_PLUGIN_TARGET_DIR   cargo's build folder (default plugins/target)
END
}

say() { printf '%s\n' "$*" >&2; }
fail() { say "error: $*"; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }
absolute() { case $1 in /*) printf '%s\n' "$1" ;; *) printf '%s\n' "$PWD/$1" ;; esac; }
sha256() { if have sha256sum; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1; }

# Reads paths, and prints the hash and path of each, in an order that no locale changes.
hash_files() {
    LC_ALL=C sort | while IFS= read -r file; do printf '%s  %s\n' "$(sha256 <"$file")" "${file#./}"; done
}

# Whether the folder $1 is a crate of the plugins' workspace, and not one that stands alone.
is_member() { [ -f "$1/Cargo.toml" ] && ! grep -q '^\[workspace\]' "$1/Cargo.toml"; }

# Everything that can change a built plugin: no tests, corpus, docs, templates or other languages.
hash_sources() (
    cd "$root"
    set -- wit scripts/build-plugins.sh plugins/Cargo.toml plugins/Cargo.lock
    for folder in plugins/* plugins/examples/* plugins/fixtures/*; do
        if is_member "$folder"; then set -- "$@" "$folder"; fi
    done
    find "$@" \( -name target -o -name tests -o -name testing -o -name corpus -o -name '.*' \) -prune -o \
        -type f ! -name tests.rs ! -name '*_tests.rs' ! -name '*.md' ! -name '*~' \
        \( -path '*/src/*' -o -name '*.wit' -o -name 'Cargo.*' -o -name build.rs -o -name build-plugins.sh \) -print |
        hash_files | sha256
)

hash_components() (cd "$1" && find . -type f -name '*.wasm' | hash_files)

check() {
    remedy="run scripts/build-plugins.sh and commit the result"
    [ -f "$out/$record" ] || fail "$out/$record is missing; $remedy"
    [ "$(sed 1q "$out/$record")" = "$(hash_sources)  sources" ] ||
        fail "$out is stale: the plugins' sources have changed since it was built; $remedy"
    altered=$({ sed 1d "$out/$record" && hash_components "$out"; } | sort | uniq -u | cut -c 67- | sort -u | paste -s -d ' ' -)
    [ -z "$altered" ] || fail "altered, added or missing in $out: $altered; $remedy"
    say "$out is up to date."
}

has_target() {
    libdir=$("$1" --print target-libdir --target $target 2>/dev/null) && [ -d "$libdir" ]
}

# Sets guest_path to a PATH whose Rust can build for WASM.
find_toolchain() {
    have cargo || fail "cargo is missing; install Rust with rustup or your package manager"
    guest_path=$PATH
    if has_target rustc; then return; fi
    conda_rust=$cache/guest-rust
    if ! has_target "$conda_rust/bin/rustc"; then
        if have rustup; then
            say "Rust lacks the $target target. Adding it with rustup."
            if rustup target add $target && has_target rustc; then return; fi
        fi
        have micromamba || fail "Rust lacks the $target target; run 'rustup target add $target', or install micromamba"
        say "Installing Rust $conda_version with the $target target from conda-forge into $conda_rust."
        micromamba create --yes --quiet --prefix "$conda_rust" --channel conda-forge \
            rust=$conda_version rust-std-$target=$conda_version
    fi
    say "Using the Rust in $conda_rust, which has the $target target."
    guest_path=$conda_rust/bin:$PATH
}

# Builds the package $1 as the component $2.
build_guest() (
    PATH=$guest_path
    # Panic messages hold source paths. The separator lets a path have spaces.
    CARGO_ENCODED_RUSTFLAGS=$(printf -- '--remap-path-prefix=%s\037--remap-path-prefix=%s\037--remap-path-prefix=%s' \
        "$root=/greenroom" "$cargo_home=/cargo" "$(rustc --print sysroot)=/rust")
    export CARGO_ENCODED_RUSTFLAGS
    say "Building $2"
    # As a cdylib alone: cargo skips link-time optimisation for a crate that is also an rlib.
    cargo rustc --quiet --locked --release --target $target --package "$1" --lib --crate-type cdylib
    "$CARGO_TARGET_DIR/debug/greenroom-pack" \
        "$CARGO_TARGET_DIR/$target/release/$(printf %s "$1" | tr - _).wasm" "$staging/$2"
    if LC_ALL=C grep -q -F -e "$root/plugins/" -e "$cargo_home/registry/" -e "$CARGO_TARGET_DIR/" "$staging/$2"; then
        fail "$2 holds a path of this machine; look for env!() or file!() in its sources"
    fi
)

toolchain() {
    find_toolchain >&2
    printf '%s\n' "$guest_path"
}

build() {
    cargo_home=$(absolute "${CARGO_HOME:-$HOME/.cargo}")
    CARGO_TARGET_DIR=$(absolute "${GREENROOM_PLUGIN_TARGET_DIR:-$root/plugins/target}")
    export CARGO_TARGET_DIR
    cd "$root/plugins"
    find_toolchain

    # Taken first, so that an edit made during the build shows as stale.
    sources=$(hash_sources)
    # A build that fails leaves the old plugins whole.
    staging=$(mktemp -d)
    trap 'rm -rf "$staging"' EXIT
    mkdir "$staging/examples" "$staging/fixtures"

    say "Building the packer"
    cargo build --quiet --locked --package greenroom-pack
    for world in router persona speech; do build_guest "greenroom-$world" "$world.wasm"; done
    for folder in examples/* fixtures/*; do
        if is_member "$folder" && grep -q cdylib "$folder/Cargo.toml"; then
            build_guest "${folder#*/}" "$folder.wasm"
        fi
    done
    { echo "$sources  sources" && hash_components "$staging"; } >"$staging/$record"

    mkdir -p "$out"
    # Only what an earlier build wrote is removed, since the folder may be anyone's.
    if [ -f "$out/$record" ]; then
        sed 1d "$out/$record" | cut -c 67- | while IFS= read -r old; do [ -f "$staging/$old" ] || rm -f "$out/$old"; done
    fi
    cp -R "$staging"/* "$out"
    say "Wrote $out"
}

target=wasm32-unknown-unknown
conda_version=1.96.0
record=hashes.txt
cache=$(absolute "${GREENROOM_CACHE:-$HOME/.cache/greenroom}")
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd -P)
out=$root/plugins/dist
action=build

while [ $# -gt 0 ]; do
    case $1 in
        --check) action=check ;;
        --toolchain) action=toolchain ;;
        --out) [ -n "${2:-}" ] || { usage >&2; exit 2; }; out=$(absolute "$2"); shift ;;
        -h | --help) usage; exit ;;
        *) usage >&2; exit 2 ;;
    esac
    shift
done
have sha256sum || have shasum || fail "neither sha256sum nor shasum is installed; install coreutils"
$action
