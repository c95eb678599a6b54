kind: speech
settings:
  words:
    nginx: engine x
    SQL: sequel
    SQL Server: sequel server database
    US: U S
    St. Louis: Saint Loo-iss
    C++: C plus plus

cases:
  - name: other words are unchanged
    reply: Good morning.
    expect: { text: Good morning. }

  - name: an entry is replaced once the Markdown is gone
    reply: Restart **nginx** now.
    expect: { text: Restart engine x now. }

  - name: a lower-case entry matches in any case
    reply: Nginx, NGINX and nginx.
    expect: { text: "engine x, engine x and engine x." }

  - name: an entry with capitals matches only as written
    reply: Tell us about the US.
    expect: { text: Tell us about the U S. }

  - name: an entry with capitals wins over one without
    settings: { words: { polish: pollish, Polish: poe-lish } }
    reply: We polish Polish silver.
    expect: { text: We pollish poe-lish silver. }

  - name: only whole words match
    reply: MySQL and SQLite speak SQL.
    expect: { text: MySQL and SQLite speak sequel. }

  - name: a possessive matches
    reply: That is nginx's job.
    expect: { text: That is engine x's job. }

  - name: the longest entry wins
    reply: SQL Server runs SQL.
    expect: { text: sequel server database runs sequel. }

  - name: what an entry says is not replaced again
    settings: { words: { cat: dog, dog: cat } }
    reply: A cat and a dog.
    expect: { text: A dog and a cat. }

  - name: a phrase may span segments
    builtin: false
    reply: ["Fly to St.", " Louis today."]
    expect: { text: Fly to Saint Loo-iss today. }

  - name: the start of a phrase that never comes is still said
    builtin: false
    steps:
      - reply: ["It is on Main St.", " Turn left."]
        expect: { text: It is on Main St. Turn left. }
      - reply: ["It is on Main St.", ""]
        expect: { text: It is on Main St. }

  - name: a word cut between segments is one word
    builtin: false
    reply: ["Try SQL", "ite or ngi", "nx."]
    expect: { text: Try SQLite or engine x. }

  - name: any gap matches the space in a phrase
    builtin: false
    reply: "Use SQL\n Server."
    expect: { text: Use sequel server database. }

  - name: symbols are plain text, and do not run into their neighbours
    builtin: false
    settings: { words: { C++: C plus plus, "&": and } }
    reply: R&D likes C++17, not C.
    expect: { text: "R and D likes C plus plus 17, not C." }

  - name: an entry can say nothing
    builtin: false
    settings: { words: { (TM): "" } }
    reply: Buy Acme(TM).
    expect: { text: Buy Acme. }

  - name: accented letters are part of a word
    builtin: false
    settings: { words: { caf: calf, siobhán: shiv-awn } }
    reply: SIOBHÁN is at the café.
    expect: { text: shiv-awn is at the café. }

  - name: a script without spaces matches within a sentence
    builtin: false
    settings: { words: { 日本橋: にほんばし } }
    reply: 明日は日本橋へ行きます。
    expect: { text: 明日はにほんばしへ行きます。 }

  - name: words are required
    settings: {}
    expect: { refused: "`words` is missing" }

  - name: a blank entry is refused
    settings: { words: { " ": nothing } }
    expect: { refused: blank entry }

  - name: a pronunciation must be text
    settings: { words: { pi: 3 } }
    expect: { refused: words.pi }

  - name: an unknown setting is refused
    settings: { words: {}, accent: posh }
    expect: { refused: accent }
