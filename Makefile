# Each target installs what it lacks, and says so first.

export GREENROOM_CACHE ?= $(HOME)/.cache/greenroom

TARGET := $(or $(CARGO_TARGET_DIR),target)
GREENROOM := $(TARGET)/release/greenroom
VENV := $(GREENROOM_CACHE)/python
PLUGINS := --manifest-path plugins/Cargo.toml --workspace
# The two workspaces have their own build folders, or each would rebuild what the other built.
IN_PLUGINS := CARGO_TARGET_DIR="$(abspath $(or $(GREENROOM_PLUGIN_TARGET_DIR),plugins/target))"
# Lets the program under test build plugins in all three languages, with no network.
WITH_GUESTS = tools=$$(scripts/plugin-toolchains.sh) && rust=$$(scripts/build-plugins.sh --toolchain) && \
	GREENROOM_GUEST_PATH="$$tools:$$rust" CARGO_NET_OFFLINE=true
WITH_PIPER = piper=$$(scripts/speech-tools.sh) && export PATH="$$piper:$$PATH" &&
WITH_PEERS = files=$$(scripts/mcp-filesystem.sh) && client=$$(scripts/mcp-client.sh) && hermes=$$(scripts/hermes-agent.sh) && \
	export GREENROOM_MCP_FILESYSTEM="$$files" GREENROOM_MCP_PYTHON="$$client/python" GREENROOM_HERMES_ACP="$$hermes/hermes-acp" &&
WITH_BROWSER = browser=$$(scripts/browser.sh) && export GREENROOM_BROWSER_TOOLS="$$browser" &&
WITH_PROMETHEUS = prometheus=$$(scripts/prometheus.sh) && export GREENROOM_PROMETHEUS="$$prometheus" &&
FETCH := "$(TARGET)/release/examples/fetch"
EMBEDDINGS := sentence-transformers/all-MiniLM-L6-v2
# Real models, and the compiling of large plugins, are too slow unoptimised.
REAL_MODEL_TESTS := cargo test --locked --release -p greenroom-cli -p greenroom-models --test program --test models
BENCH := cargo bench --locked -p greenroom-cli --bench targets

# The sizes of `make chaos`.
SEED ?= 1
MESSAGES ?= 10000
KILLS ?= 200
DEALS ?= 5
# The model with which `make bench` hears.
export WHISPER ?= openai/whisper-base

.PHONY: build dist demo demo-voice test test-interop test-claude-code test-plugins-fresh chaos chaos-mutants lint bench plugins toolchain venv guests speech
.NOTPARALLEL:

build: toolchain
	cargo build --locked --release

dist: build
	@scripts/need.sh python
	@scripts/dist.sh "$(GREENROOM)" dist

demo: build
	@scripts/demo.sh "$(GREENROOM)"
	@if [ -t 0 ]; then printf '\n# Your turn. Edit fleet.yaml while you chat.\n'; "$(GREENROOM)" rehearse; fi

demo-voice: build speech
	@$(WITH_PIPER) voice=$$($(FETCH) --voice en_GB-cori-high) && scripts/demo-voice.sh "$(GREENROOM)" "$$voice" demo-voice.wav

test: toolchain
	@scripts/need.sh python git ps postgres
	cargo test --locked --workspace
	$(IN_PLUGINS) cargo test --locked $(PLUGINS)
	python3 -B -m unittest discover --quiet --start-directory scripts/licences

# Third-party programs and real models. They are fetched first, and then run with no network.
test-interop: toolchain venv guests speech
	@scripts/need.sh namespaces espeak ps chromium systemd postgres
	scripts/llama-server.sh install
	python3 -B scripts/licences/main.py
	cargo test --locked --workspace --test stage --test store --test calls --no-run
	$(REAL_MODEL_TESTS) --no-run
	$(FETCH) HuggingFaceTB/SmolLM2-135M-Instruct
	$(FETCH) --whisper openai/whisper-tiny
	$(FETCH) --embeddings $(EMBEDDINGS)
	GREENROOM_PYTHON="$(VENV)/bin/python" scripts/loopback-only.sh cargo test --locked --workspace --test stage --test store --test calls -- --ignored
	tavern=$$(scripts/sillytavern.sh) && export GREENROOM_SILLYTAVERN="$$tavern" && \
		$(WITH_PEERS) $(WITH_BROWSER) $(WITH_PROMETHEUS) $(WITH_PIPER) \
		$(WITH_GUESTS) GREENROOM_PYTHON="$(VENV)/bin/python" \
		scripts/loopback-only.sh $(REAL_MODEL_TESTS) -- --ignored --test-threads 1 --skip hooks::claude_code::

# Apart from the others, since it installs a proprietary program of 330 MB.
test-claude-code: toolchain
	@scripts/need.sh namespaces node
	cargo test --locked --workspace --test program --no-run
	folder=$$(scripts/claude-code.sh) && GREENROOM_CLAUDE_CODE="$$folder/claude" \
		scripts/loopback-only.sh cargo test --locked --workspace --test program -- --ignored hooks::claude_code::

# The host's tests, on plugins built from today's sources in place of plugins/dist.
test-plugins-fresh: toolchain
	scripts/build-plugins.sh --out "$(TARGET)/fresh-plugins"
	GREENROOM_PLUGIN_DIST="$(abspath $(TARGET))/fresh-plugins" cargo test --locked --workspace --test host

chaos: toolchain
	@scripts/need.sh postgres
	CHAOS_SEED=$(SEED) CHAOS_MESSAGES=$(MESSAGES) CHAOS_KILLS=$(KILLS) \
		cargo test --locked --release -p greenroom-cli --test program chaos::nothing_is_lost -- --nocapture
	CHAOS_SEED=$(SEED) CHAOS_DEALS=$(DEALS) CHAOS_DEAL_MESSAGES=1000 \
		cargo test --locked --release -p greenroom-cli --test program chaos::three_nodes -- --nocapture

chaos-mutants: toolchain
	@scripts/need.sh postgres
	scripts/chaos-mutants.sh

lint: toolchain venv guests
	cargo fmt --all --check
	cargo fmt --all --check --manifest-path plugins/Cargo.toml
	cargo fmt --all --check --manifest-path fuzz/Cargo.toml
	cargo fmt --check --manifest-path plugins/fixtures/wasi-probe/Cargo.toml
	scripts/build-plugins.sh --check
	python3 -B scripts/licences/main.py
	cargo clippy --locked --workspace --all-targets -- -D warnings
	$(IN_PLUGINS) cargo clippy --locked $(PLUGINS) --all-targets -- -D warnings
	"$(VENV)/bin/ruff" check --no-cache .
	"$(VENV)/bin/mypy" --strict --cache-dir /dev/null scripts tests/bench tests/peers
	PATH="$(VENV)/bin:$$PATH" scripts/lint-guests.sh
	scripts/browser-lint.sh

# ONLY=latency,load picks parts. The baseline is third-party code, so the run has no network.
bench: toolchain venv guests speech
	@scripts/need.sh namespaces chromium postgres
	$(FETCH) HuggingFaceTB/SmolLM2-360M-Instruct
	$(FETCH) --whisper $(WHISPER)
	$(FETCH) --embeddings $(EMBEDDINGS)
	$(BENCH) --no-run
	ulimit -n "$$(ulimit -Hn)" && $(WITH_BROWSER) $(WITH_PIPER) $(WITH_GUESTS) GREENROOM_PYTHON="$(VENV)/bin/python" \
		scripts/loopback-only.sh $(BENCH) -- $(ONLY)

plugins: toolchain
	scripts/build-plugins.sh

toolchain:
	@scripts/need.sh build

guests: toolchain
	@scripts/need.sh node
	@$(WITH_GUESTS) true
	cargo fetch --quiet --locked --manifest-path plugins/Cargo.toml

speech: toolchain
	@scripts/need.sh python
	@$(WITH_PIPER) true
	cargo build --locked --release -p greenroom-cli -p greenroom-models --example fetch
	@$(FETCH) --whisper openai/whisper-base >/dev/null
	@for voice in en_US-ljspeech-medium en_US-john-medium en_GB-cori-high; do $(FETCH) --voice $$voice >/dev/null || exit; done

venv:
	@scripts/need.sh python
	@cat core/stage/interop/requirements.txt scripts/lint-requirements.txt | cmp -s - "$(VENV)/installed" || { \
		echo "Installing discord.py and the Python linters into $(VENV)" && python3 -m venv "$(VENV)" && \
		"$(VENV)/bin/pip" install --quiet --disable-pip-version-check \
			-r core/stage/interop/requirements.txt -r scripts/lint-requirements.txt && \
		cat core/stage/interop/requirements.txt scripts/lint-requirements.txt >"$(VENV)/installed"; }
