//! One attempt's use of tools: its rounds, taken up again after a crash, and what the observer is told of them.

use std::{collections::BTreeSet, pin::pin, sync::Arc, time::Duration};

use async_trait::async_trait;
use greenroom_domain::{
    Author, Deed, FROM_ELSEWHERE, HistoryText, Outcome, Reason, UserId,
    ports::{StoreError, ToolCall, ToolDescription, ToolRound},
};
use greenroom_turn::{AuditEntry, Brief, FileEdit, Step, StepState, ToolStep, Toolkit, Work};
use sha2::{Digest, Sha256};
use tokio::time::timeout;

use crate::{
    Tools, arguments, audit,
    catalog::{self, Listed},
    cut,
    journal::{self, Ending, Entry, Journal, State},
};

/// A turn that waits longer for a server to start lets others pass.
const GIVE_WAY_AFTER: Duration = Duration::from_secs(1);
const DEED_PART: usize = 200;

pub struct Kit<'a> {
    pub tools: &'a Tools,
    pub work: Work<'a>,
    pub journal: Journal,
    /// The tools that anyone in this turn had begun when it crashed.
    pub doubted: BTreeSet<String>,
    listed: Arc<[Listed]>,
}

/// How a call has ended.
pub struct Report {
    pub ending: Ending,
    pub grounds: String,
    /// For the model.
    pub text: String,
    pub edits: Vec<FileEdit>,
    pub took: Option<Duration>,
    /// The turn ends with it.
    pub halt: Option<Outcome>,
}

impl Report {
    pub fn new(ending: Ending, grounds: impl Into<String>, text: impl Into<String>) -> Self {
        Self { ending, grounds: grounds.into(), text: text.into(), edits: Vec::new(), took: None, halt: None }
    }
}

#[async_trait]
impl Toolkit for Kit<'_> {
    fn offered(&self) -> Vec<ToolDescription> {
        self.listed.iter().map(|tool| tool.offered.clone()).collect()
    }

    async fn resume(&mut self) -> Result<Vec<ToolRound>, Outcome> {
        let Work { brief, observer } = self.work;
        if brief.turn.attempts <= 1 {
            return Ok(Vec::new());
        }
        let all = journal::read(&*self.tools.backstage, &Brief::prefix_of(&brief.turn.key)).await.map_err(unkept)?;
        let all = all.into_iter().map(|(_, entry)| entry);
        let (own, others): (Vec<_>, Vec<_>) = all.partition(|entry| entry.part == brief.part);
        let doubted = own.iter().chain(&others).filter(|entry| entry.is_in_doubt(brief.turn.attempts));
        self.doubted = doubted.filter_map(|entry| entry.tool.clone()).collect();
        self.journal = Journal::of(own);
        for position in 0..self.journal.entries().len() {
            let entry = &self.journal.entries()[position];
            if matches!(entry.state, State::Ended { .. }) {
                // Members who have finished are not opened again, so they cannot tell of their own deeds.
                let delegated = others.iter().filter(|other| other.part.contains(&entry.id));
                delegated.filter_map(|other| self.deed(other)).for_each(|deed| observer.did(deed));
                self.tell(position, Vec::new());
            } else {
                observer.waiting();
                self.finish(position).await?;
            }
        }
        Ok(self.journal.rounds(0).collect())
    }

    async fn run(&mut self, said: HistoryText, calls: Vec<ToolCall>) -> Result<ToolRound, Outcome> {
        let (first, mut opening) = (self.journal.entries().len(), Some(said.clone()));
        for call in calls {
            self.journal.push(self.entry(opening.take(), call));
        }
        for position in first..self.journal.entries().len() {
            self.finish(position).await?;
        }
        Ok(self.journal.rounds(first).next().unwrap_or(ToolRound { said, results: Vec::new() }))
    }
}

impl<'a> Kit<'a> {
    pub async fn open(tools: &'a Tools, work: Work<'a>) -> Result<Self, Outcome> {
        let mut gathering = pin!(catalog::gather(work.brief, &*tools.servers));
        let gathered = match timeout(GIVE_WAY_AFTER, &mut gathering).await {
            Ok(gathered) => gathered,
            Err(_) => {
                work.observer.waiting();
                gathering.await
            }
        };
        let listed = gathered.map_err(|cause| Outcome::failed(Reason::ToolFailed, cause))?.into();
        Ok(Self { tools, work, journal: Journal::default(), doubted: BTreeSet::new(), listed })
    }

    fn entry(&self, said: Option<HistoryText>, ToolCall { id, name, arguments }: ToolCall) -> Entry {
        let (brief, position) = (self.work.brief, self.journal.entries().len());
        let tool = catalog::find(&self.listed, &name);
        // The call goes back to the provider, which may refuse a name that it would not have been offered.
        let name = tool.map_or_else(|| catalog::fit(&brief.redactor.mask(&name)), |tool| tool.offered.name.clone());
        let hash = Sha256::digest(format!("{}#{position}", brief.id()));
        Entry {
            id: hash.iter().take(10).map(|byte| format!("{byte:02x}")).collect(),
            turn: brief.turn.key.clone(),
            part: brief.part.clone(),
            bot: brief.bot.spec.key.clone(),
            user: person(brief).map(Author::id),
            channel: brief.turn.trigger.place.channel,
            said,
            call: ToolCall { id, name, arguments: arguments::masked(&arguments, &brief.redactor) },
            tool: tool.map(Listed::full_name),
            is_read_only: tool.is_some_and(|tool| tool.offered.is_read_only),
            approved_by: None,
            state: State::Pending,
        }
    }

    async fn finish(&mut self, position: usize) -> Result<(), Outcome> {
        let (brief, listed) = (self.work.brief, self.listed.clone());
        let full_name = &self.journal.entries()[position].tool;
        let tool = listed.iter().find(|tool| Some(tool.full_name()) == *full_name);
        let Report { ending, grounds, text, edits, took, halt } = self.carry_out(position, tool).await?;

        let entry = self.journal.change(position);
        let _ = self.tools.audit.record(AuditEntry { took, ..entry.audited(ending.event(), &grounds) }).await;
        let (group, result) = (tool.map_or("none", |tool| &tool.group).to_owned(), audit::label(ending.event()));
        let bot = entry.bot.to_string();
        metrics::counter!("greenroom_tool_calls_total", "bot" => bot, "group" => group, "result" => result)
            .increment(1);

        let (mut text, limit) = (brief.redactor.mask(&text), result_bytes(brief));
        if text.len() > limit {
            let notice = format!("\n[cut, of {} bytes]", text.len());
            text = cut(&text, limit.saturating_sub(notice.len())).to_owned() + &notice;
        }
        let ended = State::Ended { ending, grounds, text: brief.redactor.history_text(&text) };
        // A call that neither asked nor acted can be made again, so it is saved only along with one that did.
        let is_worth_saving = !matches!(std::mem::replace(&mut entry.state, ended), State::Pending);
        self.tell(position, edits);
        if is_worth_saving {
            self.save().await?;
        }
        halt.map_or(Ok(()), Err)
    }

    pub async fn save(&mut self) -> Result<(), Outcome> {
        self.journal.save(self.tools, self.work.brief).await.map_err(unkept)
    }

    fn tell(&self, position: usize, edits: Vec<FileEdit>) {
        let (entry, observer) = (&self.journal.entries()[position], self.work.observer);
        let State::Ended { ending, grounds, text } = &entry.state else { return };
        let state = match ending {
            Ending::Executed => StepState::Done,
            Ending::Blocked => StepState::Blocked,
            Ending::Failed | Ending::Unknown => StepState::Failed,
        };
        observer.stepped(Step::Tool(ToolStep { edits, output: text.as_str().into(), ..step(entry, state) }));
        let mut note = format!("{}: {}", entry.tool.as_deref().unwrap_or("a tool"), audit::label(ending.event()));
        note.extend(entry.approved_by.map(|user| format!(", approved by {}", decider(user))));
        note.extend((!grounds.is_empty()).then(|| format!(" ({grounds})")));
        observer.noted(note);
        if let Some(deed) = self.deed(entry) {
            observer.did(deed);
        }
    }

    fn deed(&self, entry: &Entry) -> Option<Deed> {
        let State::Ended { ending: Ending::Executed, text, .. } = &entry.state else { return None };
        let arguments = arguments::shown(&serde_json::from_str(&entry.call.arguments).ok()?);
        let detail = format!("{}\n{}", cut(&arguments, DEED_PART), cut(text.as_str(), DEED_PART));
        let detail = self.work.brief.redactor.history_text(&detail);
        Some(Deed { name: entry.tool.clone()?, detail, is_read_only: entry.is_read_only })
    }
}

pub fn step(entry: &Entry, state: StepState) -> ToolStep {
    let subject = arguments::subject(&serde_json::from_str(&entry.call.arguments).unwrap_or_default()).into();
    ToolStep { id: entry.id.clone(), name: entry.call.name.clone(), subject, state, ..ToolStep::default() }
}

/// The human whose rights the work has.
pub fn person(brief: &Brief) -> Option<&Author> {
    brief.turn.on_behalf_of.as_ref().filter(|author| author.is_human() && author.id() != FROM_ELSEWHERE)
}

/// Who answered a card. In the dashboard that is no Discord account.
pub fn decider(user: UserId) -> String {
    if user == FROM_ELSEWHERE { "an operator".into() } else { format!("user {user}") }
}

pub fn result_bytes(brief: &Brief) -> usize {
    brief.bot.spec.tools.limits.result_bytes
}

pub fn unkept(error: StoreError) -> Outcome {
    Outcome::failed(Reason::ToolFailed, format!("its calls of tools cannot be kept in the store: {error}"))
}
