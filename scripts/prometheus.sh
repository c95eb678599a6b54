#!/bin/sh
# Gets prometheus and promtool if they are missing, and prints their folder. Debian's package is unpacked and not
# installed, since installing it would start a service.
set -eu

have() { command -v "$1" >/dev/null 2>&1; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }

home=${GREENROOM_CACHE:-$HOME/.cache/greenroom}/prometheus

unpack() (
    echo "Unpacking Debian's prometheus (Apache-2.0) into $home"
    rm -rf "$home" && mkdir -p "$home" && cd "$home"
    download() { apt-get -qq -o APT::Sandbox::User=root download "$1" && dpkg-deb --extract "$1"_*.deb . && rm ./*.deb; }
    if ! download prometheus; then
        as_root=$([ "$(id -u)" = 0 ] || echo sudo)
        $as_root apt-get update -qq
        download prometheus
    fi
    # Later releases have it in a package of its own.
    [ -x usr/bin/promtool ] || download promtool
    touch .complete
)

if [ ! -f "$home/.complete" ] && ! { have prometheus && have promtool; }; then
    if have apt-get; then
        unpack >&2
    elif have brew; then
        echo "Installing prometheus with Homebrew" >&2
        brew install prometheus >&2
    else
        fail "install prometheus and promtool, and try again"
    fi
fi
if [ -f "$home/.complete" ]; then cd "$home/usr/bin" && pwd; else dirname "$(command -v prometheus)"; fi
