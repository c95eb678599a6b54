# yaml-language-server: $schema=docs/fleet.schema.json
#
# Two bots in a voice room, with every model on this machine. `make demo-voice` rehearses this file.
# docs/voice.md explains it.
version: 1

operators: ["100000000000000001"]

models:
  tiny:
    provider: local
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    context_tokens: 1024
    max_tokens: 96
    temperature: 0.3

speech:
  # Tried in order, so a server may go before this.
  stt:
    - { provider: local, model: openai/whisper-base, language: en }
  tts:
    # Needs the program `piper`, as from `pipx install piper-tts`. Voices are fetched on first use.
    piper: { provider: piper }

channels:
  lobby: { id: "200000000000000001" }
  # After "Ada, ...", that person can go on for a while with no name. Each whole reply is also posted in the lobby.
  hall: { id: "200000000000000004", mode: voice, listen: focus, echo: lobby }

defaults:
  model: tiny
  history: { messages: 12 }
  voice: { room: hall, max_tokens: 60 }
  plugins:
    persona: [{ builtin: true, settings: { mentions: false } }]

bots:
  ada:
    token_env: ADA_TOKEN
    persona: You are Ada, a precise engineer.
    voice: { voice: en_US-ljspeech-medium }

  bram:
    token_env: BRAM_TOKEN
    persona: You are Bram, a cheerful cook.
    voice: { voice: en_US-john-medium, speed: 1.1 }
