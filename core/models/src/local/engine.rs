//! Makes one reply: renders the prompt, reads the part that is new, then samples until something ends it.

use std::{fmt::Display, path::Path, sync::Arc};

use greenroom_domain::{
    RawOutput,
    ports::{ChatRequest, ModelError, ModelEvent},
};

use super::{
    architecture::Architecture,
    files::{self, ModelFolder},
    network::{Context, Network},
    prefixes::Prefixes,
    sampler::{Recommended, Sampler},
    stops::StopScanner,
    template::ChatTemplate,
    vocabulary::Vocabulary,
    weights::Weights,
    worker::{Generator, Listener},
};

/// Prompt tokens read between two reports of progress, which are also the chances to cancel.
pub(super) const PROMPT_STEP: usize = 64;
/// The memory for earlier prompts' attention caches.
const PREFIX_BYTES: usize = 1 << 30;

pub(super) struct Engine {
    network: Network,
    vocabulary: Arc<Vocabulary>,
    template: ChatTemplate,
    recommended: Recommended,
    end_tokens: Vec<u32>,
    prefixes: Prefixes<Context>,
}

impl Engine {
    pub(super) fn load(path: &Path) -> Result<Self, String> {
        let folder = ModelFolder(path);
        let config = folder.json(files::CONFIG)?;
        let architecture = Architecture::read(&config)?;
        let generation = folder.json_if_present(files::GENERATION_CONFIG)?;
        let tokenizer_config = folder.json_if_present(files::TOKENIZER_CONFIG)?;
        let template = ChatTemplate::new(folder.chat_template()?, &tokenizer_config)?;
        let vocabulary = Vocabulary::new(&folder.bytes(files::TOKENIZER)?)?;
        let end_tokens = [&config, &generation]
            .into_iter()
            .map(|file| &file["eos_token_id"])
            .flat_map(|ids| ids.as_array().map_or(std::slice::from_ref(ids), Vec::as_slice))
            .filter_map(|id| u32::try_from(id.as_u64()?).ok())
            .chain(files::named_token(&tokenizer_config, "eos_token").and_then(|token| vocabulary.id(token)))
            .collect();
        let weights = Weights::open(path, &folder.weight_files()?)?;
        Ok(Self {
            prefixes: Prefixes::new(PREFIX_BYTES / architecture.cache_bytes_per_token()),
            network: Network::load(architecture, &weights).map_err(|error| error.to_string())?,
            vocabulary: Arc::new(vocabulary),
            template,
            recommended: Recommended::read(&generation),
            end_tokens,
        })
    }

    pub(super) fn vocabulary(&self) -> Arc<Vocabulary> {
        Arc::clone(&self.vocabulary)
    }

    pub(super) fn prompt(&self, request: &ChatRequest) -> Result<Vec<u32>, ModelError> {
        let mut request = request.clone();
        for text in request.messages.iter_mut().map(|message| &mut message.text).chain([&mut request.system]) {
            *text = self.vocabulary.defuse(text).map_err(broken)?;
        }
        let prompt = self.vocabulary.encode(&self.template.render(&request)?).map_err(broken)?;
        if prompt.is_empty() { Err(broken("its chat template gave an empty prompt")) } else { Ok(prompt) }
    }

    /// How many tokens the reply may have.
    fn room_after(&self, prompt: &[u32], request: &ChatRequest) -> Result<usize, ModelError> {
        let (allowed, possible) = (request.settings.context_tokens, self.network.window());
        match allowed.min(possible).saturating_sub(prompt.len()) {
            0 => {
                let remedy = if allowed < possible {
                    format!("`context_tokens` is {allowed}; raise it, or shorten the persona")
                } else {
                    format!("the model holds {possible}; set `context_tokens` no higher, or shorten the persona")
                };
                Err(ModelError::ContextOverflow(format!("the prompt has {} tokens, but {remedy}", prompt.len())))
            }
            room => Ok(room.min(request.settings.max_tokens)),
        }
    }

    fn write(
        &self,
        request: &ChatRequest,
        context: &mut Context,
        mut logits: Vec<f32>,
        room: usize,
        listener: &dyn Listener,
    ) -> Result<usize, ModelError> {
        let mut sampler = Sampler::new(&request.settings, &self.recommended);
        let mut spelling = self.vocabulary.speller();
        let mut stops = StopScanner::new(&request.settings.stop);
        let mut written = 0;
        while written < room && !listener.has_left() {
            let token = sampler.pick(logits).map_err(broken)?;
            written += 1;
            if self.end_tokens.contains(&token) {
                break;
            }
            let text = stops.push(&spelling.step(token).map_err(broken)?.unwrap_or_default());
            listener.send(if text.is_empty() { ModelEvent::Working } else { ModelEvent::Text(RawOutput::new(text)) });
            if stops.has_stopped() || written == room {
                break;
            }
            logits = self.network.read(context, &[token]).map_err(broken)?;
        }
        let rest = stops.finish();
        if !rest.is_empty() {
            listener.send(ModelEvent::Text(RawOutput::new(rest)));
        }
        Ok(written)
    }
}

impl Generator for Engine {
    fn max_events(&self) -> usize {
        // At most one for each token, then held-back text and the usage.
        self.network.window() + 2
    }

    fn generate(&mut self, request: &ChatRequest, listener: &dyn Listener) -> Result<(), ModelError> {
        let prompt = self.prompt(request)?;
        let room = self.room_after(&prompt, request)?;
        // The last token is always read afresh, because its logits start the reply.
        let known = self.prefixes.longest_match(&prompt[..prompt.len() - 1]);
        let mut context = known.map_or(Ok(Context::default()), |(it, length)| it.copy_first(length)).map_err(broken)?;
        let reused = context.as_ref().len();
        tracing::debug!(tokens = prompt.len(), reused, "the local model reads a prompt");

        let mut logits = Vec::new();
        for step in prompt[reused..].chunks(PROMPT_STEP).take_while(|_| !listener.has_left()) {
            logits = self.network.read(&mut context, step).map_err(broken)?;
            listener.send(ModelEvent::Working);
        }
        let written = self.write(request, &mut context, logits, room, listener)?;
        listener.send(ModelEvent::Usage { prompt_tokens: prompt.len() as u64, reply_tokens: written as u64 });
        // Kept after a cancellation too, so that a prompt that timed out gets further on its next try.
        self.prefixes.keep(context);
        Ok(())
    }

    fn recover(&mut self) {
        self.prefixes.clear();
    }
}

fn broken(cause: impl Display) -> ModelError {
    ModelError::Broken(format!("the local model failed: {cause}"))
}
