//! Greets a new child, has it open or reattach a session, and sets its mode.

use std::path::Path;

use greenroom_domain::{Outcome, Reason};
use serde_json::{Value, json};

use crate::{
    agent::{Agent, Fault},
    failure, items,
    records::Session,
    wire::Refusal,
};

const PROTOCOL: u64 = 1;
const AUTHENTICATION_REQUIRED: i64 = -32000;

pub struct Opening<'a> {
    pub folder: &'a Path,
    pub persona: &'a str,
    pub mode: Option<&'a str>,
    pub stored: Option<&'a Session>,
}

pub enum Opened {
    Reattached,
    New { id: String, first_mode: Option<String> },
}

pub async fn open(agent: &mut Agent, opening: Opening<'_>) -> Result<Opened, Outcome> {
    let client = json!({ "name": "greenroom", "version": env!("CARGO_PKG_VERSION") });
    // With neither `fs` nor `terminal`, the agent uses tools of its own.
    let hello = json!({ "protocolVersion": PROTOCOL, "clientCapabilities": {}, "clientInfo": client });
    let about = agent.call("initialize", hello).await.map_err(|fault| explain("initialize", fault))?;
    if about["protocolVersion"] != PROTOCOL {
        let version = about["protocolVersion"].as_u64().map_or("none".into(), |version| version.to_string());
        return Err(failure(format!("its version of ACP is {version}, and only {PROTOCOL} is supported")));
    }

    // The protocol leaves open which is meant.
    agent.totals = (about["agentInfo"]["name"] == "hermes-agent").then_some([0; 2]);

    let mut params = json!({ "cwd": opening.folder.to_string_lossy(), "mcpServers": [] });
    if !opening.persona.is_empty() {
        // Claude's adapter keeps this through compaction. Others ignore it.
        params["_meta"] = json!({ "systemPrompt": { "append": opening.persona } });
    }
    if let Some(stored) = opening.stored
        && let Some(state) = reattach(agent, &about["agentCapabilities"], &stored.id, params.clone()).await?
    {
        let modes = Modes::of(&state);
        // A session may remember a mode that the file no longer gives it.
        let first = stored.first_mode.as_deref().filter(|first| modes.available.contains(first));
        modes.set(agent, &stored.id, opening.mode.or(first), true).await?;
        return Ok(Opened::Reattached);
    }
    let state = agent.call("session/new", params).await.map_err(|fault| explain("session/new", fault))?;
    let id = state["sessionId"].as_str().filter(|id| id.len() <= 1024);
    let (id, modes) = (id.ok_or_else(|| failure("it gave its session no id"))?, Modes::of(&state));
    modes.set(agent, id, opening.mode, false).await?;
    Ok(Opened::New { id: id.into(), first_mode: modes.current.map(Into::into) })
}

/// Absent if the agent cannot, or no longer has that session.
async fn reattach(agent: &Agent, can: &Value, id: &str, mut params: Value) -> Result<Option<Value>, Outcome> {
    params["sessionId"] = id.into();
    let ways = [
        can["sessionCapabilities"]["resume"].is_object().then_some("session/resume"),
        (can["loadSession"] == true).then_some("session/load"),
    ];
    for method in ways.into_iter().flatten() {
        match agent.call(method, params.clone()).await {
            Ok(state) => return Ok(Some(state)),
            Err(Fault::Refused(Refusal { code, .. })) if code != AUTHENTICATION_REQUIRED => {}
            Err(fault) => return Err(explain(method, fault)),
        }
    }
    Ok(None)
}

pub fn explain(method: &str, fault: Fault) -> Outcome {
    let detail = match fault {
        Fault::Broken(cause) => cause,
        Fault::Refused(Refusal { code: AUTHENTICATION_REQUIRED, message }) => format!(
            "it needs authentication: sign in to it as the user who runs the fleet, or name its key in `pass_env`. \
             It said: {message}"
        ),
        Fault::Refused(Refusal { message, .. }) => format!("it refused {method}: {message}"),
    };
    Outcome::failed(Reason::AgentFailed, detail)
}

/// An agent lists its modes as such, or else as one of its options.
struct Modes<'a> {
    current: Option<&'a str>,
    available: Vec<&'a str>,
    option: Option<&'a Value>,
}

impl<'a> Modes<'a> {
    fn of(state: &'a Value) -> Self {
        let option = items(&state["configOptions"]).iter().find(|option| option["category"] == "mode");
        match option.filter(|_| state["modes"].is_null()) {
            Some(option) => {
                // They may come in groups.
                let entries = items(&option["options"]).iter().flat_map(|it| items(&it["options"]).iter().chain([it]));
                let available = entries.filter_map(|entry| entry["value"].as_str()).collect();
                Self { current: option["currentValue"].as_str(), available, option: Some(&option["id"]) }
            }
            None => {
                let available = items(&state["modes"]["availableModes"]).iter().filter_map(|it| it["id"].as_str());
                Self { current: state["modes"]["currentModeId"].as_str(), available: available.collect(), option: None }
            }
        }
    }

    async fn set(&self, agent: &Agent, session: &str, mode: Option<&str>, is_reattached: bool) -> Result<(), Outcome> {
        let Some(mode) = mode.filter(|mode| self.current != Some(*mode)) else { return Ok(()) };
        // An agent need not list them again for a session that it reattaches.
        let is_unlisted = is_reattached && self.available.is_empty();
        if !is_unlisted && !self.available.contains(&mode) {
            let known = if self.available.is_empty() { "none".into() } else { self.available.join(", ") };
            return Err(failure(format!("`permission_mode` is `{mode}`, and its modes are: {known}")));
        }
        let (method, params) = match self.option {
            Some(id) => ("session/set_config_option", json!({ "sessionId": session, "configId": id, "value": mode })),
            None => ("session/set_mode", json!({ "sessionId": session, "modeId": mode })),
        };
        agent.call(method, params).await.map(drop).map_err(|fault| explain(method, fault))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modes_are_also_found_among_the_options() {
        let options = json!([{ "value": "ask" }, { "group": "bold", "options": [{ "value": "auto" }] }]);
        let state = json!({ "configOptions": [
            { "id": "size", "category": "model", "currentValue": "big", "options": [{ "value": "big" }] },
            { "id": "care", "category": "mode", "currentValue": "ask", "options": options },
        ] });
        let Modes { current, available, option } = Modes::of(&state);
        assert_eq!((current, available, option), (Some("ask"), vec!["ask", "auto"], Some(&json!("care"))));
    }
}
