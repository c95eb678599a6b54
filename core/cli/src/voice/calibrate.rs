//! `greenroom voice calibrate`: has the fleet's own speech recognition hear a name, and keeps what the router misses.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, anyhow, ensure};
use greenroom_config::{Needs, add_mishearings};
use greenroom_domain::{
    ports::*,
    spec::{BotSpec, Fleet, VoiceStyle},
    *,
};
use greenroom_models::Providers;
use greenroom_output::Redactor;
use greenroom_rooms::{CARRIERS, Mishearing, mishearing};
use serde_json::json;
use tokio::time::timeout;

use super::read_audio;
use crate::{
    launch::plugin_host,
    terminal::{answer, counted, harmless, report, say},
};

const MOST_VOICES: usize = 4;
/// Far more than a sentence takes, since a model may still be loading.
const STEP_WITHIN: Duration = Duration::from_secs(120);

type Clip = ((&'static str, &'static str), Audio);

pub async fn calibrate(
    path: &Path,
    only: Option<&str>,
    files: &[PathBuf],
    dry_run: bool,
    json: bool,
) -> anyhow::Result<()> {
    let loaded = greenroom_config::load(path, &|name| std::env::var(name).ok(), Needs::ModelKeys);
    report(&loaded.diagnostics);
    let fleet = loaded.fleet.with_context(|| format!("{} has errors", path.display()))?;
    let voiced = || fleet.bots.iter().filter(|bot| bot.voice.is_some());
    let bots: Vec<_> = voiced().filter(|bot| only.is_none_or(|key| bot.key.as_str() == key)).collect();
    ensure!(
        !bots.is_empty(),
        "the file has no bot{} with a `voice`",
        only.map_or(String::new(), |key| format!(" `{key}`"))
    );
    let recordings: Vec<Clip> =
        files.iter().map(|file| Ok((("", ""), read_audio(file)?))).collect::<anyhow::Result<_>>()?;

    let (providers, plugins) = (Providers::new()?, plugin_host()?);
    let transcriber = providers.transcriber(fleet.speech.stt.first().context("`speech.stt` has no route")?).await?;
    let voices = if recordings.is_empty() { open_voices(&providers, &fleet).await? } else { Vec::new() };
    let names: Vec<String> = voiced().map(|bot| bot.name.clone()).collect();
    let (mut learned, mut trials) = (BTreeMap::<BotKey, Vec<String>>::new(), Vec::new());
    for bot in bots {
        let router = plugins.router(&bot.plugins.router).await;
        let router =
            router.map_err(|_| anyhow!("the router of {} does not load; `greenroom check` says why", bot.key))?;
        for (carrier, audio) in [recordings.clone(), speak_name(&voices, &bot.name).await?].concat() {
            let heard =
                within(transcriber.transcribe(Arc::new(audio), &names)).await.context("speech.stt[0] failed")?.text;
            let result = match mishearing(&heard, carrier) {
                _ if wakes(&*router, &fleet, bot, &heard).await? => "wakes it already".into(),
                Mishearing::Usable(phrase) => {
                    let (result, known) =
                        (format!("learned \"{phrase}\""), learned.entry(bot.key.clone()).or_default());
                    known.extend((!known.contains(&phrase)).then_some(phrase));
                    result
                }
                Mishearing::TooOrdinary(phrase) => format!("missed, and \"{phrase}\" is too ordinary to learn"),
                Mishearing::Unclear => "missed, with nothing to learn".into(),
            };
            if !json {
                say(harmless(&format!("{}: \"{heard}\"  {result}", bot.key)));
            }
            trials.push(json!({ "bot": bot.key, "heard": heard, "result": result }));
        }
    }
    let count = counted(learned.values().map(Vec::len).sum(), "mishearing");
    let file = (!dry_run && !learned.is_empty())
        .then(|| add_mishearings(path, &learned))
        .transpose()
        .map_err(|why| anyhow!(why))?;
    let text = match &file {
        Some(file) => format!("Added {count} to {}. A running fleet reloads it.", file.display()),
        None => format!("Found {count}, and wrote nothing."),
    };
    answer(json, json!({ "trials": trials, "learned": learned, "file": file }), text);
    Ok(())
}

async fn open_voices(providers: &Providers, fleet: &Fleet) -> anyhow::Result<Vec<(Arc<dyn Synthesizer>, VoiceStyle)>> {
    let mut distinct = Vec::new();
    for voice in fleet.bots.iter().filter_map(|bot| bot.voice.as_ref()) {
        let used = voice.tts.as_ref().and_then(|name| Some((name, fleet.speech.tts.get(name)?, &voice.style)));
        distinct.extend(used.filter(|used| distinct.len() < MOST_VOICES && !distinct.contains(used)));
    }
    ensure!(!distinct.is_empty(), "no bot has a `voice.tts` to say the name with; give a `--recording`");
    let mut opened = Vec::new();
    for (name, spec, style) in distinct {
        let synthesizer = providers.synthesizer(spec, style.voice.as_slice()).await;
        opened.push((synthesizer.with_context(|| format!("speech.tts.{name} failed"))?, style.clone()));
    }
    Ok(opened)
}

async fn speak_name(voices: &[(Arc<dyn Synthesizer>, VoiceStyle)], name: &str) -> anyhow::Result<Vec<Clip>> {
    let mut clips = Vec::new();
    for (synthesizer, style) in voices {
        for carrier @ (before, after) in CARRIERS {
            let sentence = Redactor::default().spoken(&format!("{before}{name}{after}"));
            clips.push((carrier, within(synthesizer.say(&sentence, style)).await.context("a voice failed")?));
        }
    }
    Ok(clips)
}

async fn wakes(router: &dyn RouterChain, fleet: &Fleet, bot: &Arc<BotSpec>, heard: &str) -> anyhow::Result<bool> {
    let member = |spec: &Arc<BotSpec>| Member { spec: spec.clone(), user: None, role: None };
    let place = Place { channel: ChannelId(1), parent: None, server: Some(ServerId(1)), thread_owner: None };
    let person = Person { id: UserId(1), name: "Someone".into(), kind: AccountKind::Human };
    let message = Message::plain(MessageId(1), place, Author { person, roles: Vec::new() }, heard);
    let request = RouteRequest {
        message: Arc::new(Message { medium: Medium::Aloud(Cue::default()), ..message }),
        from_operator: true,
        channel_name: None,
        names_anywhere: false,
        summons: fleet.summons.clone(),
        candidates: vec![Candidate { member: member(bot), at_home: false, following_up: false, asked_question: false }],
        others: fleet.bots.iter().filter(|other| other.key != bot.key).map(member).collect(),
    };
    let call = Call::scratch(jiff::Timestamp::now().to_zoned_datetime(fleet.timezone.clone()), 0);
    // A plugin that silences it for reasons of its own, such as quiet hours, is no mishearing.
    let is_missed = |verdict: &Verdict| matches!(verdict.reason, Reason::NotAddressed | Reason::DirectedElsewhere);
    Ok(!router.route(call, request).await?.iter().any(is_missed))
}

async fn within<T>(step: impl Future<Output = Result<T, ModelError>>) -> anyhow::Result<T> {
    Ok(timeout(STEP_WITHIN, step).await.map_err(|_| anyhow!("it took more than {STEP_WITHIN:?}"))??)
}
