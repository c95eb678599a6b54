//! Makes an errand's summons exactly once: its id is stored first, and the store knows whether it has been used.

use std::time::Duration;

use greenroom_conversation::serves;
use greenroom_domain::{BotKey, MessageId, Occasion, Place, Reason, Verdict, ports::BotReport};
use greenroom_turn::Summons;

use super::{Job, Step};
use crate::task::Duty;

const SUMMON_WITHIN: Duration = Duration::from_secs(10 * 60);
/// An unused id this old is in no queue any more, and its turn could count as too late.
const STALE_AFTER: i64 = 5 * 60_000;
const MOST_SUMMONSES: usize = 16;

impl Job<'_> {
    /// The cause of the bot's turn, or else why it has none.
    pub(super) async fn summon(&self, bot: &BotKey, text: String, aloud: bool) -> Step<Result<MessageId, String>> {
        let (mut patience, mut stored) = (self.patience(SUMMON_WITHIN), self.errand.summons);
        let judged = |id, verdict: Verdict| if verdict.answer { Ok(id) } else { Err(verdict.explanation()) };
        let is_private = matches!(self.errand.duty, Duty::Wake);
        loop {
            if let Some(id) = stored
                && let Some(made) = self.account(bot, id).await?
            {
                return Ok(judged(id, made.verdict));
            }
            let trouble = match self.place(bot) {
                Err(why) => return Ok(Err(why)),
                Ok(None) => "it has not connected, or Discord hides its channels from it".into(),
                Ok(Some(place)) => {
                    let fresh = stored.filter(|id| self.backstage.now() - id.created_at() < STALE_AFTER);
                    let (unused, id, serial) =
                        (stored, fresh.unwrap_or_else(|| self.backstage.mint()), self.errand.serial);
                    let storing = self.amend(move |task, _, _| {
                        task.errands.iter_mut().filter(|it| it.serial == serial).for_each(|it| it.summons = Some(id));
                        task.chain.place = Some(place);
                        task.chain.exchange = task.chain.exchange.filter(|it| Some(*it) != unused).or(Some(id));
                        if is_private && !task.summonses.contains(&id) {
                            task.summonses.insert(0, id);
                            task.summonses.truncate(MOST_SUMMONSES);
                        }
                    });
                    let Some(task) = storing.await? else { return Ok(Err("it was called off".into())) };
                    stored = Some(id);
                    let name = format!("Ledger task {}", task.id);
                    let summons = Summons {
                        id,
                        bot: bot.clone(),
                        place,
                        speaker: None,
                        text: text.clone(),
                        attachments: Vec::new(),
                        occasion: Occasion { reason: Reason::Handoff, name, is_isolated: is_private, is_private },
                        on_behalf_of: task.chain.person,
                        exchange: task.chain.exchange.filter(|exchange| *exchange != id),
                        aloud,
                    };
                    match self.backstage.summon(summons).await {
                        Ok(Some(verdict)) => return Ok(judged(id, verdict)),
                        Ok(None) => "the store has lost its turn".into(),
                        Err(why) => why,
                    }
                }
            };
            if !patience.wait().await {
                return Ok(Err(trouble));
            }
        }
    }

    pub(super) async fn account(&self, bot: &BotKey, cause: MessageId) -> Step<Option<BotReport>> {
        let report = self.backstage.store().report(cause).await?;
        Ok(report.and_then(|report| report.bots.into_iter().find(|account| account.bot == *bot)))
    }

    /// Work that began outside Discord is done in `ops`, or else in the bot's first channel. Absent: not known yet.
    fn place(&self, bot: &BotKey) -> Result<Option<Place>, String> {
        if self.task.chain.place.is_some() {
            return Ok(self.task.chain.place);
        }
        let fleet = self.backstage.fleet();
        let (spec, link) = fleet.bot(bot).zip(self.backstage.link(bot)).ok_or("it is parked, or has left the file")?;
        if fleet.channels.is_empty() {
            return Err("the file declares no channel in which it could work; add one to `channels`".into());
        }
        let declared = fleet.ops_channel().into_iter().chain(&fleet.channels);
        Ok(declared.filter_map(|channel| link.place_of(channel.id)).find(|place| serves(spec, place)))
    }
}
