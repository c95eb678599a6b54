# `greenroom plugin test` runs these cases, with the built-in router before this plugin.
kind: router
settings: { mute: [spoiler] }

cases:
  - name: an ordinary message keeps its verdict
    message: Ada, what is a good film?
    expect: { answer: [ada], reason: { ada: name, bram: not_addressed } }

  - name: a muted word silences, in any case
    message: Ada, here is a SPOILER
    expect: { answer: [], reason: { ada: plugin }, detail: { ada: "muted word: spoiler" } }

  - name: the settings choose the words
    settings: { mute: [crypto] }
    steps:
      - message: Bram, tell me about crypto
        expect: { answer: [] }
      - message: Bram, tell me a spoiler
        expect: { answer: [bram] }

  - name: an unknown setting is refused
    settings: { volume: 11 }
    expect: { refused: volume }

  - name: a setting of the wrong type is refused
    settings: { mute: 3 }
    expect: { refused: mute }
