//! A chain of any kind, and one step through it.

use std::sync::Arc;

use greenroom_config::{
    PluginKind,
    plugin_file::{Input, Step},
};
use greenroom_domain::{
    Decision,
    ports::{
        Call, PersonaChain, PluginFailure, PluginHost, PluginLoadError, PluginState, RouterChain, Shaper, SpeechChain,
    },
    spec::{PluginLimits, PluginSource, PluginSpec},
};

use crate::world::World;

pub(crate) enum Chain {
    Router(Arc<dyn RouterChain>),
    Persona(Arc<dyn PersonaChain>),
    Speech(Arc<dyn SpeechChain>),
}

pub(crate) enum Outcome {
    Decisions(Vec<Decision>),
    Text(String),
}

/// Never quarantined, so that a failure that was expected spoils no later step.
pub(crate) fn entry(source: PluginSource, settings: &str, limits: PluginLimits) -> PluginSpec {
    PluginSpec { settings: settings.into(), limits, quarantine_after: None, ..PluginSpec::new(source) }
}

impl Chain {
    pub async fn load(host: &dyn PluginHost, kind: PluginKind, specs: &[PluginSpec]) -> Result<Self, PluginLoadError> {
        let loaded = match kind {
            PluginKind::Router => host.router(specs).await.map(Self::Router),
            PluginKind::Persona => host.persona(specs).await.map(Self::Persona),
            PluginKind::Speech => host.speech(specs).await.map(Self::Speech),
        };
        // The last is about the plugin that is being tried.
        loaded.map_err(|mut errors| {
            let unexplained = || PluginLoadError { index: 0, cause: "it was refused".into(), remedy: "rebuild".into() };
            errors.pop().unwrap_or_else(unexplained)
        })
    }

    /// `number` tells the steps of a case apart. The error is the failure in words.
    pub async fn run(
        &self,
        world: &World,
        step: &Step,
        number: usize,
        state: Arc<dyn PluginState>,
    ) -> Result<Outcome, String> {
        let call = Call { now: step.now.clone(), seed: step.seed, state };
        let outcome = match (self, &step.input) {
            (Self::Router(chain), Input::Message(text)) => {
                let request = world.request(step, number, text);
                let bots: Vec<_> = request.candidates.iter().map(|it| it.member.spec.key.clone()).collect();
                chain.route(call, request).await.map(|verdicts| {
                    Outcome::Decisions(
                        bots.into_iter().zip(verdicts).map(|(bot, verdict)| Decision { bot, verdict }).collect(),
                    )
                })
            }
            (Self::Persona(chain), Input::Prompt { system, lines }) => {
                let shaped = chain.shape_prompt(call, world.scene(step), world.prompt(system, lines)).await;
                shaped.map(|prompt| {
                    let lines = prompt.lines.into_iter().map(|line| line.text);
                    Outcome::Text([prompt.system].into_iter().chain(lines).collect::<Vec<_>>().join("\n"))
                })
            }
            (Self::Persona(chain), Input::Reply(segments)) => {
                stream(chain.begin_reply(call, world.scene(step)), segments).await
            }
            (Self::Speech(chain), Input::Reply(segments)) => {
                stream(chain.begin_speech(call, world.speaker.spec.key.clone()), segments).await
            }
            _ => return Err("the step is not for this kind of plugin".into()),
        };
        outcome.map_err(|failure| failure.to_string())
    }
}

async fn stream(mut shaper: Box<dyn Shaper>, segments: &[String]) -> Result<Outcome, PluginFailure> {
    let mut whole = String::new();
    for (number, segment) in (1..).zip(segments) {
        let shaped = shaper.shape(segment.clone(), number == segments.len()).await?;
        whole += &shaped.text;
        if shaped.end {
            break;
        }
    }
    Ok(Outcome::Text(whole))
}
