//! Everyone in a scene, each under a label that no one else has.

use std::iter;

use greenroom_plugin::{
    Bot, Person,
    persona::{self, Scene},
};

use crate::name;

/// A person who takes one of these names would read as a part of the prompt.
const RESERVED: [&str; 3] = ["system", "assistant", "user"];

pub struct Cast<'a> {
    pub scene: &'a Scene,
    pub me: Member,
    /// What the bot's card calls it, `{{char}}` first.
    pub card_names: Vec<String>,
    /// The other bots, then people in the order of their ids.
    pub others: Vec<Member>,
}

pub struct Member {
    pub id: Option<u64>,
    pub is_fleet_bot: bool,
    /// What stands before their lines: the first name, with a tag if it is not theirs alone.
    pub label: String,
    /// What they answer to, the usual name first. Never empty.
    pub names: Vec<String>,
}

impl<'a> Cast<'a> {
    pub fn of(scene: &'a Scene) -> Self {
        let bots = || iter::once(&scene.bot).chain(&scene.others);
        let mut people: Vec<&Person> = Vec::new();
        for person in iter::once(&scene.speaker).chain(&scene.people) {
            if bots().all(|bot| bot.user != Some(person.id))
                && let Err(place) = people.binary_search_by_key(&person.id, |known| known.id)
            {
                people.insert(place, person);
            }
        }
        let bot_names = bots().flat_map(|bot| iter::once(&bot.name).chain(&bot.names)).map(String::as_str);
        let card_names = persona::card_names();
        let of_the_card = card_names.iter().map(String::as_str);
        let taken: Vec<String> = bot_names.chain(of_the_card).chain(RESERVED).map(name::skeleton).collect();
        let others = scene.others.iter().map(Member::bot).chain(label_people(&people, &taken)).collect();
        Self { scene, me: Member::bot(&scene.bot), card_names, others }
    }

    pub fn everyone(&self) -> impl Iterator<Item = &Member> {
        iter::once(&self.me).chain(&self.others)
    }

    /// Every way in which text may name anyone.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        self.everyone().flat_map(Member::spellings).chain(self.card_names.iter().map(String::as_str))
    }

    pub fn by_id(&self, id: u64) -> Option<&Member> {
        self.everyone().find(|member| member.id == Some(id))
    }

    /// Who is being answered.
    pub fn speaker(&self) -> &Member {
        self.by_id(self.scene.speaker.id).unwrap_or(&self.me)
    }
}

impl Member {
    fn bot(bot: &Bot) -> Self {
        let names = iter::once(&bot.name).chain(&bot.names).cloned().collect();
        Self { id: bot.user, is_fleet_bot: true, label: bot.name.clone(), names }
    }

    pub fn name(&self) -> &str {
        self.names.first().unwrap_or(&self.label)
    }

    /// Every way in which text may name them.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        iter::once(&self.label).chain(&self.names).map(String::as_str)
    }
}

fn label_people(people: &[&Person], taken: &[String]) -> Vec<Member> {
    let names: Vec<String> = people.iter().map(|person| name::safe(&person.name)).collect();
    let skeletons: Vec<String> = names.iter().map(|name| name::skeleton(name)).collect();
    let members = people.iter().zip(names).zip(&skeletons).enumerate().map(|(index, ((person, name), skeleton))| {
        let namesakes = |among: usize| skeletons.iter().take(among).filter(|other| *other == skeleton).count();
        let label = match (taken.contains(skeleton), namesakes(people.len()) > 1) {
            (false, false) => name.clone(),
            (false, true) => format!("{name} ({})", namesakes(index + 1)),
            (true, false) => format!("{name} (guest)"),
            (true, true) => format!("{name} (guest {})", namesakes(index + 1)),
        };
        Member { id: Some(person.id), is_fleet_bot: false, label, names: vec![name] }
    });
    members.collect()
}
