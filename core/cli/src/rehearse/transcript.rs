//! Shows a rehearsal: what the bots post as it streams and, dimmed, why the others did not answer.

use std::{collections::VecDeque, fmt::Display};

use console::style;
use greenroom_domain::{AccountKind, Activity, Decision, MessageId, Outcome, Reason};
use greenroom_stage::Activity as OnStage;

use super::set::{Cast, Set};
use crate::terminal::{harmless, say, write};

const CARDS_KEPT: usize = 256;

pub struct Transcript {
    set: Set,
    /// Where the operator is. Posts elsewhere are labelled.
    pub channel: u64,
    /// The message on the line that is not yet ended, and what shows of it.
    streaming: Option<(u64, String)>,
    /// The messages that have had buttons, oldest first, each as it was last shown.
    pub cards: VecDeque<(u64, String)>,
    pub has_failures: bool,
    /// How many times the operator was heard to say something, and those that await a decision.
    pub utterances: usize,
    undecided: Vec<MessageId>,
}

impl Transcript {
    pub fn new(set: Set, channel: u64) -> Self {
        let (streaming, cards, has_failures, utterances, undecided) = Default::default();
        Self { set, channel, streaming, cards, has_failures, utterances, undecided }
    }

    pub fn line(&mut self, line: impl Display) {
        self.end_line();
        say(line);
    }

    pub fn aside(&mut self, text: &str) {
        self.line(style(format!("  {}", harmless(text))).dim());
    }

    pub fn end_line(&mut self) {
        if self.streaming.take().is_some() {
            write("\n");
        }
    }

    pub fn on_stage(&mut self, activity: OnStage) {
        let cast = self.set.cast();
        let (channel, message, author, text) = match activity {
            OnStage::Posted { channel, message, author, text } | OnStage::Edited { channel, message, author, text } => {
                (channel, message, author, harmless(&cast.with_names(&text)))
            }
            OnStage::Deleted { .. } => return self.aside("a message was taken back"),
            _ => return,
        };
        let Some(bot) = cast.bots.iter().find(|bot| bot.id == author).filter(|_| !text.is_empty()) else { return };
        let Some(text) = self.with_buttons(message, text) else { return };
        match self.streaming.as_ref().and_then(|(id, shown)| text.strip_prefix(shown).filter(|_| *id == message)) {
            Some(more) => write(more),
            None => {
                self.end_line();
                write(format_args!(
                    "{} {text}",
                    style(format!("{}{}:", bot.name, self.elsewhere(&cast, channel))).cyan().bold()
                ));
            }
        }
        self.streaming = Some((message, text));
    }

    /// Absent if it is a card that shows so already. Its files are shown too, since a tap may approve them.
    fn with_buttons(&mut self, id: u64, mut text: String) -> Option<String> {
        let message = self.set.stage.message(id)?;
        let known = self.cards.iter().position(|(card, _)| *card == id);
        if !message.buttons.is_empty() {
            for file in &message.attachments {
                text += &harmless(&format!("\n{}:\n{}", file.filename, String::from_utf8_lossy(&file.bytes)));
            }
            let labels: Vec<_> = message.labels().iter().map(|label| format!("[{}]", harmless(label))).collect();
            text += &format!("\n  {}", labels.join(" "));
        }
        match known {
            Some(position) if self.cards[position].1 == text => return None,
            Some(position) => self.cards[position].1.clone_from(&text),
            None if message.buttons.is_empty() => {}
            None => {
                self.cards.drain(..self.cards.len().saturating_sub(CARDS_KEPT));
                self.cards.push_back((id, text.clone()));
            }
        }
        Some(text)
    }

    pub fn in_fleet(&mut self, activity: Activity) {
        let cast = self.set.cast();
        match activity {
            Activity::Spoken { message, speaker, text } => {
                let bot = cast.bots.iter().find(|bot| bot.id == speaker.id.0);
                let label = style(format!("{}, aloud:", bot.map_or(&speaker.name, |bot| &bot.name))).bold();
                self.line(format_args!("{} {}", if bot.is_some() { label.cyan() } else { label }, harmless(&text)));
                if speaker.kind == AccountKind::Human {
                    self.utterances += 1;
                    self.undecided.push(message);
                }
            }
            Activity::Decided { message, decisions } => {
                let is_spoken = self.undecided.extract_if(.., |spoken| *spoken == message).count() > 0;
                let from_operator =
                    is_spoken || self.set.stage.message(message.0).is_some_and(|said| said.author == cast.operator);
                // That a bot's answer was not meant for the others goes without saying.
                let is_routine = |reason| {
                    matches!(reason, Reason::OwnMessage | Reason::NotAddressed | Reason::BotsNotAllowed)
                        || matches!(reason, Reason::OtherChannel | Reason::SystemMessage | Reason::DirectedElsewhere)
                        || matches!(reason, Reason::NoGroup | Reason::NotInRoom)
                };
                for Decision { bot, verdict } in decisions {
                    if verdict.answer && is_spoken {
                        self.aside(&format!("{} answers: {}", cast.name_of(&bot), verdict.explanation()));
                    } else if !verdict.answer && (from_operator || !is_routine(verdict.reason)) {
                        self.has_failures |= matches!(verdict.reason, Reason::PluginFailed | Reason::NotTranscribed);
                        self.aside(&format!("{} stays silent: {}", cast.name_of(&bot), verdict.explanation()));
                    }
                }
            }
            Activity::TurnEnded { turn, outcome, .. } => match outcome {
                Outcome::Answered => self.end_line(),
                Outcome::Silent(reason) => {
                    self.aside(&format!("{} falls silent: {}", cast.name_of(&turn.bot), reason.explanation()));
                }
                Outcome::Failed { detail, .. } => {
                    self.has_failures = true;
                    self.line(style(format!("  {} failed: {}", cast.name_of(&turn.bot), harmless(&detail))).red());
                }
            },
            Activity::Reloaded { generation, changes, needs_restart } => {
                let changes =
                    if changes.is_empty() { "nothing that runs has changed".into() } else { changes.join("; ") };
                self.line(style(format!("  reloaded, generation {generation}: {changes}")).green());
                needs_restart.iter().for_each(|key| self.aside(&format!("the change to `{key}` needs a restart")));
            }
            Activity::ReloadRejected { why } => {
                self.line(format_args!("{}\n{why}", style("  the change was rejected, and the fleet runs on:").red()));
            }
        }
    }

    fn elsewhere(&self, cast: &Cast, channel: u64) -> String {
        match cast.channels.iter().find(|(_, id)| *id == channel) {
            _ if channel == self.channel => String::new(),
            Some((name, _)) => format!(" in #{name}"),
            None if cast.bots.iter().any(|bot| self.set.stage.dm(bot.id, cast.operator) == Some(channel)) => {
                " in a DM".into()
            }
            None => " in a thread".into(),
        }
    }
}
