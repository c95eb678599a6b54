kind: persona

cases:
  - name: randomness follows the seed
    builtin: false
    steps:
      - { reply: random, seed: 1, expect: { text: "0.5666" } }
      - { reply: random, seed: 9223372036854775813, expect: { text: "0.3307" } }
      - { reply: random, seed: 1, expect: { text: "0.5666" } }

  - name: the clock is the call's
    builtin: false
    reply: clock
    at: "23:30"
    expect: { contains: ["2026-01-05T23:30:00"] }

  - name: an id in the settings keeps every digit
    builtin: false
    settings: { id: 1234567890123456789 }
    reply: id
    expect: { text: "1234567890123456789" }

  - name: state carries from call to call
    builtin: false
    steps:
      - { reply: count, expect: { text: count, state: { ada: { count: "1" } } } }
      - { reply: count, expect: { text: count, state: { ada: { count: "2" } } } }

  - name: a prompt can be logged and added to
    prompt: { system: You are Ada., lines: [{ from: sam, text: hello }] }
    expect: { contains: [You are Ada., hello, One more line.] }

  - name: a reply streams by default
    builtin: false
    reply: [one, two]
    expect: { text: "[one][two]" }

  - name: a setting can ask for the whole reply
    builtin: false
    settings: { whole: true }
    reply: [one, two]
    expect: { text: "[onetwo]" }

  - name: a reply can be ended
    builtin: false
    reply: [end, more]
    expect: { text: over }

  - name: a lone surrogate is replaced
    builtin: false
    reply: surrogate
    expect: { text: "\uFFFD" }

  - name: mistakes are explained
    builtin: false
    steps:
      - { reply: raise, expect: { error: "SyntaxError at plugin.js:33" } }
      - { reply: nothing, expect: { error: "`shapeReply` must be text, not undefined" } }
      - { reply: later, expect: { error: "cannot be async" } }

  - name: an unknown setting is refused
    settings: { volume: 11 }
    expect: { refused: "unknown setting `volume`" }

  - name: a wrong type is refused by its path
    settings: { days: [1, monday] }
    expect: { refused: "`days[1]` must be a number" }
