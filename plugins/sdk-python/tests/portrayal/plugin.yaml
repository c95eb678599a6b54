kind: persona

# A case has no card, so tests/program/cards runs this plugin in a fleet too.
cases:
  - name: a bot with no card has nothing to be portrayed from
    builtin: false
    prompt: { system: hi }
    expect: { text: "card: none\nnames: []\nlore: []\nspeaker: none\ngreeting: none" }
