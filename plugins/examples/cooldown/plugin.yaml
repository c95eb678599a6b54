kind: router
settings: { seconds: 30 }

cases:
  - name: a second question is too soon, and does not lengthen the wait
    steps:
      - { message: "Ada, what is a comet?", at: "12:00:00", expect: { answer: [ada] } }
      - message: Ada, what is a meteor?
        at: "12:00:10"
        expect: { answer: [], reason: { ada: plugin }, detail: { ada: "cooldown, 20 s left" } }
      - { message: "Ada, what is a meteor?", at: "12:00:30", expect: { answer: [ada] } }

  - name: the wait is for one person and one bot
    steps:
      - { message: "Ada, what is a comet?", from: sam, expect: { answer: [ada] } }
      - { message: "Ada, what is a comet?", from: kim, expect: { answer: [ada] } }
      - { message: "Bram, what is a comet?", from: sam, expect: { answer: [bram] } }

  - name: only an answered human starts a wait
    steps:
      - { message: "what a day", expect: { answer: [], state: { ada: {} } } }
      - { message: "Ada, what is a comet?", from: bram, expect: { answer: [ada], state: { ada: {} } } }

  - name: operators may be excepted
    settings: { except_operators: true }
    steps:
      - { message: "Ada, what is a comet?", operator: true, expect: { answer: [ada] } }
      - { message: "Ada, what is a meteor?", operator: true, expect: { answer: [ada] } }

  - name: seconds must be a number
    settings: { seconds: soon }
    expect: { refused: "`seconds`" }
