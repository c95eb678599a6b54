//! Models, speech services and MCP servers: each that is in use is asked once, side by side with the others.

use std::time::Duration;

use async_trait::async_trait;
use futures::{FutureExt, StreamExt, future::BoxFuture, stream};
use greenroom_domain::{
    ports::{ModelError, ModelStanding, ModelSurveyor},
    spec::{Fleet, McpServerSpec, VoiceStyle},
};
use tokio::time::timeout;

use crate::{Check, Finding, Verdict, some_of};

const AT_ONCE: usize = 16;

#[async_trait]
pub trait ToolServers: Send + Sync {
    /// Starts or contacts the server, within its own `timeout`. The error says why that failed.
    async fn list_tools(&self, name: &str, spec: &McpServerSpec) -> Result<Vec<String>, String>;
}

pub struct Services<'a> {
    pub fleet: &'a Fleet,
    pub models: &'a dyn ModelSurveyor,
    pub tool_servers: &'a dyn ToolServers,
    /// For any one model.
    pub deadline: Duration,
}

type Trial<'a> = (String, BoxFuture<'a, Vec<Finding>>);

impl Services<'_> {
    /// One whose key is missing, as `known` tells, is not asked.
    pub async fn examine(&self, known: &[Finding]) -> Vec<Finding> {
        let Self { fleet, models, .. } = *self;
        let mut trials: Vec<Trial> = Vec::new();
        for (key, spec) in &fleet.models {
            trials.push(self.model(Check::Models, format!("models.{key}"), models.survey_chat(&spec.provider)));
        }
        if let Some(spec) = &fleet.memory.embeddings {
            trials.push(self.model(Check::Models, "memory.embeddings".into(), models.survey_embedder(spec)));
        }
        for (index, spec) in fleet.speech.stt.iter().enumerate() {
            trials.push(self.model(Check::Speech, format!("speech.stt[{index}]"), models.survey_transcriber(spec)));
        }
        for (name, spec) in &fleet.speech.tts {
            for style in voices(fleet, name) {
                let voice = style.voice.as_ref().map(|voice| format!(", voice {voice}")).unwrap_or_default();
                let subject = format!("speech.tts.{name}");
                let (_, trial) = self.model(Check::Speech, subject.clone() + &voice, models.survey_voice(spec, style));
                trials.push((subject, trial));
            }
        }
        for (name, spec) in &fleet.tools.servers {
            trials.push((format!("mcp_servers.{name}"), self.tool_server(name, spec).boxed()));
        }
        let has_failed = |subject: &str| {
            let is_within = |key: &str| key.strip_prefix(subject).is_some_and(|rest| rest.starts_with('.'));
            known.iter().any(|finding| finding.verdict == Verdict::Failure && is_within(&finding.subject))
        };
        trials.retain(|(subject, _)| !has_failed(subject));
        stream::iter(trials).map(|(_, trial)| trial).buffered(AT_ONCE).concat().await
    }

    fn model<'a>(
        &self,
        check: Check,
        subject: String,
        asking: BoxFuture<'a, Result<ModelStanding, ModelError>>,
    ) -> Trial<'a> {
        let (deadline, name) = (self.deadline, subject.clone());
        let trial = async move {
            vec![match timeout(deadline, asking).await {
                Ok(Ok(ModelStanding::Answers)) => check.ok(subject, "it answers"),
                Ok(Ok(ModelStanding::Installed)) => check.ok(subject, "it is on this machine, and was not started"),
                Ok(Ok(ModelStanding::NotFetched)) => (check.warns(subject, "it has not been downloaded yet"))
                    .remedy("the first `greenroom rehearse` or `greenroom run` fetches it"),
                Ok(Err(error)) => check.fails(subject, error.to_string()),
                Err(_) => (check.fails(subject, format!("it did not answer within {deadline:?}")))
                    .remedy("see its log, or correct its `url` or `command`; --timeout allows a slow one more time"),
            }]
        };
        (name, trial.boxed())
    }

    async fn tool_server(&self, name: &str, spec: &McpServerSpec) -> Vec<Finding> {
        let (check, subject) = (Check::McpServers, format!("mcp_servers.{name}"));
        let tools = match self.tool_servers.list_tools(name, spec).await {
            Ok(tools) => tools,
            Err(cause) => {
                let remedy = format!("start or install it, or correct `command`, `url` or `key_env` under `{subject}`");
                return vec![check.fails(subject, cause).remedy(remedy)];
            }
        };
        let mut findings = vec![match tools.is_empty() {
            true => check.warns(subject, "it offers no tools").remedy("check its arguments under `command`"),
            false => check.ok(subject, format!("it offers {}", some_of(&tools))),
        }];
        for (section, bots) in [("bots", &self.fleet.bots), ("members", &self.fleet.members)] {
            for bot in bots {
                let named = bot.tools.listed.iter().filter(|it| it.group == name).filter_map(|it| it.name.as_ref());
                findings.extend(named.filter(|tool| !tools.contains(tool)).map(|tool| {
                    (check.fails(format!("{section}.{}.tools", bot.key), format!("`{name}` has no tool `{tool}`")))
                        .remedy(format!("correct `{name}.{tool}` under `tools`, or remove it"))
                }));
            }
        }
        findings
    }
}

/// One style for each voice that a bot has of this service.
fn voices<'a>(fleet: &'a Fleet, tts: &str) -> Vec<&'a VoiceStyle> {
    let spoken = fleet.bots.iter().filter_map(|bot| bot.voice.as_ref());
    let mut styles: Vec<_> = spoken.filter(|voice| voice.tts.as_deref() == Some(tts)).map(|it| &it.style).collect();
    styles.sort_by(|one, other| one.voice.cmp(&other.voice));
    styles.dedup_by(|one, other| one.voice == other.voice);
    styles
}
