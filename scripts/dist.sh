#!/bin/sh
# Packs a built program with its manual, deployment files, completions and licences, and prints the tarball's path.
# usage: scripts/dist.sh BINARY OUT_FOLDER
set -eu

have() { command -v "$1" >/dev/null 2>&1; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }
sha256() { if have sha256sum; then sha256sum "$1"; else shasum -a 256 "$1"; fi; }

shared_libraries() {
    if [ "$(uname)" = Darwin ]; then
        otool -L "$1" | sed -n 's/^[[:space:]]\{1,\}/  /p'
    else
        LC_ALL=C readelf --dynamic "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/  \1/p'
        LC_ALL=C readelf --version-info "$1" | grep -o 'GLIBC_[0-9.]\{1,\}' | sort -V | sed -n '$s/GLIBC_\(.*\)/and glibc \1 or later./p'
    fi
}

[ $# = 2 ] || { echo "usage: $0 BINARY OUT_FOLDER" >&2; exit 2; }
[ -f "$1" ] && [ -x "$1" ] || fail "$1 is not a program; build it with 'make build'"
have readelf || have otool || fail "readelf is missing; install binutils"
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd -P)
mkdir -p -- "$2"
out=$(CDPATH='' cd -- "$2" && pwd -P)
# Beside the result, so that the tarball gets its name only once it is whole.
staging=$(mktemp -d "$out/.packing.XXXXXX")
trap 'rm -rf "$staging"' EXIT
trap 'exit 1' INT TERM
umask 022

cp -- "$1" "$staging/greenroom"
version=$("$staging/greenroom" --version)
name=greenroom-${version##* }-$(rustc --print host-tuple)
folder=$staging/$name
mkdir "$folder" "$folder/completions"
mv "$staging/greenroom" "$folder"
python3 -B "$root/scripts/licences/main.py" --out "$folder/licences"
cp -R "$root/README.md" "$root/docs" "$root/deploy" "$folder"
"$folder/greenroom" completions bash >"$folder/completions/greenroom.bash"
"$folder/greenroom" completions zsh >"$folder/completions/_greenroom"
"$folder/greenroom" completions fish >"$folder/completions/greenroom.fish"
cat >"$folder/REQUIREMENTS.txt" <<END
This greenroom needs these shared libraries:
$(shared_libraries "$folder/greenroom")

It also reads the system's CA certificates and time zones. On Debian and Ubuntu:
  sudo apt install libopus0 ca-certificates tzdata
END
cat "$folder/REQUIREMENTS.txt" >&2
chmod -R u+w,go-w,a+rX "$folder"

cd "$staging"
COPYFILE_DISABLE=1 tar --create --gzip --owner=0 --group=0 --numeric-owner --file "$name.tar.gz" "$name"
sha256 "$name.tar.gz" >"$name.tar.gz.sha256"
mv "$name.tar.gz" "$name.tar.gz.sha256" "$out"
printf '%s\n' "$out/$name.tar.gz"
