//! What a turn is given, and what a member is given for its part in one.

use std::sync::Arc;

use greenroom_conversation::serves;
use greenroom_domain::{
    ports::Member,
    spec::{BotSpec, ModelChoice},
    *,
};
use greenroom_turn::Brief;

use crate::{plugin_state::Immediate, shared::Shared};

pub fn brief(shared: &Shared, turn: Turn) -> Option<Brief> {
    let (generation, features) = (shared.generation(), shared.features.read().clone());
    let (bot, place) = (generation.bot(&turn.key.bot)?, turn.trigger.place);
    let neighbours = generation.bots.iter().filter(|other| serves(&other.spec, &place) && other.seat.can_see(&place));
    Some(Brief {
        fleet: generation.fleet.clone(),
        bot: bot.member(&place),
        others: neighbours.filter(|other| other.key() != bot.key()).map(|other| other.member(&place)).collect(),
        link: bot.seat.link.clone(),
        store: shared.store.clone(),
        persona: bot.persona.clone(),
        models: generation.options(&models(shared, &bot.spec, turn.trigger.aloud), turn.trigger.aloud),
        redactor: generation.redactor.clone(),
        call: generation.call(Arc::new(Immediate(shared.store.clone(), shared.epoch()))),
        features: features.all,
        toolbox: features.toolbox?,
        leaders: Vec::new(),
        part: String::new(),
        turn,
    })
}

/// A member is shown its task and the message's files, and nothing of the conversation.
pub fn understudy(shared: &Shared, leader: &Brief, member: &BotKey, call: &str, task: &str) -> Option<Brief> {
    let generation = shared.generation();
    let spec = generation.fleet.bot_or_member(member)?.clone();
    let persona = generation.bot(member).map(|bot| &bot.persona).or(generation.member_personas.get(member))?.clone();
    let (mut turn, name) = (leader.turn.clone(), &leader.bot.spec.name);
    // How the work began decides whom its members may delegate to.
    let reason = turn.trigger.occasion.as_ref().map_or(Reason::Handoff, |occasion| occasion.reason);
    let occasion = Occasion { reason, name: name.clone(), is_isolated: true, is_private: true };
    let row = HistoryRow::new(turn.key.cause, Author::from_elsewhere(name), leader.redactor.history_text(task));
    turn.trigger = Trigger { row, quoted: None, errand: None, occasion: Some(occasion), ..turn.trigger };
    Some(Brief {
        turn,
        fleet: generation.fleet.clone(),
        others: Vec::new(),
        link: leader.link.clone(),
        store: leader.store.clone(),
        persona,
        models: generation.options(&spec.models, false),
        redactor: generation.redactor.clone(),
        call: leader.call.clone(),
        features: leader.features.clone(),
        toolbox: leader.toolbox.clone(),
        leaders: leader.leaders.iter().chain([&leader.bot.spec.key]).cloned().collect(),
        part: format!("{}{call}/{member}/", leader.part),
        bot: Member { spec, user: None, role: None },
    })
}

fn models(shared: &Shared, bot: &BotSpec, aloud: bool) -> Vec<ModelChoice> {
    let Some(voice) = bot.voice.as_ref().filter(|_| aloud) else { return bot.models.clone() };
    let chosen = shared.rooms().and_then(|rooms| rooms.chosen_model(&bot.key));
    let Some(mut chosen) = bot.all_models().find(|choice| Some(&choice.model) == chosen.as_ref()).cloned() else {
        return voice.models.clone();
    };
    let cap = voice.models.iter().map(|choice| choice.settings.max_tokens).max();
    chosen.settings.max_tokens = chosen.settings.max_tokens.min(cap.unwrap_or(usize::MAX));
    vec![chosen]
}
