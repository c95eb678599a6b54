//! The `openai` provider of embeddings.

use async_trait::async_trait;
use greenroom_domain::{
    Secret,
    ports::{Embedder, ModelError},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    decode::Failure,
    endpoint::{Endpoint, ask},
};
use crate::{embeddings::normalised, http::Http};

/// The most that Hugging Face's server takes by default.
const MAX_TEXTS: usize = 32;
const MAX_ANSWER_BYTES: usize = 8 << 20;
/// The server's window is unknown. Texts are cut to the first of these, and to the next if it finds one too long.
const CUTS: [usize; 3] = [2000, 750, 250];
const TOO_LONG_PHRASES: [&str; 6] =
    ["context length", "context size", "too large", "too long", "maximum input length", "must have less than"];

pub(crate) struct ServedEmbedder(Endpoint);

#[derive(Deserialize)]
struct Embeddings {
    data: Vec<Embedding>,
}

#[derive(Deserialize)]
struct Embedding {
    index: Option<usize>,
    embedding: Vec<f32>,
}

impl ServedEmbedder {
    pub(crate) fn new(http: &Http, url: &str, model: &str, key: Option<&Secret>) -> Result<Self, ModelError> {
        let endpoint = Endpoint::new(http, url, &["embeddings"], model, key)?;
        Ok(Self(Endpoint { settings: "that `model` is an embedding model, and that the server offers it", ..endpoint }))
    }

    async fn request(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, ModelError> {
        for cut in CUTS {
            // OpenAI refuses an empty text.
            let shortened = texts.iter().map(|text| &text[..text.floor_char_boundary(cut)]);
            let input: Vec<_> = shortened.map(|text| if text.is_empty() { " " } else { text }).collect();
            let request = self.0.post().json(&json!({ "model": self.0.server.model, "input": input }));
            match ask(request, MAX_ANSWER_BYTES).await {
                Ok(answer) => return self.read(&answer.body, texts.len()),
                Err(failure) if is_too_long(&failure) => {}
                Err(failure) => return Err(self.0.explain(failure)),
            }
        }
        let name = self.0.name();
        Err(ModelError::Refused(format!("{name} finds even short texts too long; raise its window or its batch size")))
    }

    fn read(&self, body: &[u8], count: usize) -> Result<Vec<Vec<f32>>, ModelError> {
        if body.len() > MAX_ANSWER_BYTES {
            return Err(self.broken(&format!("sent over {} MiB; check `url` and `model`", MAX_ANSWER_BYTES >> 20)));
        }
        let body = String::from_utf8_lossy(body);
        let body = body.trim_start_matches('\u{feff}').trim_start();
        let Embeddings { data } = serde_json::from_str(body).map_err(|_| self.not_embeddings(body))?;
        if data.len() != count {
            return Err(self.broken(&format!("sent {} vectors for {count} texts; see its log", data.len())));
        }
        let mut vectors = vec![Vec::new(); count];
        for (position, Embedding { index, embedding }) in data.into_iter().enumerate() {
            let place = vectors.get_mut(index.unwrap_or(position)).filter(|place| place.is_empty());
            *place.ok_or_else(|| self.broken("sent a vector with a wrong or repeated `index`; see its log"))? =
                normalised(embedding).ok_or_else(|| self.broken("sent an empty vector; check `model`"))?;
        }
        Ok(vectors)
    }

    fn not_embeddings(&self, body: &str) -> ModelError {
        match serde_json::from_str::<Value>(body) {
            Ok(answer) if !answer["error"].is_null() => {
                self.0.explain(Failure::Reported { body: body.into(), after_text: false })
            }
            _ if body.starts_with('<') => self.0.explain(Failure::WebPage),
            _ => self.broken("sent no embeddings in OpenAI's format; check `url`, which for most servers ends in /v1"),
        }
    }

    fn broken(&self, what: &str) -> ModelError {
        ModelError::Broken(format!("{} {what}", self.0.name()))
    }
}

#[async_trait]
impl Embedder for ServedEmbedder {
    async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>, ModelError> {
        let mut vectors = Vec::with_capacity(texts.len());
        for batch in texts.chunks(MAX_TEXTS) {
            vectors.extend(self.request(batch).await?);
        }
        if vectors.iter().any(|vector| vector.len() != vectors[0].len()) {
            return Err(self.broken("sent vectors of different lengths; see its log"));
        }
        Ok(vectors)
    }
}

fn is_too_long(failure: &Failure) -> bool {
    let says_so = |body: &str| TOO_LONG_PHRASES.iter().any(|phrase| body.to_lowercase().contains(phrase));
    matches!(failure, Failure::Status { status: 400 | 413 | 422 | 500, body, .. } if says_so(body))
}
