#!/bin/sh
# Installs the system packages that a task lacks, saying so first.
# usage: scripts/need.sh build|python|git|ps|node|espeak|chromium|systemd|postgres|namespaces...
set -eu

have() { command -v "$1" >/dev/null 2>&1; }
have_any() { for program; do have "$program" && return; done; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }

apt=''
brew=''
# Takes the package's name in Debian, then in Homebrew. macOS itself has those with no second name.
lack() { apt="$apt $1"; brew="$brew${2:+ $2}"; }

for need in "$@"; do
    case $need in
        build)
            have cargo || fail "Rust is missing; install 1.95 or later with rustup"
            if [ "$(uname)" = Darwin ]; then
                xcode-select -p >/dev/null 2>&1 || fail "a C compiler is missing; run 'xcode-select --install'"
            else
                { have cc && echo '#include <stdio.h>' | cc -E - >/dev/null 2>&1; } || lack build-essential gcc
                [ -d /usr/share/zoneinfo ] || lack tzdata tzdata
                [ -n "$(ls /etc/ssl/certs 2>/dev/null)" ] || lack ca-certificates ca-certificates
            fi
            have pkg-config || lack pkg-config pkgconf
            pkg-config --exists opus 2>/dev/null || lack libopus-dev opus
            ;;
        python) python3 -c 'import ensurepip, venv' 2>/dev/null || lack python3-venv python ;;
        git) have git || lack git git ;;
        ps) have ps || lack procps procps ;;
        node) { have node && have npm; } || lack npm node ;;
        espeak) have espeak-ng || lack espeak-ng espeak-ng ;;
        chromium) have chromium || have chromium-browser || have google-chrome || lack chromium chromium ;;
        systemd) [ "$(uname)" != Linux ] || have systemd-analyze || lack systemd systemd ;;
        postgres)
            have_any /usr/lib/postgresql/*/bin/initdb /opt/homebrew/opt/postgresql@*/bin/initdb \
                /usr/local/opt/postgresql@*/bin/initdb initdb || lack postgresql postgresql@17
            ;;
        namespaces)
            if [ "$(uname)" = Linux ]; then
                have unshare || lack util-linux util-linux
                have ip || lack iproute2 iproute2
            fi
            ;;
        *) fail "usage: $0 build|python|git|ps|node|espeak|chromium|systemd|postgres|namespaces..." ;;
    esac
done
[ -n "$apt" ] || exit 0

# The lists are split into words on purpose.
# shellcheck disable=SC2086
if have apt-get && { [ "$(id -u)" = 0 ] || have sudo; }; then
    echo "Installing with apt:$apt"
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $apt
elif have brew; then
    echo "Installing with Homebrew:$brew"
    brew install $brew
else
    fail "install these packages, or your system's equivalents, and try again:$apt"
fi
