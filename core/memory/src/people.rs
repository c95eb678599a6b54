//! What people have asked to be called, and how to be described. It is keyed by id, so a display name selects nothing.

use std::collections::BTreeMap;

use greenroom_domain::{AccountKind, Person, Scope, UnixMs, UserId, ports::StoreResult};
use greenroom_turn::Material;
use serde::{Deserialize, Serialize};

use crate::{
    desk::{Desk, put},
    keys,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Acquaintance {
    pub id: UserId,
    pub name: Option<String>,
    pub persona: Option<String>,
    /// Where the persona is used.
    pub scope: Scope,
    pub updated: UnixMs,
}

/// Gives everyone their preferred name, and the one being answered their persona.
pub fn introduce(people: &BTreeMap<UserId, Acquaintance>, readable: &[Scope], material: &mut Material) {
    // A repost speaks as someone else on purpose, and the map would give away who.
    let known = |person: &Person| people.get(&person.id).filter(|_| person.kind != AccountKind::Reposted);
    if let Some(speaker) = known(&material.trigger.author.person).filter(|it| readable.contains(&it.scope)) {
        material.speaker_persona.clone_from(&speaker.persona);
    }
    for row in material
        .earlier
        .iter_mut()
        .chain([&mut material.trigger])
        .chain(&mut material.answers)
        .chain(&mut material.quoted)
    {
        for person in row.mentions.iter_mut().chain([&mut row.author.person]) {
            if let Some(name) = known(person).and_then(|known| known.name.as_ref()) {
                person.name.clone_from(name);
            }
        }
    }
}

impl Desk {
    pub async fn save_person(&self, person: Acquaintance) -> StoreResult<()> {
        let changes = vec![put(keys::person(person.id), &person)?];
        self.commit(changes, Vec::new(), |catalog| drop(catalog.write().people.insert(person.id, person))).await
    }

    /// Whether there was one.
    pub async fn remove_person(&self, id: UserId) -> StoreResult<bool> {
        let was_known = self.catalog.read().people.contains_key(&id);
        let changes = vec![(keys::person(id), None)];
        self.commit(changes, Vec::new(), move |catalog| drop(catalog.write().people.remove(&id))).await?;
        Ok(was_known)
    }
}
