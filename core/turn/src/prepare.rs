//! From the sources of context to the prompt that the persona plugins have shaped.

use std::sync::Arc;

use greenroom_domain::{
    Outcome, Reason,
    ports::{Image, Prompt, Scene, StoreResult},
};

use crate::{Brief, Material, ModelOption, attachments, attempt::Fault, history, portrayal::portray, prompt::draft};

const ALOUD: &str = "\n\nThis is a voice call, so answer in one to three short spoken sentences.";

#[derive(Clone)]
pub struct Prepared {
    pub scene: Arc<Scene>,
    pub prompt: Prompt,
    pub essential: usize,
    pub images: Vec<Image>,
}

pub async fn prepare(brief: &Brief, option: &ModelOption) -> Result<Prepared, Fault> {
    let mut material = gather(brief, option.choice.settings.vision).await.map_err(Fault::Store)?;
    let images = material.images.take().unwrap_or_default();
    let portrayal = portray(brief, &material, option);
    let mut draft = draft(brief, material, portrayal);
    let (scene, prompt) = (draft.scene.clone(), std::mem::take(&mut draft.prompt));
    let prompt = brief.persona.shape_prompt(brief.call.clone(), scene.clone(), prompt).await;
    let prompt = prompt.map_err(|failure| Outcome::failed(Reason::PluginFailed, failure))?;
    Ok(Prepared { scene, essential: draft.essential_in(&prompt), prompt, images })
}

/// The persona, the history, what the features add, and the files.
pub async fn gather(brief: &Brief, takes_images: bool) -> StoreResult<Material> {
    let mut system = brief.bot.spec.persona.clone();
    for file in &brief.bot.spec.context_files {
        system.extend([if system.is_empty() { "" } else { "\n\n" }, file.text.trim()]);
    }
    let mut material = Material::new(brief.redactor.mask(&system), brief.turn.trigger.row.clone(), takes_images);
    material.quoted.clone_from(&brief.turn.trigger.quoted);
    for feature in brief.features.iter() {
        feature.prepare(brief).await?;
    }
    history::contribute(brief, &mut material).await?;
    for feature in brief.features.iter() {
        feature.contribute(brief, &mut material).await?;
    }
    attachments::contribute(brief, &mut material).await;
    if brief.is_aloud() {
        material.system.push_str(ALOUD);
    }
    Ok(material)
}
