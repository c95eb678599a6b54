//! Works out whom a message speaks to, and by what means.

use greenroom_plugin::router::{Reason, Request};
use greenroom_plugin::{Bot, PersonKind};

use crate::hearing::{self, Heard};
use crate::names::{Names, Owner};
use crate::settings::BuiltinRouter;
use crate::text::Text;
use crate::vocative;

pub struct Addresses<'a> {
    request: &'a Request,
    /// For each candidate.
    named: Vec<Named<'a>>,
    summons: Option<&'a str>,
    /// One of the names that were spoken to, of any bot.
    any_name: Option<&'a str>,
    /// Those who were spoken to by a name that only sounds like theirs, with that name and what was heard.
    by_sound: Vec<(Owner, String, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Named<'a> {
    No,
    InPassing,
    As(&'a str),
}

impl<'a> Addresses<'a> {
    /// Also marks the tokens that address a bot. The names of the bot whose user is `speaker` are left out.
    pub fn read(request: &'a Request, text: &mut Text, speaker: Option<u64>, settings: &BuiltinRouter) -> Self {
        let others = request.others.iter().filter(|bot| speaker.is_none() || bot.user != speaker);
        let candidates = request.candidates.iter().enumerate();
        let names = Names::new(
            candidates
                .flat_map(|(index, candidate)| candidate.bot.names.iter().map(move |n| (Owner::Candidate(index), n)))
                .chain(others.flat_map(|bot| &bot.names).map(|name| (Owner::OtherBot, name)))
                .chain(request.summons.iter().map(|phrase| (Owner::Summons, phrase))),
        );
        let mut found = names.find(text);
        let heard = if text.is_transcript { hearing::find(request, text, &mut found, settings) } else { Vec::new() };
        let spoken_to =
            if request.names_anywhere { vec![true; found.len()] } else { vocative::spoken_to(text, &found, settings) };

        let by_sound = by_sound(heard, spoken_to.contains(&true), text);

        let mut uses = vec![None; names.entries.len()];
        for (name, spoken_to) in found.iter().zip(spoken_to) {
            uses[name.entry] = uses[name.entry].max(Some(spoken_to));
            text.tokens[name.tokens.clone()].iter_mut().for_each(|token| token.addresses = spoken_to);
        }

        let mut addresses =
            Self { request, named: vec![Named::No; request.candidates.len()], summons: None, any_name: None, by_sound };
        for (first, spoken_to) in uses.into_iter().enumerate().filter_map(|(first, used)| Some((first, used?))) {
            names.namesakes(first).for_each(|entry| addresses.note(entry.owner, entry.name, spoken_to));
        }
        addresses
    }

    fn note(&mut self, owner: Owner, name: &'a str, spoken_to: bool) {
        match owner {
            Owner::Summons if spoken_to => self.summons = Some(name),
            Owner::Candidate(index) if !matches!(self.named[index], Named::As(_)) => {
                self.named[index] = if spoken_to { Named::As(name) } else { Named::InPassing };
            }
            _ => {}
        }
        if spoken_to && owner != Owner::Summons {
            self.any_name = self.any_name.or(Some(name));
        }
    }

    /// How the message addresses this candidate, if it does.
    pub fn of(&self, index: usize, bot: &Bot, text: &Text) -> Option<(Reason, String)> {
        let among = |id: Option<u64>, ids: &[u64]| id.is_some_and(|id| ids.binary_search(&id).is_ok());
        // `message.mentions` is no guide: it also lists reply pings and mentions inside quotes.
        if among(bot.user, &text.users) {
            Some((Reason::Mention, "mentioned in the text".into()))
        } else if among(bot.role, &text.roles) {
            Some((Reason::RoleMention, "its own role is mentioned".into()))
        } else if self.request.message.author.kind == PersonKind::Human && self.replies_to(bot) {
            Some((Reason::Reply, "a reply to its message".into()))
        } else if let Named::As(name) = self.named[index] {
            let how = if self.request.names_anywhere { "named as \"" } else { "spoken to as \"" };
            Some((Reason::Name, [how, name, "\""].concat()))
        } else if let Some(detail) = self.heard(|owner| owner == Owner::Candidate(index)) {
            Some((Reason::Name, detail))
        } else {
            let exact = self.summons.map(|phrase| ["summoned by \"", phrase, "\""].concat());
            exact.or_else(|| self.heard(|owner| owner == Owner::Summons)).map(|detail| (Reason::Summons, detail))
        }
    }

    /// Whom the message is for, given a candidate that it does not address.
    pub fn elsewhere(&self, text: &Text) -> Option<String> {
        let message = &self.request.message;
        // The list is sorted, so anyone but the author is at one of its ends.
        if [text.users.first(), text.users.last()].into_iter().flatten().any(|user| *user != message.author.id) {
            Some("mentions someone else".into())
        } else if let Some(name) = self.any_name {
            Some(["speaks to \"", name, "\""].concat())
        } else if let Some(detail) = self.heard(|owner| owner != Owner::Summons) {
            Some(detail)
        } else if !text.roles.is_empty() {
            Some("mentions a role that is not its own".into())
        } else {
            let to_another = message.replied_to.as_ref().is_some_and(|person| person.id != message.author.id);
            to_another.then(|| "a reply to someone else".into())
        }
    }

    /// What might have been taken for an address, and why it is none.
    pub fn near_miss(&self, index: usize, bot: &Bot) -> Option<&'static str> {
        if self.replies_to(bot) {
            Some("a bot's reply is no address")
        } else if self.named[index] == Named::InPassing {
            Some("its name is used, but not to speak to it")
        } else if self.request.message.mentions.iter().any(|person| Some(person.id) == bot.user) {
            Some("mentioned only outside the visible text")
        } else {
            None
        }
    }

    fn heard(&self, is_wanted: impl Fn(Owner) -> bool) -> Option<String> {
        let (_, name, words) = self.by_sound.iter().find(|(owner, ..)| is_wanted(*owner))?;
        Some(["heard \"", words, "\" for \"", name, "\""].concat())
    }

    fn replies_to(&self, bot: &Bot) -> bool {
        self.request.message.replied_to.as_ref().is_some_and(|person| Some(person.id) == bot.user)
    }
}

/// `heard` has the best match first. Words with a meaning of their own count only if nobody else is spoken to.
fn by_sound(heard: Vec<Heard>, has_address: bool, text: &mut Text) -> Vec<(Owner, String, String)> {
    let mut has_address = has_address || heard.iter().any(|name| !name.is_everyday);
    let mut kept = Vec::new();
    for Heard { tokens, owners, is_everyday, .. } in heard {
        if !is_everyday || !std::mem::replace(&mut has_address, true) {
            text.tokens[tokens.clone()].iter_mut().for_each(|token| token.addresses = true);
            let words = text.excerpt(&text.tokens[tokens]);
            kept.extend(owners.into_iter().map(|(owner, name)| (owner, name, words.to_owned())));
        }
    }
    kept
}
