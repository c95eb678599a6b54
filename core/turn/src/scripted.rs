//! Replies that none of the brief's models writes: a card's greeting, and what a feature answers in their place.

use greenroom_domain::{
    Outcome, RawOutput, Reason, TextReply,
    ports::{Portrayal, Role, StoreResult},
    spec::ModelSettings,
};

use crate::{Brief, Material, Work, gather, portrayal::greeting, prompt::draft, reply::Reply};

/// The greeting at `position` among a card's, as the persona plugins shape it. Empty if there is none.
pub async fn greet(brief: &Brief, position: usize) -> StoreResult<Result<TextReply, Outcome>> {
    let Some(greeting) = greeting(brief, position) else { return Ok(Ok(TextReply::default())) };
    let Material { trigger, speaker_persona, .. } = gather(brief, false).await?;
    let portrayal = Portrayal { greeting: Some(greeting), speaker_persona, lore: Vec::new() };
    let mut draft = draft(brief, Material::new(String::new(), trigger, false), portrayal);
    draft.prompt.lines.clear();
    let shaped = brief.persona.shape_prompt(brief.call.clone(), draft.scene, draft.prompt).await;
    Ok(shaped.map_err(|failure| Outcome::failed(Reason::PluginFailed, failure)).map(|shaped| {
        let greeting = shaped.lines.iter().rfind(|line| line.role == Role::Assistant);
        brief.redactor.reply(greeting.map_or("", |line| &line.text))
    }))
}

/// Puts a whole reply that no model of the brief wrote through cleanup, the persona plugins, review and the guard.
pub async fn present(work: Work<'_>, output: &RawOutput) -> Result<TextReply, Outcome> {
    let material = Material::new(String::new(), work.brief.turn.trigger.row.clone(), false);
    let portrayal = Portrayal { greeting: None, speaker_persona: None, lore: Vec::new() };
    let mut reply = Reply::new(work, draft(work.brief, material, portrayal).scene, &ModelSettings::default());
    reply.push(output).await?;
    work.observer.marked(reply.asides());
    reply.finish().await
}
