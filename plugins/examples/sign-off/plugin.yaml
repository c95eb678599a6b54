kind: persona
settings: { text: "-- Ada" }

cases:
  - name: the line comes once, after the last segment
    reply: ["One. ", "Two."]
    expect: { text: "One. Two.\n-- Ada" }

  - name: a reply that has the line does not get it twice
    reply: ["Good night.\n", "-- Ada"]
    expect: { text: "Good night.\n-- Ada" }

  - name: a silence is not signed
    reply: ""
    expect: { text: "" }

  - name: a blank line is refused
    settings: { text: " " }
    expect: { refused: "`text` is blank" }
