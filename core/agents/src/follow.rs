//! Follows one prompt to its end. It goes on reading while people decide on what the agent has asked.

use std::mem::replace;

use futures::{StreamExt, stream::FuturesUnordered};
use greenroom_domain::{Outcome, Reason, Usage};
use greenroom_turn::{AuditEvent, Step, StepState};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::{
    agent::{Agent, Event, KILLED, PROMPT},
    failure,
    job::Job,
    session::explain,
    transcript::Transcript,
};

/// For a turn whose agent reports no usage.
const BYTES_PER_TOKEN: u64 = 4;

pub struct Ending {
    pub words: String,
    pub files: Vec<String>,
    pub call_count: usize,
    pub stop_reason: String,
}

impl Job<'_> {
    pub async fn follow(&self, agent: &mut Agent, session: &str, prompt: String) -> Result<Ending, Outcome> {
        let (brief, observer) = (self.work.brief, self.work.observer);
        let mut used = prompt.len() as u64 / BYTES_PER_TOKEN;
        observer.asking(&self.setup.model);
        observer.stepped(Step::Thinking);
        self.spend(used, 0);
        let params = json!({ "sessionId": session, "prompt": [{ "type": "text", "text": prompt }] });
        let (mut events, mut transcript) = (agent.begin(PROMPT, params), Transcript::new(brief.redactor.clone()));
        let (mut questions, mut cards, mut asked) = (FuturesUnordered::new(), Vec::new(), 0);
        // Written beside the questions, since one of those may hold the audit's lock.
        let mut audits = FuturesUnordered::new();
        let response = loop {
            transcript.take_steps().into_iter().for_each(|step| observer.stepped(step));
            let event = tokio::select! {
                event = events.recv(), if audits.is_empty() => event.ok_or_else(|| failure(KILLED))?,
                Some(_) = audits.next() => continue,
                Some(answered) = questions.next() => {
                    let (card, call, is_allowed): (String, String, bool) = answered;
                    cards.retain(|open| *open != card);
                    transcript.decided(&call, is_allowed);
                    continue;
                }
                () = sleep(self.settings.idle_timeout), if cards.is_empty() => {
                    let detail = format!("it was silent for {:?}, its `idle_timeout`", self.settings.idle_timeout);
                    return Err(Outcome::failed(Reason::TimedOut, detail));
                }
            };
            match event {
                Event::Done(response) => break response.map_err(|fault| explain(PROMPT, fault))?,
                Event::Update(update) if update["sessionUpdate"] == "usage_update" => {
                    used = used.max(update["used"].as_u64().unwrap_or(0));
                    self.spend(used, 0);
                }
                Event::Update(update) => {
                    let Some(call) = transcript.update(&update).map_err(failure)? else { continue };
                    let is_done = call.state == StepState::Done;
                    if is_done {
                        observer.did(call.deed(&brief.redactor));
                    }
                    let event = if is_done { AuditEvent::Executed } else { AuditEvent::Failed };
                    audits.push(async move { self.audit(event, &call, "as the agent reports", None).await });
                }
                Event::Question { id, params } => {
                    asked += 1;
                    let (card, call) = (format!("{}agent/{asked}", brief.id()), transcript.asks(&params["toolCall"]));
                    let agent = &*agent;
                    cards.push(card.clone());
                    questions.push(async move {
                        let decision = self.decide(card.clone(), &call, &params["options"]).await;
                        agent.answer(id, decision.option);
                        (card, call.id, decision.is_allowed)
                    });
                }
            }
        };
        drop(questions);
        for card in cards {
            self.agents.approvals.withdraw(&card).await;
        }
        Ok(self.finish(agent, transcript, &response, used).await)
    }

    /// `used` is the estimate of the tokens read.
    async fn finish(&self, agent: &mut Agent, mut transcript: Transcript, response: &Value, used: u64) -> Ending {
        let (brief, observer) = (self.work.brief, self.work.observer);
        let stop_reason = response["stopReason"].as_str().unwrap_or_default().to_owned();
        for call in if stop_reason == "end_turn" { transcript.close() } else { Vec::new() } {
            observer.did(call.deed(&brief.redactor));
            let _ = self.audit(AuditEvent::Executed, &call, "the agent reported no result", None).await;
        }
        transcript.take_steps().into_iter().for_each(|step| observer.stepped(step));
        let words = transcript.take_words();
        let [read, written] = match ["inputTokens", "outputTokens"].map(|field| response["usage"][field].as_u64()) {
            [Some(read), Some(written)] => {
                let before = agent.totals.as_mut().map_or([0; 2], |totals| replace(totals, [read, written]));
                [read.saturating_sub(before[0]), written.saturating_sub(before[1])]
            }
            _ => [used, words.len() as u64 / BYTES_PER_TOKEN],
        };
        self.spend(read, written);
        Ending { words, files: transcript.files, call_count: transcript.call_count, stop_reason }
    }

    fn spend(&self, prompt_tokens: u64, reply_tokens: u64) {
        let cost = self.settings.price.map_or(0, |price| price.of(prompt_tokens, reply_tokens));
        self.work.observer.spent(&self.work.brief.part, Usage { prompt_tokens, reply_tokens, cost });
        self.work.observer.waiting();
    }
}
