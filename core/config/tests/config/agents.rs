//! What a coding agent may and may not have.

use std::time::Duration;

use greenroom_domain::spec::{BotTools, LearnSettings};

use crate::fixture::{Folder, model_with};

/// `defaults` is on line 3, the bot on line 4, and `more` starts on line 5.
fn agent(defaults: &str, keys: &str, more: &str) -> Folder {
    Folder::new(format!(
        "operators: [1]
models: {{ coder: {{ provider: acp, command: x }}, home: {{ provider: openai, url: 'http://h', model: m }} }}
defaults: {{ {defaults} }}
bots: {{ ada: {{ token_env: ADA_TOKEN, model: coder, {keys} }} }}
{more}"
    ))
    .with("repo/file", "")
    .with("skills/a/SKILL.md", "---\nname: a\ndescription: b\n---\nc")
}

#[test]
fn faults_in_an_agents_model() {
    for (entry, words) in [
        ("{ provider: acp }", "has no `command`"),
        ("{ provider: acp, command: x, temperature: 1 }", "temperature does not apply to this provider"),
        ("{ provider: acp, command: x, fallback: m }", "fallback does not apply to this provider"),
        ("{ provider: local, model: a/b, command: x }", "command does not apply to this provider"),
        ("{ provider: local, model: a/b, tool_calls: native }", "writes its calls as text"),
        ("{ provider: local, model: a/b, fallback: c }\n  c: { provider: acp, command: x }", "cannot be a fallback"),
    ] {
        Folder::new(model_with(entry)).refuses(4, words);
    }
}

#[test]
fn a_misspelt_provider_is_one_fault() {
    let text = model_with("{ provider: acp., command: x }").replace("model: m", "model: m, agent: { compose: true }");
    let folder = Folder::new(text);
    folder.refuses(4, "did you mean `acp`?");
    assert_eq!(folder.load().diagnostics.len(), 1);
}

#[test]
fn what_an_agent_cannot_use_is_refused_as_its_own_and_dropped_when_inherited() {
    const MORE: &str = "memory: {}\nmembers: { scout: { model: home } }";
    for keys in ["tools: memory", "skills: skills", "team: scout", "learn: always", "fallback: home", "workspace: w"] {
        agent("", keys, MORE).refuses(4, "does not apply to a coding agent");
        let folder = agent(keys, "", MORE);
        let ada = &folder.fleet().bots[0];
        assert_eq!((&ada.tools, ada.learn), (&BotTools::default(), LearnSettings::default()));
        assert_eq!((ada.team.members.len(), ada.models.len(), ada.history.summarize), (0, 1, false));
        assert_eq!(folder.load().diagnostics, []);
    }
    assert_eq!(agent("", "tools: [], learn: never, team: none, fallback: []", "").load().diagnostics, []);
}

#[test]
fn settings_for_chat_models_do_not_shorten_an_agents_turns() {
    let timeout = |defaults, keys| agent(defaults, keys, "").fleet().bots[0].models[0].settings.timeout;
    assert_eq!(timeout("model_settings: { timeout: 1m }", ""), Duration::from_hours(2));
    assert_eq!(timeout("model: coder, model_settings: { timeout: 1m }", ""), Duration::from_mins(1));
    assert_eq!(timeout("model_settings: { timeout: 1m }", "model_settings: { timeout: 5m }"), Duration::from_mins(5));
}

#[test]
fn everyone_must_be_said_twice() {
    const OPEN: &str = "allow: { users: ['*', 7] }, budget: { tokens_per_day: 99999 }";
    let allow = agent(OPEN, "", "").warns("does not open it to everyone").bots[0].allow.clone();
    assert_eq!((allow.everyone, allow.users.len()), (false, 1));
    assert!(agent(OPEN, "agent: { everyone: true }", "").fleet().bots[0].allow.everyone);
    assert!(!agent("", "agent: { everyone: true }", "").fleet().bots[0].allow.everyone);
}

#[test]
fn an_agent_does_not_speak() {
    const TTS: &str = "speech: { tts: { t: { provider: command, command: x } } }";
    agent("", "voice: true", TTS).refuses(4, "cannot speak in a call");
    let spoken =
        "{ provider: local, model: a/b }\n  c: { provider: acp, command: x }\ndefaults: { voice: { model: c } }\n";
    Folder::new(model_with(spoken) + TTS).refuses(6, "cannot speak in a call");
    assert!(agent("", "voice: { model: home }", TTS).fleet().bots[0].voice.is_some());
}

#[test]
fn worktrees_need_a_workdir_from_either_side() {
    let channel = |keys: &str| format!("channels: {{ dev: {{ id: 1, agent: {{ {keys} }} }} }}");
    agent("", "agent: { worktrees: true }", "").refuses(4, "has no `workdir`");
    agent("", "", &channel("worktrees: true")).refuses(5, "bots.ada has no `workdir`");
    agent("", "agent: { workdir: gone, worktrees: true }", "").refuses(4, "is not a folder");
    agent("", "agent: { workdir: repo }", &channel("worktrees: true")).fleet();
    agent("", "agent: { worktrees: true }", &channel("workdir: repo")).fleet();
}
