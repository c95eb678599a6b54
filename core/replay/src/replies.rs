//! Runs the fleet's recorded replies through a persona or speech plugin.

use std::{collections::HashMap, sync::Arc};

use greenroom_domain::{
    BotKey, Message,
    ports::{Member, PersonaChain, PluginFailure, PluginHost, PluginLoadError, Scene, SpeechChain, Traffic},
    spec::{BotSpec, Fleet, PluginSpec},
};

use crate::{Recording, compile};

pub struct ReplyChange {
    pub message: Arc<Message>,
    pub bot: BotKey,
    pub was: Result<String, PluginFailure>,
    pub would_be: Result<String, PluginFailure>,
}

#[derive(Clone)]
enum Chain {
    Persona(Arc<dyn PersonaChain>),
    Speech(Arc<dyn SpeechChain>),
}

/// Compares each bot of `candidate` with its namesake in `current`. Returns how many replies were compared.
///
/// A model's own text is not recorded, so the persona plugins that are new get each reply as it was posted. Speech
/// starts from the posted text anyway, so both of its chains run whole.
pub async fn shape_again(
    host: &dyn PluginHost,
    current: &Fleet,
    candidate: &Fleet,
    recording: &Recording,
    mut changed: impl FnMut(ReplyChange),
) -> Result<usize, Vec<PluginLoadError>> {
    let pairs: Vec<_> = candidate.bots.iter().filter_map(|new| Some((current.bot(&new.key)?, new))).collect();
    let added = |(old, new): &(&Arc<BotSpec>, &Arc<BotSpec>)| {
        let added: Vec<_> =
            new.plugins.persona.iter().filter(|it| !old.plugins.persona.contains(it)).cloned().collect();
        (!added.is_empty()).then(|| (new.key.clone(), added))
    };
    let (reshaped, added): (Vec<BotKey>, Vec<Vec<PluginSpec>>) = pairs.iter().filter_map(added).unzip();
    let personas = compile(added.iter(), async |chain| host.persona(chain).await.map(Chain::Persona)).await?;
    let respoken: Vec<_> = pairs.iter().filter(|(old, new)| old.plugins.speech != new.plugins.speech).collect();
    let speech = async |chain: &Vec<PluginSpec>| host.speech(chain).await.map(Chain::Speech);
    let old_speech = compile(respoken.iter().map(|(old, _)| &old.plugins.speech), &speech).await?;
    let new_speech = compile(respoken.iter().map(|(_, new)| &new.plugins.speech), &speech).await?;

    let mut trials: HashMap<BotKey, Vec<(Option<Chain>, Chain)>> = HashMap::new();
    for (bot, chain) in reshaped.into_iter().zip(personas) {
        trials.entry(bot).or_default().push((None, chain));
    }
    for (((bot, _), old), new) in respoken.into_iter().zip(old_speech).zip(new_speech) {
        trials.entry(bot.key.clone()).or_default().push((Some(old), new));
    }

    let mut compared = 0;
    for traffic in recording.traffic().filter(|traffic| traffic.is_reply && !trials.is_empty()) {
        let Some(scene) = scene(candidate, recording, traffic).map(Arc::new) else { continue };
        let (bot, text) = (&scene.bot.spec.key, &traffic.message.text);
        let shape = async |chain: &Chain, is_candidate: bool| {
            let mut call = recording.call(candidate, traffic);
            if !is_candidate {
                call.state = recording.baseline_state();
            }
            let mut shaper = match chain {
                Chain::Persona(chain) => chain.begin_reply(call, scene.clone()),
                Chain::Speech(chain) => chain.begin_speech(call, bot.clone()),
            };
            shaper.shape(text.clone(), true).await.map(|shaped| shaped.text)
        };
        for (old, new) in trials.get(bot).into_iter().flatten() {
            let was = match old {
                Some(old) => shape(old, false).await,
                None => Ok(text.clone()),
            };
            let would_be = shape(new, true).await;
            compared += 1;
            if was != would_be {
                changed(ReplyChange { message: Arc::new(traffic.message.clone()), bot: bot.clone(), was, would_be });
            }
        }
    }
    Ok(compared)
}

fn scene(fleet: &Fleet, recording: &Recording, Traffic { message, on_behalf_of, .. }: &Traffic) -> Option<Scene> {
    let mut others: Vec<Member> = fleet.bots.iter().filter_map(|bot| recording.member(bot, &message.place)).collect();
    let bot = others.remove(others.iter().position(|bot| bot.user == Some(message.author.id()))?);
    let speaker = on_behalf_of.as_ref().unwrap_or(&message.author).person.clone();
    let channel_name = fleet.channel_at(&message.place).map(|channel| channel.name.clone());
    Some(Scene {
        bot,
        others,
        people: vec![speaker.clone()],
        speaker,
        labels: Vec::new(),
        place: message.place,
        channel_name,
        portrayal: Default::default(),
    })
}
