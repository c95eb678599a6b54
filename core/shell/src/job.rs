//! Carries out one order: shown, stored and audited first, and only then run.

use std::time::Duration;

use greenroom_domain::{Message, ports::Upload, spec::ShellSpec};
use greenroom_turn::{AuditEntry, AuditEvent, Notice};
use parking_lot::Mutex;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use crate::{
    Order, Shell,
    ask::{Ask, objection},
    display::Display,
    frame::{frame, tail},
    process::{self, Ending},
    state::{Begun, Pane},
    terminal::Tail,
};

/// Discord allows five edits in five seconds, which a bot's replies in the channel share.
const EDIT_EVERY: Duration = Duration::from_secs(2);
/// Within what Discord takes.
const LARGEST_FILE: usize = 8 << 20;
const RUNNING: &str = "-# Running…";

impl Shell {
    pub(crate) async fn obey(&self, order: Order) {
        let Message { id, place, .. } = order.message;
        if let Err(cause) = self.attend(&order).await {
            let entry = Begun::of(&order.message, order.ask.as_ref().ok()).audited(id, AuditEvent::Blocked, &cause);
            let _ = self.audit.record(entry).await;
            if let Some(mut display) = Display::new(&*self.backstage, place.channel, id) {
                display.tell(&*self.backstage, format!("Not run: {cause}.")).await;
            }
        }
    }

    async fn attend(&self, order: &Order) -> Result<(), String> {
        let (ask, Message { id, place, .. }) = (order.ask.as_ref()?, &order.message);
        let (backstage, lane) = (&*self.backstage, self.lane(place.channel).lock_owned().await);
        // It may have waited behind another.
        let fleet = backstage.fleet();
        let cause = objection(&fleet, &order.message).or(order.cancelled.is_cancelled().then_some("it was cancelled"));
        let (None, Some(spec)) = (cause, &fleet.shell) else { return Err(cause.unwrap_or_default().into()) };
        let pane = self.state.lock().panes.get(&place.channel).cloned();
        let display = || Display::new(backstage, place.channel, *id).ok_or("no bot can post in this channel");
        match (ask, pane) {
            (Ask::Open, old) => {
                // A second `!` brings the pane down to where people are reading.
                let kept = old.clone().map(|old| (old.scrollback, old.typists, old.folder));
                let (scrollback, typists, folder) = kept.unwrap_or_default();
                let mut pane = Pane { display: display()?, scrollback, typists, folder, used_at: backstage.now() };
                pane.display.show(backstage, pane.at_rest(), None).await.map_err(|error| error.to_string())?;
                self.keep(&pane).await;
                if let Some(mut old) = old {
                    old.display.tell(backstage, "-# This pane has moved down.".into()).await;
                }
            }
            (Ask::Close, Some(pane)) => self.close(pane, "Closed.").await,
            (Ask::Close, None) => return Err("no pane is open here".into()),
            (_, Some(pane)) => self.run_in_pane(order, ask, spec, pane).await?,
            (_, None) => {
                drop(lane);
                let mut display = display()?;
                let (ending, _, output) = self.execute(order, ask, spec, &mut display, None).await?;
                display.tell(backstage, frame(output.kept().0, &format!("-# {}", ending.words()))).await;
                self.attach_overflow(order, &display, &output).await;
            }
        }
        Ok(())
    }

    async fn run_in_pane(&self, order: &Order, ask: &Ask, spec: &ShellSpec, mut pane: Pane) -> Result<(), String> {
        let mut display = pane.display.clone();
        pane.typists.insert(order.message.author.id());
        self.state.lock().panes.insert(display.channel, pane.clone());
        pane.append(&format!(
            "{}{}",
            pane.prompt(),
            order.message.text.strip_prefix('!').unwrap_or(&order.message.text)
        ));
        let (ending, folder, output) = self.execute(order, ask, spec, &mut display, Some(&pane)).await?;
        pane.append(output.kept().0);
        if !ending.is_success() {
            pane.append(&format!("[{}]", ending.words()));
        }
        (pane.folder, pane.used_at) = (folder.or(pane.folder), self.backstage.now());
        // Only `forget`, or a restore, changes these meanwhile.
        if self.state.lock().panes.get(&display.channel).is_none_or(|now| now.typists != pane.typists) {
            pane.wipe();
        }
        pane.display = display.clone();
        self.keep(&pane).await;
        display.tell(&*self.backstage, pane.at_rest()).await;
        if display != pane.display {
            self.keep(&Pane { display: display.clone(), ..pane }).await;
        }
        self.attach_overflow(order, &display, &output).await;
        Ok(())
    }

    /// The error says why nothing could be shown, or run. It gives the folder in which a pane's command ended.
    async fn execute(
        &self,
        Order { message, cancelled, .. }: &Order,
        ask: &Ask,
        spec: &ShellSpec,
        display: &mut Display,
        pane: Option<&Pane>,
    ) -> Result<(Ending, Option<String>, Tail), String> {
        let wrap =
            |command: &str| pane.map_or(command.into(), |pane| process::in_pane(command, pane.folder.as_deref()));
        let launch = ask.launch(spec, wrap).ok_or("a reload has taken it away")?;
        let (backstage, output) = (&*self.backstage, Mutex::new(Tail::new(spec.output_bytes.min(LARGEST_FILE))));
        let picture = || frame(&[pane.map_or("", |pane| &pane.scrollback), output.lock().kept().0].concat(), RUNNING);
        let mut shown = picture();
        display.show(backstage, shown.clone(), Some(message.id)).await.map_err(|error| error.to_string())?;

        let begun = Begun::of(message, Some(ask));
        self.state.lock().begun.entry(message.id).or_insert_with(|| begun.clone()).running_in = Some(display.clone());
        let (began, ended) = (Instant::now(), CancellationToken::new());
        let running = async {
            let _ended = ended.clone().drop_guard();
            let prepared = async {
                self.save().await.map_err(|error| format!("it cannot be stored: {error}"))?;
                self.audit.record(begun.audited(message.id, AuditEvent::Allowed, "an operator's own message")).await
            };
            match prepared.await {
                Err(cause) => (Ending::Broken(format!("not run: {cause}")), None),
                Ok(()) if cancelled.is_cancelled() => (Ending::Cancelled, None),
                Ok(()) => process::run(&launch, spec.timeout, cancelled, backstage.redactor(), &output).await,
            }
        };
        // An edit is never abandoned halfway, or it could land after the last one.
        let painting = async {
            while timeout(EDIT_EVERY, ended.cancelled()).await.is_err() {
                let next = picture();
                if next != shown && display.show(backstage, next.clone(), Some(message.id)).await.is_ok() {
                    shown = next;
                }
            }
        };
        let ((ending, folder), ()) = tokio::join!(running, painting);
        let event = if ending.is_success() { AuditEvent::Executed } else { AuditEvent::Failed };
        let entry = AuditEntry { took: Some(began.elapsed()), ..begun.audited(message.id, event, &ending.words()) };
        let _ = self.audit.record(entry).await;
        if let Some(begun) = self.state.lock().begun.get_mut(&message.id) {
            begun.running_in = None;
        }
        // Before the end is shown, so that a crash cannot replace it with a doubt.
        self.try_to_save().await;
        Ok((ending, folder.filter(|_| matches!(ask, Ask::Command(_))), output.into_inner()))
    }

    async fn keep(&self, pane: &Pane) {
        self.state.lock().panes.insert(pane.display.channel, pane.clone());
        self.try_to_save().await;
    }

    /// Output that outgrew its message follows as a file.
    async fn attach_overflow(&self, order: &Order, display: &Display, output: &Tail) {
        let ((text, dropped), id) = (output.kept(), order.message.id);
        if tail(text).len() == text.len() && dropped == 0 {
            return;
        }
        let caption = match dropped {
            0 => "-# The whole output.".into(),
            _ => format!("-# The end of the output. {dropped} bytes before it are over `shell.output_size`."),
        };
        // Two pipes were masked apart, and may have made a secret between them.
        let bytes = self.backstage.redactor().mask(text).into_bytes().into();
        let files = vec![Upload { name: "output.txt".into(), bytes }];
        let notice = Notice { files, reply_to: Some(id), ..Notice::new(display.channel, caption) };
        if let Err(error) = self.backstage.post(&display.bot, &format!("shell/{id}/file"), notice).await {
            tracing::warn!(%error, %id, "the shell's output could not be attached");
        }
    }
}
