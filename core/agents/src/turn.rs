//! A turn that an agent answers: its place in line, and what is posted at its end.

use greenroom_domain::{Outcome, RawOutput, Reason, TextReply, UserId};
use greenroom_turn::{Brief, Notice, Work, present};
use tokio::time::Instant;

use crate::{
    Agents, Halt,
    command::{self, Verb},
    compose::entering_line,
    failure, files,
    job::{Job, Report},
    permission::requester,
    records::{Draft, Sent, drafts_prefix, put, sent_key},
    setup::{Setup, composes},
};

const NO_REGENERATING: &str = "An agent's work is not done twice unasked. Say what you want done again.";
const NOTHING_KEPT: &str = "There is nothing to send: no message of yours is waiting here.";
const NO_WORDS: &str = "The work has ended, with no closing message.";
const LOST_SESSION: &str = "The earlier session could not be resumed, so this one began afresh.";
const CUT_SHORT: &str = "a restart cut its work short. Part of it may be done, so it was not begun again";

impl Agents {
    pub(crate) async fn take_turn(&self, work: Work<'_>) -> Result<TextReply, Halt> {
        let (Brief { fleet, bot, turn, .. }, trigger) = (work.brief, &work.brief.turn.trigger);
        if turn.reworks_a_reply() {
            self.tell(work.brief, "regenerate", NO_REGENERATING, None).await;
            return Err(Outcome::Silent(Reason::Command).into());
        }
        let is_typed = trigger.is_a_message() && trigger.row.author.is_human();
        let command = command::read(trigger.row.text.as_str(), &fleet.bots).filter(|_| is_typed);
        match command.map(|command| command.verb) {
            Some(Verb::New) => self.start_afresh(work).await,
            None if is_typed && composes(fleet, &bot.spec, &trigger.place) => self.keep(work).await,
            verb => self.queue(work, verb == Some(Verb::Enter)).await,
        }
    }

    async fn queue(&self, work: Work<'_>, is_entering: bool) -> Result<TextReply, Halt> {
        let (brief, began) = (work.brief, Instant::now());
        // Joined before the channel's next turn may start, which keeps the order of arrival. Isolated turns wait here
        // too, since they share the workspace.
        let ticket = self.lines.join(format!("{}/{}", brief.bot.spec.key, brief.turn.setting().channel));
        let drafting = is_entering.then(|| self.lines.join(drafts_prefix(brief)));
        let _entering = is_entering.then(|| self.lines.join(entering_line(brief)));
        work.observer.waiting();

        if brief.turn.attempts > 1
            && let Some(Sent { reply, .. }) = self.shelf.get(sent_key(brief)).await?
        {
            self.unsettled.lock().insert(brief.turn.key.clone());
            if let Some(reply) = reply {
                return Ok(reply);
            }
            let text = format!("{} did not finish: {CUT_SHORT}.", brief.bot.spec.name);
            self.tell(brief, "unfinished", &text, whom_to_ping(brief)).await;
            return Err(failure(CUT_SHORT).into());
        }
        if let Some(drafting) = drafting {
            drafting.reach_front().await;
        }
        ticket.reach_front().await;

        let choice = brief.bot.spec.models.first().ok_or_else(|| failure("it has no model"))?;
        let mut result = self.work(work, is_entering).await;
        let ping = whom_to_ping(brief).filter(|_| began.elapsed() >= choice.settings.stall_after);
        match &mut result {
            Ok(reply) => {
                *reply = brief.redactor.reply(&addressed(ping, reply.as_str()));
                let sent = Sent { turn: brief.turn.key.clone(), reply: Some(reply.clone()) };
                self.unsettled.lock().insert(brief.turn.key.clone());
                self.shelf.change(vec![put(sent_key(brief), &sent)?]).await?;
            }
            Err(Halt::Ended(Outcome::Failed { reason, detail })) => {
                *detail = format!("agent {}: {detail}", choice.model);
                if ping.is_some() {
                    let text = format!("{} did not finish: {}.", brief.bot.spec.name, reason.explanation());
                    self.tell(brief, "unfinished", &text, ping).await;
                }
            }
            Err(_) => {}
        }
        result
    }

    async fn work(&self, work: Work<'_>, is_entering: bool) -> Result<TextReply, Halt> {
        let (brief, trigger) = (work.brief, &work.brief.turn.trigger);
        let mut messages = if is_entering { self.shelf.drafts(brief).await? } else { Vec::new() };
        if is_entering && messages.is_empty() && trigger.attachments.is_empty() {
            return Ok(brief.redactor.reply(NOTHING_KEPT));
        }
        let setup = Setup::of(&brief.fleet, &brief.bot.spec, brief.turn.setting());
        let (mut setup, choice) = setup.zip(brief.bot.spec.models.first()).ok_or_else(|| failure("it is no agent"))?;
        // Like revoked access, a stricter mode must reach a turn that has waited since before the reload.
        let newest = self.backstage.fleet();
        if let Some(now) = newest.bot_or_member(&setup.bot).and_then(|bot| Setup::of(&newest, bot, setup.place))
            && now.model == setup.model
        {
            setup.mode = now.mode;
        }
        let folder = self.workspaces.prepare(&setup).await.map_err(failure)?;
        let own = Draft::of(brief, files::save(brief, &folder).await);
        match messages.last_mut() {
            Some(last) => last.files.extend(own.files),
            None => messages.push(own),
        }
        let job = Job { agents: self, work, setup, settings: &choice.settings, folder, messages };
        let report = job.run().await?;
        Ok(self.conclude(&job, report).await?)
    }

    async fn conclude(&self, job: &Job<'_>, Report { ending, has_lost_session }: Report) -> Result<TextReply, Outcome> {
        let brief = job.work.brief;
        job.work.observer.noted(format!("agent {} made {} tool calls", job.setup.model, ending.call_count));
        let mut remarks: Vec<String> = has_lost_session.then(|| LOST_SESSION.into()).into_iter().collect();
        let stopped = match &*ending.stop_reason {
            "max_tokens" | "max_turn_requests" => Some("The agent stopped at a limit of its own. Ask it to go on."),
            "refusal" => Some("The agent refused to go on."),
            "cancelled" => Some("The agent broke off its work."),
            _ => None,
        };
        remarks.extend(stopped.map(Into::into));
        let has_worked = ending.call_count > 0 || !ending.files.is_empty() || stopped.is_some();
        let mut text = match present(job.work, &RawOutput::new(ending.words)).await {
            Err(Outcome::Failed { reason: Reason::EmptyReply, .. }) if has_worked => NO_WORDS.into(),
            Err(Outcome::Failed { reason: Reason::EmptyReply, .. }) => {
                return Err(failure("it ended its turn with no words and no work"));
            }
            reply => reply?.as_str().to_owned(),
        };
        if !ending.files.is_empty() && !brief.turn.trigger.is_private() {
            let (files, refusals) = files::collect(&job.folder, ending.files, &brief.redactor).await;
            remarks.extend(refusals);
            if !files.is_empty() {
                let notice = Notice { files, ..notice(brief, "📎".into()).await };
                let posted = self.backstage.post(&brief.turn.key.bot, &format!("{}files", brief.id()), notice).await;
                remarks.extend(posted.err().map(|error| format!("The files could not be attached: {error}")));
            }
        }
        text.extend(remarks.iter().map(|remark| format!("\n-# {remark}")));
        Ok(brief.redactor.reply(&text))
    }

    /// As a notice, which can wake no bot.
    async fn tell(&self, brief: &Brief, key: &str, text: &str, ping: Option<UserId>) {
        if brief.turn.trigger.is_private() {
            return;
        }
        let notice = Notice { pings: ping.into_iter().collect(), ..notice(brief, addressed(ping, text)).await };
        if let Err(error) = self.backstage.post(&brief.turn.key.bot, &format!("{}{key}", brief.id()), notice).await {
            tracing::warn!(bot = %brief.turn.key.bot, %error, "an agent's notice could not be posted");
        }
    }
}

async fn notice(brief: &Brief, text: String) -> Notice {
    let (channel, turn) = (brief.venue().await, &brief.turn);
    let reply_to = (turn.trigger.is_a_message() && channel == turn.key.channel).then_some(turn.key.cause);
    Notice { reply_to, ..Notice::new(channel, text) }
}

/// Nobody waits for a schedule, and speech needs no ping.
fn whom_to_ping(brief: &Brief) -> Option<UserId> {
    let trigger = &brief.turn.trigger;
    requester(brief).filter(|_| !trigger.is_private() && !trigger.is_scheduled() && !trigger.aloud)
}

/// A heading, a list or a fence must keep the start of its line.
fn addressed(ping: Option<UserId>, text: &str) -> String {
    match ping {
        Some(user) if text.starts_with(char::is_alphabetic) => format!("<@{user}> {text}"),
        Some(user) => format!("<@{user}>\n{text}"),
        None => text.into(),
    }
}
