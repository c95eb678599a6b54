use greenroom_plugin::{
    Call, Segment, Shaped,
    persona::{self, Card, Narrator, Passage, Persona, Position, Prompt, Scene},
    testing::{self, prompt},
};

#[derive(serde::Deserialize)]
struct Report {}

impl Persona for Report {
    fn shape_prompt(&self, _call: &Call, _scene: &Scene, prompt: Prompt) -> Result<Prompt, String> {
        let lore = persona::lore().into_iter().map(|passage| passage.text);
        let parts = persona::card().map(|card| card.name).into_iter().chain(lore);
        let parts: Vec<_> = parts.chain(persona::speaker_persona()).chain(persona::greeting()).collect();
        Ok(Prompt { system: parts.join("|"), ..prompt })
    }

    fn shape_reply(&self, _call: &Call, _scene: &Scene, _segment: Segment) -> Result<Shaped, String> {
        Ok(persona::card_names().join("|").into())
    }
}

#[test]
fn a_persona_is_given_the_card_and_the_lore_until_they_are_taken_away() {
    let mut report = testing::persona::<Report>("{}").unwrap();
    assert_eq!(report.prompt(prompt("", &[])).unwrap().system, "");

    report.card(Card::named("Mira Vale")).speaker_persona("A sailor.").greeting("Ahoy.");
    report.lore([Passage::new("Tides turn.", Position::at_depth(2, Narrator::System))]);
    assert_eq!(report.prompt(prompt("", &[])).unwrap().system, "Mira Vale|Tides turn.|A sailor.|Ahoy.");
    assert_eq!(report.reply(&["hi"]).unwrap(), "Mira Vale");
    report.card(Card { nickname: "Mi".into(), ..Card::named("Mira Vale") });
    assert_eq!(report.reply(&["hi"]).unwrap(), "Mi|Mira Vale");

    report.card(None).lore([]).speaker_persona(None).greeting(None);
    assert_eq!(report.prompt(prompt("", &[])).unwrap().system, "");
}
