//! What bots learn, kept in the scope in which they learned it.

use std::sync::Arc;

use greenroom_domain::ports::{ApiError, Lesson};

use crate::{
    catalog::Filter,
    embedding::Asker,
    entry::{Category, Entry, Kind, Source, State},
    keys::Spot,
    library::Library,
    likeness::adds_nothing,
    limits,
    searching::{LONGEST_QUERY, opening},
};

const MATCHES_COMPARED: usize = 8;
const PROFILE_FACTS_COMPARED: usize = 200;

impl Library {
    pub fn draft_of(&self, lesson: Lesson) -> Entry {
        let Lesson { text, is_profile, is_proposal, bot, source, cause, scope } = lesson;
        Entry {
            text: text.as_str().into(),
            category: if is_profile { Category::Profile } else { Category::Discovery },
            about: is_profile.then(|| source.to_string()).into_iter().collect(),
            state: if is_proposal { State::Proposed } else { State::Active },
            from: Some(Source { user: source, bot, message: cause }),
            ..Entry::new(Kind::Memory, scope, self.backstage.now())
        }
    }

    /// Adds a memory and returns it, unless one in the very same scope says it already.
    pub async fn learn(self: &Arc<Self>, new: Entry) -> Result<Option<Entry>, ApiError> {
        let new = limits::vet(new, &self.redactor())?;
        let question = opening(&new.text, LONGEST_QUERY);
        let meaning = self.meaning(question, Asker::Turn).await;
        let desk = self.desk().await?;
        let meaning = meaning.filter(|meaning| desk.catalog.read().model.as_ref() == Some(&meaning.model));
        let vector = meaning.as_ref().map(|meaning| meaning.vector.clone());

        let mut states = vec![State::Active];
        // What an operator has yet to judge, or has rejected, is not proposed again.
        states.extend([State::Proposed, State::Rejected].into_iter().filter(|_| new.state == State::Proposed));
        let bot = new.from.as_ref().map(|from| from.bot.clone());
        let filter = Filter { kinds: vec![Kind::Memory], states, scopes: Some(vec![new.scope.clone()]), bot };
        // "Likes tea" is news about each person of whom it is said.
        let subject = new.subjects().next().filter(|_| new.category == Category::Profile);
        let rivals: Vec<Entry> = match subject {
            Some(person) => {
                let ids: Vec<u64> = {
                    let catalog = desk.catalog.read();
                    let profile = catalog.registers.profile(person).filter(|id| catalog.admits(*id, &filter));
                    profile.take(PROFILE_FACTS_COMPARED).collect()
                };
                desk.entries(&ids, &filter).await?
            }
            None => {
                let matches = self.search(question.into(), meaning, &filter, MATCHES_COMPARED).await?;
                matches.into_iter().map(|found| found.entry).collect()
            }
        };
        let is_known = rivals.iter().any(|old| {
            let theirs = desk.catalog.read().vector(Spot::of(old, 0));
            let similarity = vector.as_ref().zip(theirs).map(|(ours, theirs)| ours.similarity(&theirs));
            adds_nothing(&new.text, &old.text, similarity)
        });
        if is_known { Ok(None) } else { Ok(Some(desk.save(None, new, None).await?.0)) }
    }
}
