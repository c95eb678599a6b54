//! The operator's side of a rehearsal: typed or scripted lines in, the transcript out.

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use console::style;
use futures::{StreamExt, stream::BoxStream};
use greenroom_domain::{Activity, MessageId, ports::Control};
use greenroom_stage::{Activity as OnStage, Form};
use tokio::{
    sync::{broadcast, mpsc},
    time::{Instant, sleep},
};

use super::{
    set::{OPERATOR_NAME, Set},
    transcript::Transcript,
};
use crate::dashboard::Door;

pub(super) const HELP: &str = "/join CHANNEL, /dm BOT, /tap BUTTON, /form TEXT, /status, /dashboard, /quit. \"@name\" mentions a bot, and \"stop\" stops them all. Slash commands work too, as in /pause ada, and those that change a setting write to the real file.";
/// These are said in the channel, as in Discord.
const FOR_BOTS: [&str; 5] = ["/regenerate", "/regen", "/undo", "/new", "/enter"];
pub const RECHECK_EVERY: Duration = Duration::from_millis(20);
pub const HEARD_WITHIN: Duration = Duration::from_secs(30);

pub struct Chat {
    pub(super) set: Set,
    pub(super) control: Arc<dyn Control>,
    on_stage: broadcast::Receiver<OnStage>,
    in_fleet: BoxStream<'static, Activity>,
    pub transcript: Transcript,
    pub(super) form: Option<Form>,
    last_said: Option<MessageId>,
    door: Door,
}

impl Chat {
    pub fn new(set: Set, control: Arc<dyn Control>, door: Door) -> Self {
        let first_channel = set.cast().channels.first().map_or(0, |(_, id)| *id);
        let (on_stage, in_fleet) = (set.stage.subscribe(), control.activity());
        let transcript = Transcript::new(set.clone(), first_channel);
        Self { transcript, set, control, on_stage, in_fleet, form: None, last_said: None, door }
    }

    pub fn offer_dashboard(&mut self) {
        self.transcript.aside(&format!("The dashboard is at {}", self.door.link()));
    }

    /// A script waits for the fleet to come to rest, or to a card, after each line. A person at a terminal may interrupt.
    pub async fn converse(&mut self, mut lines: mpsc::Receiver<String>, is_scripted: bool) -> anyhow::Result<()> {
        self.await_cast().await?;
        if !is_scripted {
            self.transcript.aside(HELP);
        }
        while let Some(line) = self.showing(lines.recv()).await {
            let line = line.trim();
            match line {
                "" => continue,
                "/quit" | "/exit" => return Ok(()),
                _ if is_scripted => {
                    self.transcript.line(format_args!("{} {line}", style(format!("{OPERATOR_NAME}:")).bold()))
                }
                _ => {}
            }
            self.await_cast().await?;
            match self.take(line).await {
                Ok(Some(message)) if is_scripted => self.await_rest(message).await?,
                Ok(_) => {}
                Err(error) if is_scripted => return Err(error),
                Err(error) => self.transcript.aside(&error.to_string()),
            }
        }
        Ok(())
    }

    /// Returns the message, if the line was one. After a tap it is the last message, whose work may now go on.
    async fn take(&mut self, line: &str) -> anyhow::Result<Option<MessageId>> {
        let (cast, stage) = (self.set.cast(), &self.set.stage);
        let (command, argument) = line.split_once(' ').map_or((line, ""), |(command, rest)| (command, rest.trim()));
        match command {
            "/help" => self.transcript.aside(HELP),
            "/status" if argument.is_empty() => self.transcript.line(crate::status::render(&self.control.status())),
            "/dashboard" => self.offer_dashboard(),
            "/tap" => return self.tap(argument).await.map(|()| self.last_said),
            "/form" => return self.fill_form(argument).await.map(|()| self.last_said),
            "/join" => {
                let found = cast.channels.iter().find(|(name, _)| name == argument.trim_start_matches('#'));
                let names = || cast.channels.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ");
                let (name, id) = found.with_context(|| format!("there is no such channel; there are: {}", names()))?;
                self.transcript.channel = *id;
                self.transcript.aside(&format!("you are in #{name}"));
            }
            "/dm" => {
                let bot = cast.bot_named(argument.trim_start_matches('@')).context("there is no such bot")?;
                self.transcript.channel = self.set.dm_with(bot)?;
                self.transcript.aside(&format!("you are writing to {} directly", bot.name));
            }
            _ if command.strip_prefix('/').is_some_and(|word| word.chars().all(char::is_alphabetic))
                && !FOR_BOTS.contains(&command)
                && !cast.scripts.iter().any(|script| script == command) =>
            {
                return self.slash(line).await.map(|()| None);
            }
            _ => {
                let said = stage.say(self.transcript.channel, cast.operator, cast.with_mentions(line))?;
                self.last_said = Some(MessageId(said));
                return Ok(self.last_said);
            }
        }
        Ok(None)
    }

    /// A bot that a reload has just added would miss what is said before it connects.
    pub(super) async fn await_cast(&mut self) -> anyhow::Result<()> {
        let deadline = Instant::now() + HEARD_WITHIN;
        while !self.control.status().ready {
            anyhow::ensure!(Instant::now() < deadline, "the bots did not connect to the stage");
            self.showing(sleep(RECHECK_EVERY)).await;
        }
        Ok(())
    }

    /// Each turn has its own deadlines, and caps end every chain, so this wait is bounded too.
    async fn await_rest(&mut self, message: MessageId) -> anyhow::Result<()> {
        let deadline = Instant::now() + HEARD_WITHIN;
        while self.control.report(message).await?.is_none() {
            anyhow::ensure!(Instant::now() < deadline, "no bot heard that");
            self.showing(sleep(RECHECK_EVERY)).await;
        }
        loop {
            let was_idle = self.control.is_idle().await? || self.awaits_a_tap(message).await?;
            self.showing(sleep(RECHECK_EVERY)).await;
            if was_idle {
                return self.linger(message).await;
            }
        }
    }

    /// Keeps the transcript going until `until` completes. A post comes before the news that its turn has ended.
    pub(super) async fn showing<T>(&mut self, until: impl Future<Output = T>) -> T {
        let mut until = std::pin::pin!(until);
        loop {
            tokio::select! {
                biased;
                seen = self.on_stage.recv() => seen.into_iter().for_each(|activity| self.transcript.on_stage(activity)),
                Some(activity) = self.in_fleet.next() => self.transcript.in_fleet(activity),
                done = &mut until => return done,
            }
        }
    }
}
