//! An embedding model that knows a few topics.

use super::*;

/// Texts are alike when they have a word of the same topic.
const TOPICS: [&[&str]; 3] = [&["cat", "feline"], &["boat", "vessel"], &["tea", "brew"]];

#[derive(Clone, Default)]
pub struct Model {
    pub health: watch::Sender<Health>,
    /// Each request's texts.
    pub asked: watch::Sender<Vec<Vec<String>>>,
    name: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Health {
    #[default]
    Well,
    Dead,
    /// Answers nothing that has this word until its health changes.
    HangsOn(&'static str),
    Refuses(&'static str),
    /// Gives longer vectors.
    Wider,
}

impl Model {
    pub fn texts_asked(&self) -> Vec<String> {
        self.asked.borrow().concat()
    }

    pub async fn is_asked(&self, word: &str) {
        let has_it = |asked: &Vec<Vec<String>>| asked.iter().flatten().any(|text| text.contains(word));
        self.asked.subscribe().wait_for(has_it).await.unwrap();
    }
}

#[async_trait]
impl Embedders for Model {
    async fn open(&self, spec: &EmbeddingSpec) -> Result<Arc<dyn Embedder>, ModelError> {
        match spec {
            EmbeddingSpec::Local(LocalSource::Hub { repo, .. }) if repo != "missing" => {
                Ok(Arc::new(Self { name: repo.clone(), ..self.clone() }))
            }
            _ => Err(ModelError::Refused("there is no such model".into())),
        }
    }
}

#[async_trait]
impl Embedder for Model {
    async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>, ModelError> {
        self.asked.send_modify(|asked| asked.push(texts.clone()));
        let has = |word: &str| texts.iter().any(|text| text.contains(word));
        let is_free = |health: &Health| !matches!(health, Health::HangsOn(word) if has(word));
        let health = *self.health.subscribe().wait_for(is_free).await.unwrap();
        let length = match health {
            Health::Dead => return Err(ModelError::Unavailable("it cannot be reached".into())),
            Health::Refuses(word) if has(word) => return Err(ModelError::Refused("not that".into())),
            Health::Wider => 512,
            _ => 256,
        };
        let embed = |text: &String| {
            let words = crate::likeness::words(text);
            let topic = TOPICS.iter().position(|topic| words.iter().any(|word| topic.contains(&word.as_str())));
            let own = text.bytes().fold(0, |hash, byte| (hash * 31 + usize::from(byte)) % 251) + TOPICS.len();
            let mut vector = vec![0.0; length];
            // So that two models' vectors mean nothing to each other.
            vector[(topic.unwrap_or(own) + self.name.len()) % length] = 1.0;
            vector
        };
        Ok(texts.iter().map(embed).collect())
    }
}
