# `greenroom plugin test` runs these cases, with the built-in speech cleanup before this plugin.
kind: speech
settings: { replace: { GIF: jif } }

cases:
  - name: an ordinary reply is unchanged
    reply: Good morning.
    expect: { text: Good morning. }

  - name: a word is replaced once the Markdown is gone
    reply: ["That **GIF** is great. ", "Send the GIF again."]
    expect: { contains: [That jif is great., Send the jif again.], lacks: [GIF, "*"] }

  - name: the settings choose the words
    settings: { replace: { SQL: sequel } }
    reply: A GIF about SQL.
    expect: { text: A GIF about sequel. }

  - name: an unknown setting is refused
    settings: { volume: 11 }
    expect: { refused: volume }

  - name: a setting of the wrong type is refused
    settings: { replace: 3 }
    expect: { refused: replace }
