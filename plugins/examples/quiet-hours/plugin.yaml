kind: router
settings: { from: "22:00", to: "07:00" }

cases:
  - name: quiet begins at from and is over at to
    steps:
      - { message: "Ada, what time is it?", at: "21:59", expect: { answer: [ada] } }
      - message: Ada, what time is it?
        at: "22:00"
        expect: { answer: [], reason: { ada: plugin }, detail: { ada: "quiet hours, 22:00 to 07:00" } }
      - { message: "Ada, what time is it?", at: "2026-01-06 06:59", expect: { answer: [] } }
      - { message: "Ada, what time is it?", at: "2026-01-06 07:00", expect: { answer: [ada] } }

  - name: the clock is the fleet's
    timezone: Asia/Tokyo
    message: Ada, what time is it?
    at: "23:30"
    expect: { answer: [] }

  - name: Friday night runs into Saturday morning
    settings: { days: [fri] }
    steps:
      - { message: "Ada, what day is it?", at: "2026-01-09 03:00", expect: { answer: [ada] } }
      - { message: "Ada, what day is it?", at: "2026-01-10 03:00", expect: { answer: [] } }
      - { message: "Ada, what day is it?", at: "2026-01-10 23:00", expect: { answer: [ada] } }

  - name: operators may be let through
    settings: { except_operators: true }
    steps:
      - { message: "Ada, are you up?", at: "23:30", from: kim, operator: true, expect: { answer: [ada] } }
      - { message: "Ada, are you up?", from: sam, expect: { answer: [] } }

  - name: a time that is none is refused
    settings: { from: 10pm }
    expect: { refused: "`from`: `10pm` is not a time of day" }
