//! One turn's work: a child, a session, the prompt, and what is remembered of them.

use std::{path::PathBuf, time::Duration};

use greenroom_domain::{
    MessageId, Outcome, Reason,
    spec::{Launch, ModelSettings},
};
use greenroom_turn::{Material, Stage, Work, gather};
use tokio::time::{Instant, timeout};

use crate::{
    Agents, Halt,
    agent::Agent,
    excerpt, failure,
    follow::Ending,
    pool::{Admission, Lease, Wanted},
    prompt::{Prompt, instructions, unseen},
    records::{Draft, Reset, Seat, Sent, Session, draft_key, put, sent_key},
    session::{Opened, Opening, open},
    setup::{Setup, composes, fingerprint},
    supervisor::Hire,
    wire::Wire,
};

const OPEN_WITHIN: Duration = Duration::from_secs(180);

pub struct Job<'a> {
    pub agents: &'a Agents,
    pub work: Work<'a>,
    pub setup: Setup,
    pub settings: &'a ModelSettings,
    pub folder: PathBuf,
    pub messages: Vec<Draft>,
}

pub struct Report {
    pub ending: Ending,
    /// There was a session, and it could not be taken up again.
    pub has_lost_session: bool,
}

/// What a turn finds before it begins.
struct Past {
    /// Absent for an isolated turn, whose session is its own and is not kept.
    seat: Option<Seat>,
    session: Option<Session>,
    reset: Option<MessageId>,
    material: Material,
}

impl Job<'_> {
    pub async fn run(&self) -> Result<Report, Halt> {
        let mut past = self.recall().await?;
        let had_session = past.session.is_some();
        past.session.take_if(|session| session.model != self.setup.model || session.folder != self.folder);
        let (mut ending, mut opened) = self.attempt(&past).await?;
        // Hermes reattaches even a session that it does not have, and then refuses each prompt.
        let is_disowned = ending.stop_reason == "refusal" && ending.words.is_empty() && ending.call_count == 0;
        if is_disowned && matches!(opened, Some(Opened::Reattached)) {
            past.session = None;
            (ending, opened) = self.attempt(&past).await?;
        }
        Ok(Report { ending, has_lost_session: had_session && matches!(opened, Some(Opened::New { .. })) })
    }

    async fn recall(&self) -> Result<Past, Halt> {
        let (brief, shelf) = (self.work.brief, &self.agents.shelf);
        let material = gather(brief, false).await?;
        if brief.is_isolated() {
            return Ok(Past { seat: None, session: None, reset: None, material });
        }
        let seat = Seat::of(&brief.fleet, &brief.bot.spec, &brief.turn);
        let reset = shelf.get::<Reset>(seat.reset_key()).await?.map(|reset| reset.at);
        let reset = reset.filter(|at| *at < brief.turn.key.cause);
        let session = shelf.get::<Session>(seat.session_key()).await?.filter(|session| Some(session.first) > reset);
        Ok(Past { seat: Some(seat), session, reset, material })
    }

    /// A child that fails, or whose turn is cancelled, is not handed back, and so ends.
    async fn attempt(&self, past: &Past) -> Result<(Ending, Option<Opened>), Halt> {
        let (lease, mut agent) = self.engage(past).await?;
        let (began, limit) = (Instant::now(), self.settings.timeout);
        let too_long = || Outcome::failed(Reason::TimedOut, format!("it took over {limit:?}, its `timeout`")).into();
        let mut result = timeout(limit, self.converse(&mut agent, past)).await.unwrap_or_else(|_| Err(too_long()));
        self.work.observer.timed(Stage::Model, began.elapsed());
        self.work.observer.waiting();
        match &mut result {
            Ok(_) if past.seat.is_some() => lease.hand_back(agent),
            Err(Halt::Ended(Outcome::Failed { detail, .. })) => {
                let redactor = &self.work.brief.redactor;
                let lines = agent.tail.last_lines(redactor);
                *detail = excerpt(redactor, detail, 600);
                detail.extend((!lines.is_empty()).then(|| format!(". Its last lines: {}", lines.join(" | "))));
            }
            _ => {}
        }
        result
    }

    async fn engage(&self, past: &Past) -> Result<(Lease, Agent), Outcome> {
        let (brief, setup) = (self.work.brief, &self.setup);
        let wanted = Wanted {
            seat: &past.seat.as_ref().map_or_else(|| brief.id(), |seat| seat.0.clone()),
            setup,
            session: past.session.as_ref().map(|session| &*session.id),
            most_children: brief.fleet.models.get(&setup.model).map_or(1, |model| model.concurrency),
        };
        let busy = || Outcome::failed(Reason::Overloaded, "all its children stayed busy; raise its `concurrency`");
        let admitted = timeout(self.settings.idle_timeout.max(OPEN_WITHIN), self.agents.pool.admit(&wanted)).await;
        let (lease, tenancy) = match admitted.map_err(|_| busy())? {
            (lease, Admission::Running(agent)) => return Ok((lease, agent)),
            (lease, Admission::Vacant(tenancy)) => (lease, tenancy),
        };
        let wire = Wire::start(&Launch { folder: self.folder.clone(), ..setup.launch.clone() }).map_err(failure)?;
        let (agent, orders) = Agent::new(wire.tail.clone());
        let hire = Hire { bot: setup.bot.clone(), wire, orders, tenancy };
        self.agents.hires.send(hire, OPEN_WITHIN).await.map_err(|_| busy())?;
        Ok((lease, agent))
    }

    async fn converse(&self, agent: &mut Agent, past: &Past) -> Result<(Ending, Option<Opened>), Halt> {
        let (brief, shelf, cause) = (self.work.brief, &self.agents.shelf, self.work.brief.turn.key.cause);
        let opened = if agent.session.is_none() { Some(self.open(agent, past).await?) } else { None };
        let (mut session, is_new) = match (&opened, &past.session) {
            (Some(Opened::New { id, first_mode }), _) => (self.new_session(id, first_mode), true),
            (_, Some(session)) => (session.clone(), false),
            (_, None) => return Err(failure("it has no session").into()),
        };
        agent.session = Some(session.id.clone());

        let (material, instructions) = (&past.material, instructions(brief, &past.material));
        let (briefing, since) = (fingerprint(&instructions), if is_new { past.reset } else { Some(session.at) });
        // There the history holds what people have not yet entered.
        let is_composed = composes(&brief.fleet, &brief.bot.spec, &self.setup.place);
        let prompt = Prompt {
            brief,
            instructions: (briefing != session.briefing).then_some(&*instructions),
            context: if is_composed { Vec::new() } else { unseen(brief, material, since, is_new) },
            material,
            messages: &self.messages,
        };
        session.at = session.at.max(cause);
        session.speakers.extend(prompt.speakers());

        let drafts = self.messages.iter().filter(|message| message.at != cause);
        let mut changes: Vec<_> = drafts.map(|draft| (draft_key(brief, draft.at), None)).collect();
        changes.push(put(sent_key(brief), &Sent { turn: brief.turn.key.clone(), reply: None })?);
        changes.extend(past.seat.as_ref().map(|seat| put(seat.session_key(), &session)).transpose()?);
        self.agents.unsettled.lock().insert(brief.turn.key.clone());
        shelf.change(changes).await?;

        let ending = self.follow(agent, &session.id, prompt.text()).await?;
        // Only now, since an agent may keep nothing of a turn that was cut short.
        if let Some(seat) = past.seat.as_ref().filter(|_| briefing != session.briefing)
            && let Some(session) = shelf.get::<Session>(seat.session_key()).await?
        {
            shelf.change(vec![put(seat.session_key(), &Session { briefing, ..session })?]).await?;
        }
        Ok((ending, opened))
    }

    async fn open(&self, agent: &mut Agent, past: &Past) -> Result<Opened, Outcome> {
        let (brief, mode, stored) = (self.work.brief, self.setup.mode.as_deref(), past.session.as_ref());
        let opening =
            Opening { folder: &self.folder, persona: &brief.redactor.mask(&brief.bot.spec.persona), mode, stored };
        let slow = |_| Outcome::failed(Reason::TimedOut, format!("it opened no session within {OPEN_WITHIN:?}"));
        let opened = timeout(OPEN_WITHIN, open(agent, opening)).await.map_err(slow)??;
        let session = if matches!(opened, Opened::Reattached) { "resumed" } else { "new" };
        metrics::counter!("greenroom_agent_starts_total", "bot" => self.setup.bot.to_string(), "session" => session)
            .increment(1);
        self.work.observer.noted(format!("started agent {}, with a {session} session", self.setup.model));
        Ok(opened)
    }

    fn new_session(&self, id: &str, first_mode: &Option<String>) -> Session {
        let (first, (briefing, speakers)) = (self.work.brief.turn.key.cause, Default::default());
        let (model, folder, first_mode) = (self.setup.model.clone(), self.folder.clone(), first_mode.clone());
        Session { id: id.into(), model, folder, first_mode, first, at: first, briefing, speakers }
    }
}
