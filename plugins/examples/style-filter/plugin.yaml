kind: persona
settings: { replace: { utilize: use }, max_exclamations: 1, max_emoji: 1 }

cases:
  - name: a plain reply is unchanged
    reply: ["It is Paris.", "\n\n- one", "\n  - two"]
    expect: { text: "It is Paris.\n\n- one\n  - two" }

  - name: the prompt passes through
    prompt: { system: Certainly! You are Ada., lines: [{ from: sam, text: I hope this helps. }] }
    expect: { contains: [Certainly! You are Ada., I hope this helps.] }

  - name: openers go
    steps:
      - reply: ["Certainly!", " Great question!", "\n\nIt is Paris."]
        expect: { text: It is Paris. }
      - reply: Of course, it is Paris.
        expect: { text: It is Paris. }
      - reply: That’s a great question — iPhones do.
        expect: { text: iPhones do. }

  - name: the same words stay where they mean something
    steps:
      - reply: Certainly not.
        expect: { text: Certainly not. }
      - reply: ["Is it safe?", " Absolutely.", " Go ahead."]
        expect: { text: "Is it safe? Absolutely. Go ahead." }
      - reply: ["Try this.", " I hope this helps, but back up first."]
        expect: { text: "Try this. I hope this helps, but back up first." }
      - reply: ["He wrote:", "\n> I hope this helps"]
        expect: { text: "He wrote:\n> I hope this helps" }

  - name: closers go, with their emoji
    steps:
      - reply: ["It is Paris.", "\n\nI hope this helps!", " 😊"]
        expect: { text: It is Paris. }
      - reply: ["It is Paris.", " Hope that helps.", " Let me know if you have any other questions.", ""]
        expect: { text: It is Paris. }

  - name: a closer with more after it stays
    reply: ["Restart it.", " I hope this helps.", " If not, reinstall."]
    expect: { text: "Restart it. I hope this helps. If not, reinstall." }

  - name: a phrase may be cut between segments
    builtin: false
    settings: { replace: { in order to: to } }
    reply: ["Of", " course! Run in", " order to win. I hope", " this helps."]
    expect: { text: Run to win. }

  - name: a reply is never turned into nothing
    settings: { max_emoji: 0, replace: { indeed: "" } }
    steps:
      - reply: Certainly!
        expect: { text: "Certainly!" }
      - reply: ["Sure!", " I hope this helps.", ""]
        expect: { text: "Sure! I hope this helps." }
      - reply: 👍
        expect: { text: 👍 }
      - reply: Indeed
        expect: { text: Indeed }

  - name: the lists can be replaced
    settings: { openers: [Ahoy], closers: ["Fair winds *"] }
    steps:
      - reply: Ahoy! Land ahead. Fair winds to you.
        expect: { text: Land ahead. }
      - reply: Certainly! Land ahead. I hope this helps.
        expect: { text: "Certainly! Land ahead. I hope this helps." }

  - name: whole words are replaced, the longest first, and keep their capital
    settings: { replace: { delve: dig, delve into: explore, very: "", " — ": ", ", C++: $& } }
    steps:
      - reply: Delve into it — then delve, as he delved.
        expect: { text: "Explore it, then dig, as he delved." }
      - reply: Every bit is very good in C++.
        expect: { text: "Every bit is good in $&." }

  - name: exclamation marks are counted over the whole reply
    reply: ["Wow!!!", " It works!", " Really?!", " Type !help if a != b."]
    expect: { text: "Wow! It works. Really? Type !help if a != b." }

  - name: emoji are counted over the whole reply, and a sequence counts once
    reply: ["Hi 👨‍👩‍👧 all.", " Go 🇳🇴 team 👍🏽.", "\n🎉 Done <:party:123> © Acme"]
    expect: { text: "Hi 👨‍👩‍👧 all. Go team.\nDone © Acme" }

  - name: there are no caps unless they are set
    settings: {}
    reply: Wow!! 🎉 Yes! 🎉
    expect: { text: "Wow!! 🎉 Yes! 🎉" }

  - name: a fence is untouched, across segments
    settings: { replace: { utilize: use }, max_exclamations: 0, max_emoji: 0 }
    steps:
      - reply: ["Sure!", "\n```", "\nutilize it! 🎉", "\n```", "\nNow utilize it!"]
        expect: { text: "```\nutilize it! 🎉\n```\nNow use it." }
      - reply: ["Run:", "\n~~~", "\nutilize", "\n~~~"]
        expect: { text: "Run:\n~~~\nutilize\n~~~" }
      - reply: ["Run:", "\n```", "\nI hope this helps!"]
        expect: { text: "Run:\n```\nI hope this helps!" }

  - name: a code span is untouched, across segments
    builtin: false
    steps:
      - reply: ["Type `utilize it.", " utilize` to utilize it."]
        expect: { text: "Type `utilize it. utilize` to use it." }
      - reply: "Both ``a ` utilize`` and utilize."
        expect: { text: "Both ``a ` utilize`` and use." }

  - name: a lone backtick is not code
    reply: ["A ` mark.", " We utilize it.", "\nAnd ` again."]
    expect: { text: "A ` mark. We use it.\nAnd ` again." }

  - name: a link is untouched
    reply: We utilize https://example.com/utilize.
    expect: { text: We use https://example.com/utilize. }

  - name: a closer that holds code stays
    reply: Done. Feel free to ask with `/help`.
    expect: { text: "Done. Feel free to ask with `/help`." }

  - name: a negative cap is refused
    settings: { max_emoji: -1 }
    expect: { refused: max_emoji }

  - name: a cap must be a number
    settings: { max_exclamations: few }
    expect: { refused: max_exclamations }

  - name: a replacement must be text
    settings: { replace: { pi: 3 } }
    expect: { refused: replace.pi }

  - name: a phrase must have a word
    settings: { closers: ["*"] }
    expect: { refused: closers }

  - name: an unknown setting is refused
    settings: { tone: dry }
    expect: { refused: tone }
