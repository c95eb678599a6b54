//! Asks Discord about many bots at once. It asks for next to nothing that will be refused, since Discord bans an
//! address for too many refusals, and a fleet may be running from this one.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use futures::{StreamExt, stream};
use greenroom_domain::{
    ChannelId, ServerId, UserId,
    ports::{Login, SendError, Surveyor, Surveyors, Whereabouts},
    spec::{BotSpec, Fleet},
};
use tokio::time::timeout;

use super::{Look, Places, account, channels_of};
use crate::{Check, Finding};

const AT_ONCE: usize = 32;
/// Of one bot, before those that are known to hold its channels.
const FIRST_SERVERS: usize = 10;
/// For a channel that no server lists, or for an operator.
const MOST_ASKED: usize = 8;
/// If this many bots get no answer before any gets one, the rest would not either.
const OUTAGES_TO_GIVE_UP: usize = 8;

pub struct Looking<'a> {
    fleet: &'a Fleet,
    deadline: Duration,
    bots: Vec<(Look<'a>, Box<dyn Surveyor>)>,
    /// Of the bots that have dropped out.
    findings: RefCell<Vec<Finding>>,
    has_answered: Cell<bool>,
    outages: RefCell<Vec<SendError>>,
}

impl<'a> Looking<'a> {
    pub async fn at_bots(fleet: &'a Fleet, discord: &dyn Surveyors, deadline: Duration) -> Self {
        let (findings, has_answered, outages) = Default::default();
        let looking = Self { fleet, deadline, bots: Vec::new(), findings, has_answered, outages };
        let with_tokens = fleet.bots.iter().filter(|bot| !bot.token.expose().is_empty());
        let looks = stream::iter(with_tokens).map(|bot| looking.at_bot(bot, discord)).buffered(AT_ONCE);
        let bots = looks.collect::<Vec<_>>().await.into_iter().flatten().collect();
        Self { bots, ..looking }
    }

    async fn at_bot(&self, bot: &'a BotSpec, discord: &dyn Surveyors) -> Option<(Look<'a>, Box<dyn Surveyor>)> {
        let surveyor = discord.surveyor(Login {
            api_url: self.fleet.api_url.clone(),
            token_env: bot.token_env.clone(),
            token: bot.token.clone(),
            message_content: bot.message_content,
        });
        let outage = self.outages.borrow().get(OUTAGES_TO_GIVE_UP - 1).filter(|_| !self.has_answered.get()).cloned();
        let account = match outage {
            Some(outage) => Err(outage),
            None => self.ask(surveyor.account()).await,
        };
        match &account {
            Err(outage @ SendError::Unavailable(_)) => self.outages.borrow_mut().push(outage.clone()),
            _ => self.has_answered.set(true),
        }
        let account = self.or_fail(Check::Tokens, bot, account)?;
        let (logins, servers) = tokio::join!(self.ask(surveyor.logins()), self.ask(surveyor.servers()));
        let logins = self.or_fail(Check::Tokens, bot, logins)?;
        let servers: BTreeMap<_, _> = self.or_fail(Check::Membership, bot, servers)?.into_iter().collect();
        let first = servers.keys().copied().take(FIRST_SERVERS).collect();
        let mut look = Look { bot, account, logins, servers, surveyed: BTreeMap::new() };
        self.survey(&mut look, &*surveyor, first).await?;
        Some((look, surveyor))
    }

    async fn survey(&self, look: &mut Look<'_>, surveyor: &dyn Surveyor, servers: BTreeSet<ServerId>) -> Option<()> {
        for server in servers {
            let surveyed = self.ask(surveyor.server(server, look.account.user)).await;
            let Some(surveyed) = self.or_fail(Check::Permissions, look.bot, surveyed) else {
                // One server's trouble must not hide how the token and the intent stand.
                self.findings.borrow_mut().extend(account::judge(self.fleet, look));
                return None;
            };
            look.surveyed.insert(server, surveyed);
        }
        Some(())
    }

    /// Afterwards each bot has surveyed every server of its own that holds one of them.
    pub async fn locate_channels(&mut self) -> Places {
        let mut wanted: BTreeSet<_> =
            self.bots.iter().flat_map(|(look, _)| channels_of(self.fleet, look.bot)).collect();
        wanted.extend(self.fleet.ops_channel().map(|ops| ops.id));
        let mut places = Places::new();
        for (&server, surveyed) in self.bots.iter().flat_map(|(look, _)| &look.surveyed) {
            let listed = surveyed.channels.iter().filter(|channel| wanted.contains(&channel.id));
            places.extend(listed.map(|channel| (channel.id, Whereabouts::Server { server, parent: None })));
        }
        wanted.retain(|channel| !places.contains_key(channel));
        let located = stream::iter(wanted).map(|channel| self.locate(channel)).buffered(AT_ONCE);
        places.extend(located.collect::<Vec<_>>().await.into_iter().flatten());

        let holding = places.values().filter_map(|place| match place {
            Whereabouts::Server { server, .. } => Some(*server),
            _ => None,
        });
        let (holding, bots): (BTreeSet<_>, _) = (holding.collect(), std::mem::take(&mut self.bots));
        let complete = async |(mut look, surveyor): (Look<'a>, Box<dyn Surveyor>)| {
            let is_due = |server: &ServerId| look.servers.contains_key(server) && !look.surveyed.contains_key(server);
            let due = holding.iter().copied().filter(is_due).collect();
            self.survey(&mut look, &*surveyor, due).await.map(|()| (look, surveyor))
        };
        let completed = stream::iter(bots).map(complete).buffered(AT_ONCE).collect::<Vec<_>>().await;
        self.bots = completed.into_iter().flatten().collect();
        places
    }

    /// Absent if no bot could be asked.
    async fn locate(&self, channel: ChannelId) -> Option<(ChannelId, Whereabouts)> {
        let mut askers: Vec<_> = self.bots.iter().filter(|(look, _)| !look.servers.is_empty()).collect();
        askers.sort_by_cached_key(|(look, _)| !channels_of(self.fleet, look.bot).contains(&channel));
        let mut found = None;
        for (look, surveyor) in askers.into_iter().take(MOST_ASKED) {
            found = Some(self.or_fail(Check::Permissions, look.bot, self.ask(surveyor.locate(channel)).await)?);
            if found != Some(Whereabouts::Hidden) {
                break;
            }
        }
        found.map(|whereabouts| (channel, whereabouts))
    }

    /// Those who are in none of the bots' servers, if there are few enough of these to tell.
    pub async fn absent_operators(&self) -> Vec<UserId> {
        let askers = self.bots.iter().flat_map(|(look, surveyor)| look.servers.keys().map(move |id| (*id, surveyor)));
        let askers: BTreeMap<_, _> = askers.collect();
        if !(1..=MOST_ASKED).contains(&askers.len()) {
            return Vec::new();
        }
        let if_absent = async |operator: UserId| {
            for (server, surveyor) in &askers {
                if self.ask(surveyor.has_member(*server, operator)).await != Ok(false) {
                    return None;
                }
            }
            Some(operator)
        };
        let answers = stream::iter(self.fleet.operators.iter().copied()).map(if_absent).buffered(AT_ONCE);
        answers.collect::<Vec<_>>().await.into_iter().flatten().collect()
    }

    /// The bots of which all is known, and what was found of the others.
    pub fn finish(self) -> (Vec<Look<'a>>, Vec<Finding>) {
        (self.bots.into_iter().map(|(look, _)| look).collect(), self.findings.into_inner())
    }

    async fn ask<T>(&self, question: impl Future<Output = Result<T, SendError>>) -> Result<T, SendError> {
        let late = |_| Err(SendError::Unavailable(format!("Discord did not answer within {:?}", self.deadline)));
        timeout(self.deadline, question).await.unwrap_or_else(late)
    }

    fn or_fail<T>(&self, check: Check, bot: &BotSpec, answer: Result<T, SendError>) -> Option<T> {
        let fail = |error: SendError| {
            let failure = check.fails(format!("bots.{}", bot.key), error.to_string());
            self.findings.borrow_mut().push(match error {
                SendError::Unavailable(_) => {
                    failure.remedy(format!("check the network, and `discord.api_url`, which is {}", self.fleet.api_url))
                }
                _ => failure,
            });
        };
        answer.map_err(fail).ok()
    }
}
