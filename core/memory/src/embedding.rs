//! The embedding model as queries see it: open or not, well or not, and never worth a long wait.

use std::{sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use greenroom_domain::{
    ports::{Embedder, Embedders, ModelError},
    spec::{EmbeddingSpec, LocalSource},
};
use greenroom_recall::Vector;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::{sync::watch, time::timeout};

use crate::library::Library;

pub const TURN_WAITS: Duration = Duration::from_secs(1);
const OPERATOR_WAITS: Duration = Duration::from_secs(15);

pub struct Embedding {
    pub embedders: Arc<dyn Embedders>,
    pub opened: Mutex<Option<Opened>>,
    pub troubles: Mutex<Troubles>,
    /// How many are being embedded. Indexing gives way to them.
    pub queries: watch::Sender<usize>,
}

#[derive(Clone)]
pub struct Opened {
    pub spec: EmbeddingSpec,
    pub embedder: Arc<dyn Embedder>,
}

#[derive(Default)]
pub struct Troubles {
    /// While this stands, turns do not ask the model.
    pub queries: Option<String>,
    pub indexing: Option<String>,
}

/// Who is waiting for a query.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asker {
    Turn,
    Operator,
}

pub struct Meaning {
    pub model: String,
    pub vector: Vector,
}

#[derive(Serialize, Deserialize)]
pub struct StoredVector {
    model: String,
    vector: String,
}

impl Embedding {
    pub fn new(embedders: Arc<dyn Embedders>) -> Self {
        Self { embedders, opened: Mutex::default(), troubles: Mutex::default(), queries: watch::Sender::default() }
    }

    pub fn trouble(&self) -> Option<String> {
        let troubles = self.troubles.lock();
        troubles.indexing.clone().or_else(|| troubles.queries.clone())
    }
}

impl Library {
    /// Absent when keywords must do.
    pub async fn meaning(&self, text: &str, asker: Asker) -> Option<Meaning> {
        let opened = self.embedding.opened.lock().clone()?;
        let is_shunned = asker == Asker::Turn && self.embedding.troubles.lock().queries.is_some();
        if is_shunned || self.backstage.fleet().memory.embeddings.as_ref() != Some(&opened.spec) {
            return None;
        }
        let _asking = Asking::new(&self.embedding.queries);
        match opened.embed(vec![text.into()], if asker == Asker::Turn { TURN_WAITS } else { OPERATOR_WAITS }).await {
            Ok(mut vectors) => Some(Meaning { model: identity(&opened.spec), vector: vectors.pop()? }),
            Err(error) => {
                self.report_embedding(|troubles| troubles.queries = Some(error.to_string()));
                self.unindexed.notify_one();
                None
            }
        }
    }

    pub fn report_embedding(&self, change: impl FnOnce(&mut Troubles)) {
        let before = self.embedding.trouble();
        change(&mut self.embedding.troubles.lock());
        let trouble = self.embedding.trouble();
        if trouble != before {
            self.alert("the embedding model", trouble.map(|cause| format!("{cause}; recall goes on by keywords")));
        }
    }
}

impl Opened {
    pub async fn embed(&self, texts: Vec<String>, within: Duration) -> Result<Vec<Vector>, ModelError> {
        let count = texts.len();
        let late = |_| ModelError::Unavailable(format!("it gave no answer within {} s", within.as_secs()));
        let vectors = timeout(within, self.embedder.embed(texts)).await.map_err(late)??;
        let length = vectors.first().map_or(0, Vec::len).max(1);
        let is_sound = |vector: &Vec<f32>| vector.len() == length && vector.iter().all(|number| number.is_finite());
        if vectors.len() != count || !vectors.iter().all(is_sound) {
            return Err(ModelError::Broken("it did not give one vector for each text".into()));
        }
        Ok(vectors.iter().map(|vector| Vector::new(vector)).collect())
    }
}

struct Asking<'a>(&'a watch::Sender<usize>);

impl<'a> Asking<'a> {
    fn new(queries: &'a watch::Sender<usize>) -> Self {
        queries.send_modify(|queries| *queries += 1);
        Self(queries)
    }
}

impl Drop for Asking<'_> {
    fn drop(&mut self) {
        self.0.send_modify(|queries| *queries -= 1);
    }
}

impl StoredVector {
    pub fn new(model: &str, vector: &Vector) -> Self {
        Self { model: model.into(), vector: BASE64_STANDARD.encode(vector.to_bytes()) }
    }

    pub fn of_model(&self, model: &str) -> Option<Vector> {
        Vector::from_bytes(&BASE64_STANDARD.decode((self.model == model).then_some(&self.vector)?).ok()?)
    }
}

/// Vectors can be compared only when this is equal.
pub fn identity(spec: &EmbeddingSpec) -> String {
    match spec {
        EmbeddingSpec::Local(LocalSource::Hub { repo, revision: None }) => format!("local {repo}"),
        EmbeddingSpec::Local(LocalSource::Hub { repo, revision: Some(revision) }) => format!("local {repo}@{revision}"),
        // However the fleet's file was named on the command line.
        EmbeddingSpec::Local(LocalSource::Folder(folder)) => {
            format!("local {}", std::path::absolute(folder).as_deref().unwrap_or(folder).display())
        }
        EmbeddingSpec::OpenAi { url, model, .. } => format!("openai {model} at {url}"),
    }
}
