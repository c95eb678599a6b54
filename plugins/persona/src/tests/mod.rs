//! Drives the plugin as the host does. Ada answers Sam, with Bram and Mira in the channel.

mod character;
mod macros;
mod prompt;
mod reply;

use greenroom_plugin::{
    Bot, Call, Moment, Person, PersonKind, Place, from_settings,
    persona::{Label, Scene},
    testing::{self, Harness},
};

use crate::Settings;

fn call() -> Call {
    let timezone = "Europe/Oslo".into();
    let now =
        Moment { unix_ms: 1_741_007_130_000, year: 2025, month: 3, day: 3, weekday: 1, hour: 14, minute: 5, timezone };
    Call { settings: String::new(), now, seed: 0 }
}

fn person(id: u64, name: &str) -> Person {
    Person { id, name: name.into(), kind: PersonKind::Human }
}

fn scene() -> Scene {
    let bot = |id, name: &str, alias: &str| Bot {
        key: name.to_lowercase(),
        name: name.into(),
        names: vec![name.to_lowercase(), alias.into()],
        user: Some(id),
        role: Some(id + 100),
    };
    Scene {
        bot: bot(1, "Ada", "countess"),
        others: vec![bot(2, "Bram", "builder"), bot(3, "Mira", "poet")],
        speaker: person(10, "Sam"),
        people: vec![
            person(10, "Sam"),
            person(11, "Kim Lee"),
            person(12, "Dr. Who"),
            person(13, "Åse"),
            person(14, "Note"),
        ],
        labels: vec![Label { id: 50, name: "mods".into() }, Label { id: 60, name: "general".into() }],
        place: Place { channel: 61, parent: None, server: Some(70), name: Some("lobby".into()) },
    }
}

/// The plugin with its guidance and clock off, on a stand-in for the host that can give it a card.
fn harness() -> Harness<Settings> {
    let mut harness = testing::persona(r#"{"guidance":false,"clock":false}"#).unwrap();
    harness.scene(scene()).at("2025-03-03 14:05:09");
    harness
}

fn settings(json: &str) -> Settings {
    from_settings(json).unwrap()
}

#[test]
fn wrong_settings_are_refused_by_name() {
    let refusal = |json| from_settings::<Settings>(json).err().unwrap();
    assert_eq!(refusal(r#"{"clock": "no"}"#), "`clock` must be true or false");
    assert!(refusal(r#"{"clok": true}"#).starts_with("unknown field `clok`, expected one of `guidance`, `clock`"));
    assert!(refusal("[]").ends_with("expected a map of settings"));
}
