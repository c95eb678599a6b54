//! Bots, people and places to test with. The same name always gives the same id.

use crate::{Bot, Person, PersonKind, Place, persona::Scene};

/// A connected bot. The key `ada` gives the name `Ada`.
pub fn bot(key: &str) -> Bot {
    let mut letters = key.chars();
    let name: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    let (user, role) = (Some(id("account", key)), Some(id("role", key)));
    Bot { key: key.into(), names: vec![key.into(), name.clone()], name, user, role }
}

/// A human.
pub fn person(name: &str) -> Person {
    Person { id: id("account", name), name: name.into(), kind: PersonKind::Human }
}

/// A channel of one server, or a direct message for `dm`.
pub fn place(name: &str) -> Place {
    let in_server = name != "dm";
    Place {
        channel: id("channel", name),
        parent: None,
        server: in_server.then(|| id("server", "")),
        name: in_server.then(|| name.into()),
    }
}

/// The bot with this key answers `sam` in `lobby`, with no other bot there.
pub fn scene(key: &str) -> Scene {
    let speaker = person("sam");
    let people = vec![speaker.clone()];
    Scene { bot: bot(key), others: Vec::new(), speaker, people, labels: Vec::new(), place: place("lobby") }
}

/// FNV-1a, which unlike the standard hasher is the same in every version of Rust.
pub(super) fn id(kind: &str, name: &str) -> u64 {
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    kind.bytes().chain(name.bytes()).fold(0xcbf2_9ce4_8422_2325, mix) >> 1
}
