kind: router
settings: {}

cases:
  - name: bots take turns at a summons
    bots: [ada, bram, cleo]
    steps:
      - message: all bots, what is new?
        expect: { answer: [ada], reason: { ada: summons, bram: plugin }, detail: { bram: "it is Ada's turn" } }
      - { message: "all bots, what is new?", expect: { answer: [bram] } }
      - { message: "all bots, what is new?", expect: { answer: [cleo] } }
      - { message: "all bots, what is new?", expect: { answer: [ada] } }

  - name: a bot that is named answers, and that is its turn
    steps:
      - { message: "Ada, what is new?", expect: { answer: [ada] } }
      - { message: "Ada, what else?", expect: { answer: [ada] } }
      - { message: "all bots, what is new?", expect: { answer: [bram] } }

  - name: each channel has its own turns
    steps:
      - { message: "all bots, what is new?", channel: lobby, expect: { answer: [ada] } }
      - { message: "all bots, what is new?", channel: games, expect: { answer: [ada] } }
      - { message: "all bots, what is new?", channel: lobby, expect: { answer: [bram] } }

  - name: it has no settings
    settings: { order: random }
    expect: { refused: order }
