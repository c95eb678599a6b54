//! From a message to each bot's verdict: the host gate, then the routers. A running fleet and a replay share it.

mod errand;
mod route;

use std::sync::Arc;

use greenroom_conversation::{Access, Addressee, serves, stop_targets};
use greenroom_domain::{
    Author, Errand, LastAnswer, Message, Reason, UserId, Verdict,
    ports::{Call, Member, RouterChain},
    spec::Fleet,
};

/// A message, and all that its verdicts rest on.
pub struct Hearing<'a> {
    pub fleet: &'a Fleet,
    pub message: &'a Arc<Message>,
    /// For a handoff, the person who began the exchange.
    pub on_behalf_of: Option<&'a Author>,
    pub last_answer: Option<&'a LastAnswer>,
    /// Every bot that may be in the message's server.
    pub listeners: &'a [Listener<'a>],
}

pub struct Listener<'a> {
    pub member: Member,
    /// Bots with equal chains share one.
    pub router: &'a Arc<dyn RouterChain>,
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Hears,
    /// It is out, paused or cannot see the channel.
    Prevented(Reason),
    /// It needs no verdict: it has one already, or this is another bot's DM.
    Unconcerned,
}

pub struct Ruling {
    /// One for each listener, in their order. Absent for the unconcerned.
    pub verdicts: Vec<Option<Verdict>>,
    /// The listeners whose gate let the message through.
    pub admitting: Vec<usize>,
    /// The message is a command, which the bots that answer carry out.
    pub errand: Option<Errand>,
}

impl Hearing<'_> {
    pub async fn rule(&self, call: &Call) -> Ruling {
        let Message { author, .. } = &**self.message;
        let (is_stop, from_fleet) = (self.is_stop(), !author.is_human() && self.is_fleet_account(author.id()));
        let (mut verdicts, mut candidates) = (vec![None; self.listeners.len()], Vec::new());
        for (index, listener) in
            self.listeners.iter().enumerate().filter(|(_, it)| it.standing != Standing::Unconcerned)
        {
            match self.gate(listener, is_stop, from_fleet) {
                Ok(()) => candidates.push(index),
                Err(reason) => verdicts[index] = Some(Verdict::silent(reason)),
            }
        }
        let routed = route::route(self, call, &candidates).await;
        let errand = errand::errand(self, &routed);
        for (index, verdict) in routed {
            verdicts[index] = Some(match &errand {
                Some((_, bots)) => Verdict { answer: bots.contains(&index), ..Verdict::silent(Reason::SceneCommand) },
                None => verdict,
            });
        }
        Ruling { verdicts, admitting: candidates, errand: errand.map(|(errand, _)| errand) }
    }

    fn gate(
        &self,
        Listener { member, standing, .. }: &Listener,
        is_stop: bool,
        from_fleet: bool,
    ) -> Result<(), Reason> {
        let Message { place, author, system, medium, .. } = &**self.message;
        let access = Access { place, author, from_fleet, on_behalf_of: self.on_behalf_of };
        match standing {
            _ if member.user == Some(author.id()) => Err(Reason::OwnMessage),
            _ if *system => Err(Reason::SystemMessage),
            _ if !serves(&member.spec, place) => Err(Reason::OtherChannel),
            Standing::Prevented(reason) => Err(*reason),
            _ if is_stop => Err(Reason::StopCommand),
            _ if medium.cue().is_some() => access.aloud().check(self.fleet, &member.spec),
            _ => access.check(self.fleet, &member.spec),
        }
    }

    fn is_stop(&self) -> bool {
        let Message { author, text, .. } = &**self.message;
        author.is_human() && stop_targets(text, &self.fleet.summons, self.addressees()).is_some()
    }

    fn addressees(&self) -> impl Iterator<Item = Addressee<'_>> {
        self.listeners.iter().map(|Listener { member: Member { spec, user, role }, .. }| Addressee {
            key: &spec.key,
            names: &spec.names,
            user: *user,
            role: *role,
        })
    }

    fn is_fleet_account(&self, user: UserId) -> bool {
        self.listeners.iter().any(|listener| listener.member.user == Some(user))
    }
}
