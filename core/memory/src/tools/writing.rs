//! The tools that write. They write to the conversation's own scope, and as far as the bot's `learn` allows.

use greenroom_domain::{
    ports::{ApiError, Lesson},
    spec::Learn,
};

use super::{Answer, Call, refusal};
use crate::{
    desk::Desk,
    entry::{Entry, Kind, Source},
    undoing::Write,
};

impl Call<'_> {
    pub(super) async fn remember(mut self) -> Answer {
        let is_profile = self.arguments.optional("about_speaker")?.unwrap_or(false);
        let learn = if is_profile { self.bot.learn.profile } else { self.bot.learn.discoveries };
        if learn == Learn::Never {
            return Err(refusal("you are not set to remember this kind of thing"));
        }
        let mut memory = self.library.draft_of(Lesson {
            text: self.library.redactor().history_text(&self.arguments.required::<String>("text")?),
            is_profile,
            is_proposal: learn == Learn::Propose,
            bot: self.caller.bot.clone(),
            source: self.caller.person,
            cause: self.caller.cause,
            scope: self.caller.scopes.own.clone(),
        });
        self.arguments.set("name", &mut memory.name)?;
        self.arguments.set("tags", &mut memory.tags)?;
        let learned = self.library.learn(memory).await?;
        if let Some(written) = &learned {
            self.offer_veto(Write { written: written.clone(), replaced: None, content: None }, &written.text).await;
        }
        Ok(match (learned, learn) {
            (_, Learn::Propose) => "Proposed. It is remembered once an operator accepts it.".into(),
            (None, _) => "That is known already.".into(),
            _ => "Remembered.".into(),
        })
    }

    pub(super) async fn add_to_journal(mut self) -> Answer {
        let mut entry = Entry { text: self.arguments.required("text")?, ..self.draft(Kind::Journal)? };
        self.arguments.set("title", &mut entry.name)?;
        self.arguments.set("tags", &mut entry.tags)?;
        let (entry, _) = self.library.desk().await?.save(None, entry, None).await?;
        self.offer_veto(Write { written: entry.clone(), replaced: None, content: None }, &entry.text).await;
        Ok(format!("Recorded, with the id {}.", entry.id))
    }

    pub(super) async fn set_fact(mut self) -> Answer {
        let (name, text) = (self.arguments.required("key")?, self.arguments.required("value")?);
        let note = self.arguments.optional("note")?.unwrap_or_default();
        let draft = Entry { name, text, note, ..self.draft(Kind::Fact)? };
        let desk = self.library.desk().await?;
        let (old, new) = self.over_its_namesake(&desk, draft).await?;
        let (fact, _) = desk.save(old.clone(), new, None).await?;
        drop(desk);
        self.offer_veto(Write { written: fact.clone(), replaced: old, content: None }, &fact.text).await;
        Ok("Set.".into())
    }

    pub(super) async fn write_file(mut self) -> Answer {
        let draft = Entry { name: self.arguments.required("name")?, ..self.draft(Kind::File)? };
        let text: String = self.arguments.required("text")?;
        let upload = self.library.prepare_upload(&draft.name, text.as_bytes()).await?;
        let desk = self.library.desk().await?;
        let (old, new) = self.over_its_namesake(&desk, draft).await?;
        let content = self.content_to_keep(old.as_ref()).await;
        let (file, _) = desk.save_file(old.clone(), new, upload).await?;
        drop(desk);
        self.offer_veto(Write { written: file.clone(), replaced: old, content }, &text).await;
        Ok(format!("Written, with the id {}.", file.id))
    }

    /// Only a memory can wait for an operator, so a bot that must propose writes nothing else.
    fn draft(&self, kind: Kind) -> Result<Entry, ApiError> {
        let caller = self.caller;
        match self.bot.learn.discoveries {
            Learn::Never => Err(refusal("you are not set to keep anything")),
            Learn::Propose => Err(refusal("you may only propose memories; use `remember`")),
            Learn::Always | Learn::Chooses | Learn::Tools => Ok(Entry {
                actor: caller.bot.to_string(),
                from: Some(Source { user: caller.person, bot: caller.bot.clone(), message: caller.cause }),
                ..Entry::new(kind, caller.scopes.own.clone(), self.library.backstage.now())
            }),
        }
    }

    /// A bot replaces only what a bot wrote in this scope, and only what it may see.
    async fn over_its_namesake(&self, desk: &Desk, draft: Entry) -> Result<(Option<Entry>, Entry), ApiError> {
        let Some(old) = desk.called_in(draft.kind, &draft.name, Some(&draft.scope)).await? else {
            return Ok((None, draft));
        };
        if old.from.is_none() || !self.filter(&[old.kind]).admits(&old) {
            return Err(refusal("that name cannot be used here; choose another"));
        }
        let Entry { text, note, actor, from, .. } = draft;
        Ok((Some(old.clone()), Entry { text, note, actor, from, ..old }))
    }
}
