# `greenroom plugin test` runs these cases, with the built-in persona before this plugin.
kind: persona
settings: { replace: { utilize: use } }

cases:
  - name: an ordinary reply is unchanged
    reply: Good morning.
    expect: { text: Good morning. }

  - name: a word is replaced in every segment
    reply: ["We utilize ropes. ", "They utilize ladders."]
    expect: { text: We use ropes. They use ladders. }

  - name: the prompt passes through
    prompt: { system: You are Ada., lines: [{ from: sam, text: "What do you utilize?" }] }
    expect: { contains: [You are Ada., "What do you utilize?"] }

  - name: the settings choose the words
    settings: { replace: { cat: dog } }
    reply: I utilize a cat.
    expect: { text: I utilize a dog. }

  - name: an unknown setting is refused
    settings: { volume: 11 }
    expect: { refused: volume }

  - name: a setting of the wrong type is refused
    settings: { replace: 3 }
    expect: { refused: replace }
