#!/usr/bin/env bash
# A real llama.cpp server with a small model, for tests and trials of the `openai` provider.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
home=${GREENROOM_CACHE:-$HOME/.cache/greenroom}/llama-server
model=${GREENROOM_LLAMA_MODEL:-HuggingFaceTB/SmolLM2-135M-Instruct}
gguf=$home/${model//\//--}.gguf

usage() {
  cat >&2 <<USAGE
usage: $0 install     get llama.cpp and $model
       $0 run PORT    serve it at http://127.0.0.1:PORT/v1, with no network needed
USAGE
  exit 2
}

fail() {
  echo "error: $*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null; }

find_server() {
  command -v llama-server || { [[ -f $home/conda/.complete ]] && echo "$home/conda/bin/llama-server"; }
}

install_server() {
  if find_server >/dev/null; then
    return
  elif have micromamba; then
    echo "Installing llama.cpp from conda-forge into $home/conda"
    rm -rf "$home/conda"
    micromamba create --yes --quiet --root-prefix "$home/mamba" --prefix "$home/conda" \
      --override-channels --channel conda-forge llama.cpp
    touch "$home/conda/.complete"
  elif have brew; then
    echo "Installing llama.cpp with Homebrew"
    brew install llama.cpp
  else
    fail "llama-server is not on PATH. Install the package llama.cpp, or micromamba or Homebrew so that this script can."
  fi
}

install_model() {
  [[ -f $gguf ]] && return
  local packages=(gguf huggingface_hub numpy safetensors)
  have python3 || fail "converting the model needs Python. Install the packages python3 and python3-venv."
  echo "Installing the Python packages ${packages[*]} into $home/python"
  python3 -m venv "$home/python" || fail "cannot make a Python environment. Install the package python3-venv."
  "$home/python/bin/python" -m pip install --quiet --disable-pip-version-check "${packages[@]}"
  echo "Fetching $model and converting it to $gguf"
  "$home/python/bin/python" "$here/convert_to_gguf.py" "$model" "$gguf"
}

run() {
  local port=$1 server
  if ! [[ $port =~ ^[1-9][0-9]{0,4}$ ]] || ((port > 65535)); then
    echo "error: PORT must be a number from 1 to 65535" >&2
    usage
  fi
  if ! server=$(find_server) || [[ ! -f $gguf ]]; then
    fail "llama.cpp or its model is missing. Run: $0 install"
  fi
  exec "$server" --model "$gguf" --alias "$model" --ctx-size 4096 --host 127.0.0.1 --port "$port"
}

case "$#:${1:-}" in
  1:install)
    mkdir -p "$home"
    install_server
    install_model
    ;;
  2:run) run "$2" ;;
  *) usage ;;
esac
