//! The button that follows a failed turn. A tap only marks its offer; the actor stores that, and then summons.

mod offer;
mod records;

use std::{collections::BTreeMap, convert::Infallible, sync::Arc, time::Duration};

use futures::{StreamExt, future::join_all};
use greenroom_domain::{
    BotKey, MessageId, Reason, Turn, TurnKey, UnixMs,
    ports::{Button, ButtonStyle, SendError, Tap, TapResponse},
};
use greenroom_turn::{Backstage, Notice, venue};
use parking_lot::Mutex;
use tokio::{sync::Notify, time::sleep};

use self::offer::{Offer, State};
use crate::{holds, sending::in_time, text::label, turns};

const BUTTON: &str = "watch:retry:";
const OFFERED_FOR: UnixMs = 60 * 60 * 1000;
/// So long after it expires, an offer that Discord would not let be closed is dropped.
const CLOSE_WITHIN: UnixMs = 24 * OFFERED_FOR;
/// A tap that could not be acted on by now would surprise whoever made it.
const SUMMON_WITHIN: UnixMs = 15 * 60 * 1000;
const MOST_OFFERS: usize = 256;
const LOOK_EVERY: Duration = Duration::from_secs(5);

pub struct Retries {
    backstage: Arc<dyn Backstage>,
    offers: Mutex<BTreeMap<String, Offer>>,
    /// Held from reading an offer until it is shelved, so that what is forgotten is not written back.
    shelving: tokio::sync::Mutex<()>,
    stirred: Notify,
}

impl Retries {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        Self { backstage, offers: Mutex::default(), shelving: Default::default(), stirred: Notify::new() }
    }

    pub fn offer(&self, turn: &Turn, reason: Reason) {
        let (fleet, TurnKey { cause, bot, .. }) = (self.backstage.fleet(), &turn.key);
        let is_repeatable = !turn.trigger.aloud && turn.trigger.errand.is_none();
        let is_wanted = is_repeatable && turns::settings(&fleet, turn).is_some_and(|settings| settings.retry);
        let mut offers = self.offers.lock();
        if let Some(spec) = fleet.bot(bot).filter(|_| is_wanted && offers.len() < MOST_OFFERS) {
            let name = label(&spec.name, &self.backstage.redactor());
            let text = format!("⚠️ **{name}** could not answer: {}.", reason.explanation());
            let (turn, expires) = (Turn { sent: Vec::new(), ..turn.clone() }, self.backstage.now() + OFFERED_FOR);
            let offer = Offer { turn, text, expires, state: State::Unposted };
            offers.entry(format!("{cause}/{bot}")).or_insert(offer);
            self.stirred.notify_one();
        }
    }

    pub fn tapped(&self, bot: &BotKey, tap: &Tap) -> Option<TapResponse> {
        let whisper = |text| Some(TapResponse::Whisper(self.backstage.redactor().reply(text)));
        let (cause, mut offers) = (tap.button.strip_prefix(BUTTON)?, self.offers.lock());
        let offer = offers.get_mut(&format!("{cause}/{bot}"))?;
        let asker = offer.turn.on_behalf_of.as_mut().filter(|asker| asker.id() == tap.by.id());
        if asker.is_none() && !self.backstage.fleet().is_operator(&tap.by) {
            return whisper("Only the person who asked, or an operator, can retry this.");
        }
        match offer.state {
            _ if self.backstage.now() >= offer.expires => return whisper("This retry has expired. Ask again."),
            State::Taken { .. } | State::Closing { .. } => return whisper("This has been retried already."),
            State::Unposted | State::Open(_) => {}
        }
        asker.into_iter().for_each(|asker| asker.roles.clone_from(&tap.by.roles));
        offer.state = State::Taken { message: tap.message, summons: self.backstage.mint(), by: tap.by.id() };
        self.stirred.notify_one();
        Some(TapResponse::Acknowledge)
    }

    pub async fn keep(&self) -> Infallible {
        let mut changes = self.backstage.changes().fuse();
        loop {
            let (now, mut due) = (self.backstage.now(), Vec::new());
            // One that has just been made or tapped is shelved even if its bot has left, for the next holder.
            self.offers.lock().retain(|key, offer| {
                let is_due = !matches!(offer.state, State::Open(_)) || now >= offer.expires;
                due.extend(is_due.then(|| (key.clone(), offer.clone())));
                is_due || holds(&*self.backstage, &offer.turn.key.bot)
            });
            let advanced = join_all(due.into_iter().map(|(key, offer)| self.see_to(key, offer))).await;
            let has_offers = !self.offers.lock().is_empty();
            if !advanced.contains(&Some(())) {
                tokio::select! {
                    () = self.stirred.notified() => {}
                    Some(()) = changes.next() => {}
                    () = sleep(LOOK_EVERY), if has_offers => {}
                }
            }
        }
    }

    /// Takes an offer to its next state. Absent if that must be tried again.
    async fn see_to(&self, key: String, mut offer: Offer) -> Option<()> {
        let next = self.advance(&key, &mut offer).await;
        if !holds(&*self.backstage, &offer.turn.key.bot) {
            // The next holder goes on from what is shelved, and no step does harm by being repeated.
            return self.offers.lock().remove(&key).map(drop);
        }
        self.settle(&key, &offer, next?);
        self.shelve(&key).await.ok()
    }

    /// Does what the state calls for, and gives the next, if it has one.
    async fn advance(&self, key: &str, offer: &mut Offer) -> Option<Option<State>> {
        let (now, bot) = (self.backstage.now(), offer.turn.key.bot.clone());
        Some(match offer.state.clone() {
            State::Unposted if now >= offer.expires => None,
            State::Unposted => {
                self.shelve(key).await.ok()?;
                match in_time(self.post(key, offer)).await {
                    Err(SendError::Unavailable(_)) => return None,
                    posted => posted.ok().map(State::Open),
                }
            }
            State::Open(message) => Some(State::Closing { message, ending: "The retry has expired.".into() }),
            State::Taken { message, summons, by } => {
                self.shelve(key).await.ok()?;
                let ending = match now - summons.created_at() < SUMMON_WITHIN {
                    true => match self.backstage.summon(offer.summons(summons)).await.ok()? {
                        Some(verdict) if !verdict.answer => format!("It was not retried: {}.", verdict.explanation()),
                        _ => format!("🔁 Retried by <@{by}>."),
                    },
                    false => "The retry has expired.".into(),
                };
                Some(State::Closing { message, ending })
            }
            State::Closing { message, ending } => {
                let notice = Notice::new(offer.turn.reply_place.channel, format!("{} {ending}", offer.text));
                let edited = in_time(self.backstage.edit(&bot, message, notice)).await;
                if matches!(edited, Err(SendError::Unavailable(_))) && now < offer.expires + CLOSE_WITHIN {
                    return None;
                }
                None
            }
        })
    }

    /// A tap that came meanwhile stands.
    fn settle(&self, key: &str, was: &Offer, next: Option<State>) {
        let mut offers = self.offers.lock();
        match (offers.get_mut(key), next) {
            (Some(offer), Some(next)) => {
                offer.turn.reply_place = was.turn.reply_place;
                if std::mem::discriminant(&offer.state) == std::mem::discriminant(&was.state) {
                    offer.state = next;
                }
            }
            _ => _ = offers.remove(key),
        }
    }

    async fn post(&self, key: &str, Offer { turn, text, .. }: &mut Offer) -> Result<MessageId, SendError> {
        let TurnKey { channel: asked_in, cause, bot } = turn.key.clone();
        let link = self.backstage.link(&bot).ok_or_else(|| SendError::Unavailable("the bot is parked".into()))?;
        let channel = venue(turn, &*link).await;
        if channel == asked_in {
            turn.reply_place = turn.trigger.place;
        }
        let (id, label) = (format!("{BUTTON}{cause}"), self.backstage.redactor().reply("Retry"));
        let notice = Notice {
            buttons: vec![Button { id, label, style: ButtonStyle::Primary }],
            reply_to: (turn.trigger.is_a_message() && channel == asked_in).then_some(cause),
            ..Notice::new(channel, text.as_str())
        };
        self.backstage.post(&bot, &format!("watch/retry/{key}"), notice).await
    }
}
