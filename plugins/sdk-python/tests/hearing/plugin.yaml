kind: router

cases:
  - name: a router learns the medium and each bot's wake variants
    wake: { ada: [aida, pay it] }
    steps:
      - { message: hi, expect: { detail: { ada: "typed [aida, pay it]", bram: "typed []" } } }
      - { message: hi, medium: recorded, expect: { detail: { ada: "recorded [" } } }
      - { message: hi, medium: aloud, expect: { detail: { ada: "aloud [" } } }
