//! A chain of router plugins: each sees the verdicts of the one before.

use std::sync::Arc;

use async_trait::async_trait;
use greenroom_domain::{
    Reason, Verdict,
    ports::{Call, Candidate, PluginFailure, RouteRequest, RouterChain},
    spec::RouteRule,
};
use wasmtime::component::InstancePre;

use crate::{
    bindings::{RouterPre, routing, types},
    convert,
    fault::{Fault, brief},
    imports::Hearing,
    plugin::{Answer, Kind, Occasion, Plugin, World},
    sandbox::{Context, Sandbox},
};

pub(crate) struct Routers(pub(crate) Arc<[Plugin<RouterPre<Context>>]>);

#[async_trait]
impl RouterChain for Routers {
    async fn route(&self, call: Call, request: RouteRequest) -> Result<Vec<Verdict>, PluginFailure> {
        let bots = request.candidates.iter().map(|candidate| candidate.member.spec.key.clone());
        let (occasion, wanted) = (Occasion::new(call, bots.collect()), request.candidates.len());
        let hearing = Hearing::of(&request);
        let mut request = Arc::new(lower(request));
        let (mut deciders, mut skipped) = (vec![None; wanted], Vec::new());

        for plugin in self.0.iter() {
            let (asked, hearing) = (request.clone(), hearing.clone());
            let job = move |world: &RouterPre<Context>, sandbox: &mut Sandbox, call: &_| {
                sandbox.data_mut().hearing = hearing.clone();
                world.instantiate(&mut *sandbox)?.greenroom_policy_routing().call_route(sandbox, call, &asked)
            };
            let one_each = |verdicts: &Vec<_>| match verdicts.len() {
                returned if returned == wanted => Ok(()),
                returned => Err(Fault::VerdictCount { returned, wanted }),
            };
            let verdicts = match plugin.call(&occasion, job, one_each).await {
                Ok(verdicts) => verdicts,
                Err(failure) => {
                    skipped.push(format!("skipped: {}", plugin.excuse(failure)?));
                    continue;
                }
            };
            plugin.succeeded();
            let candidates = Arc::make_mut(&mut request).candidates.iter_mut();
            for ((candidate, decider), mut verdict) in candidates.zip(&mut deciders).zip(verdicts) {
                verdict.detail = brief(&verdict.detail);
                // The first plugin decides even when it leaves a bot silent.
                if decider.is_none() || differs(&verdict, &candidate.previous) {
                    *decider = Some(&*plugin.name);
                }
                candidate.previous = verdict;
            }
        }
        Ok(request
            .candidates
            .iter()
            .zip(deciders)
            .map(|(candidate, by)| lift(&candidate.previous, by, &skipped))
            .collect())
    }
}

impl World for RouterPre<Context> {
    const KIND: Kind = Kind { world: "router", builtin: include_bytes!("../../../plugins/dist/router.wasm") };

    fn bind(pre: InstancePre<Context>) -> wasmtime::Result<Self> {
        Self::new(pre)
    }

    fn check(&self, sandbox: &mut Sandbox, settings: &str) -> Answer<types::Needs> {
        let checked = self.instantiate(&mut *sandbox)?.greenroom_policy_routing().call_check(sandbox, settings)?;
        Ok(checked.map(|()| types::Needs { whole_reply: false }))
    }
}

fn differs(one: &routing::Verdict, other: &routing::Verdict) -> bool {
    (one.answer, one.reason, &one.detail) != (other.answer, other.reason, &other.detail)
}

fn lower(request: RouteRequest) -> routing::Request {
    let RouteRequest { message, from_operator, channel_name, names_anywhere, summons, candidates, others } = request;
    let person = |person| convert::person(person, candidates.iter().map(|candidate| &candidate.member).chain(&others));
    routing::Request {
        message: routing::Message {
            id: message.id.0,
            author: person(&message.author.person),
            from_operator,
            text: message.text.clone(),
            attachments: message.attachments.iter().map(|attachment| attachment.name.clone()).collect(),
            has_forward: !message.forwards.is_empty(),
            has_embed: !message.embeds.is_empty(),
            replied_to: message.reply_to.as_ref().map(|replied| person(&replied.author)),
            mentions: message.mentions.iter().map(person).collect(),
        },
        place: convert::place(&message.place, channel_name.as_deref()),
        names_anywhere,
        summons,
        candidates: candidates.iter().map(lower_candidate).collect(),
        others: others.iter().map(convert::bot).collect(),
    }
}

fn lower_candidate(candidate: &Candidate) -> routing::Candidate {
    routing::Candidate {
        bot: convert::bot(&candidate.member),
        at_home: candidate.at_home,
        following_up: candidate.following_up,
        asked_question: candidate.asked_question,
        rules: candidate.member.spec.rules.iter().map(lower_rule).collect(),
        previous: routing::Verdict { answer: false, reason: routing::Reason::NotAddressed, detail: String::new() },
    }
}

fn lower_rule(rule: &RouteRule) -> routing::Rule {
    routing::Rule {
        channels: rule.channels.iter().map(|id| id.0).collect(),
        users: rule.users.iter().map(|id| id.0).collect(),
        servers: rule.servers.iter().map(|id| id.0).collect(),
        contains: rule.contains.clone(),
        starts_with: rule.starts_with.clone(),
        action: if rule.answer { routing::RuleAction::Answer } else { routing::RuleAction::Ignore },
    }
}

fn lift(verdict: &routing::Verdict, plugin: Option<&str>, skipped: &[String]) -> Verdict {
    let reason = match verdict.reason {
        routing::Reason::Mention => Reason::Mention,
        routing::Reason::RoleMention => Reason::RoleMention,
        routing::Reason::Reply => Reason::Reply,
        routing::Reason::Name => Reason::Name,
        routing::Reason::Summons => Reason::Summons,
        routing::Reason::DirectMessage => Reason::DirectMessage,
        routing::Reason::Home => Reason::Home,
        routing::Reason::FollowUp => Reason::FollowUp,
        routing::Reason::Rule => Reason::Rule,
        routing::Reason::NotAddressed => Reason::NotAddressed,
        routing::Reason::DirectedElsewhere => Reason::DirectedElsewhere,
        routing::Reason::Blank => Reason::Blank,
        routing::Reason::Closure => Reason::Closure,
        routing::Reason::Noise => Reason::Noise,
        routing::Reason::Plugin => Reason::Plugin,
    };
    let remarks = [&verdict.detail].into_iter().chain(skipped).filter(|remark| !remark.is_empty());
    let detail = remarks.map(String::as_str).collect::<Vec<_>>().join("; ");
    Verdict { answer: verdict.answer, reason, detail, plugin: plugin.map(str::to_owned) }
}
