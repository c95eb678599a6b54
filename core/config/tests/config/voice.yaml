# Every key of voice, each with a value that is not its default.
operators: ["100000000000000001"]

models:
  home: { provider: openai, url: "http://127.0.0.1:1/v1", model: big, fallback: tiny }
  fast: { provider: openai, url: "http://127.0.0.1:2/v1", model: small, fallback: tiny }
  tiny: { provider: local, model: a/b, max_tokens: 60 }

speech:
  end_of_utterance: 700ms
  longest_utterance: 20s
  stt:
    - provider: openai
      url: http://127.0.0.1:3/v1/
      model: whisper-1
      key_env: STT_KEY
      language: no
      timeout: 5s
    - { provider: local, model: openai/whisper-base, revision: main }
  tts:
    kokoro:
      provider: openai
      url: http://127.0.0.1:4/v1
      model: kokoro
      key_env: TTS_KEY
      timeout: 8s
    served: { provider: piper, url: "http://127.0.0.1:5/" }
    piper: { provider: piper, command: [python3, -m, piper], voices: voices }
    espeak:
      provider: command
      command: [./say, -s, 150, -v, "{voice}", ""]
      raw_rate: 22050

channels:
  hall:
    id: "200000000000000004"
    mode: voice
    echo: lobby
    listen: focus
    focus_for: 45s
    auditor: mira
    pause_notice: Über to you.
    max_bot_turns: 4
  booth: { id: "200000000000000005", mode: private_voice }
  lobby: "200000000000000001"

defaults:
  model: home

bots:
  ada:
    token_env: ADA_TOKEN
    model_settings: { temperature: 0.2 }
    voice:
      room: hall
      tts: kokoro
      voice: af_heart
      speed: 1.25
      pitch: -2.5
      wake: [aida, Eda Lovelace]
      model: fast
      max_tokens: 80
      intro: Ada here, at the café.
  bram:
    token_env: BRAM_TOKEN
    voice: { tts: piper, voice: en_US-ljspeech-medium }
  mira:
    token_env: MIRA_TOKEN
    voice: true
