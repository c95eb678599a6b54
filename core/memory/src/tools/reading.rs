//! The tools that read. What the caller may not see reads exactly as what does not exist.

use greenroom_domain::ports::ApiError;

use super::{Answer, Call};
use crate::{
    catalog::Filter,
    embedding::Asker,
    entry::{Entry, Kind, Passage},
    keys,
    quoting::{self, framed, quote},
    searching::Found,
};

const LONGEST_LISTED: usize = 2500;
const PASSAGES_IN_A_PAGE: usize = 8;

impl Call<'_> {
    pub(super) async fn recall(mut self) -> Answer {
        let (query, limit) = (self.arguments.required::<String>("query")?, self.limit()?);
        let (all, _) = self.library.recall(&query, &self.filter(&Kind::ALL), limit, Asker::Turn).await?;
        Ok(self.shown(all, LONGEST_LISTED))
    }

    pub(super) async fn read_memory(mut self) -> Answer {
        let entry = self.by_id(&[Kind::Memory, Kind::Journal]).await?;
        Ok(self.shown([Found::whole(entry)], usize::MAX))
    }

    pub(super) async fn read_journal(mut self) -> Answer {
        let entries = self.newest(Kind::Journal).await?;
        Ok(self.shown(entries.into_iter().map(Found::whole), LONGEST_LISTED))
    }

    pub(super) async fn get_fact(mut self) -> Answer {
        let key: String = self.arguments.required("key")?;
        let facts = self.library.called(Kind::Fact, &key, &self.filter(&[Kind::Fact])).await?;
        Ok(self.shown(facts.into_iter().map(Found::whole), usize::MAX))
    }

    pub(super) async fn list_files(mut self) -> Answer {
        let describe = |file: &Entry| {
            let (size, is_text) = (file.content.as_ref().map_or(0, |it| it.size), file.parts > 0);
            format!(
                "- file {}, {size} bytes{} (id {})",
                quote(&file.name),
                if is_text { "" } else { ", no text" },
                file.id
            )
        };
        Ok(listing(self.newest(Kind::File).await?.iter().map(describe).collect()))
    }

    pub(super) async fn read_file(mut self) -> Answer {
        let page: usize = self.arguments.optional("page")?.unwrap_or(1);
        let file = self.by_id(&[Kind::File, Kind::Knowledge]).await?;
        let keys = keys::passages(&file);
        let pages = keys.len().div_ceil(PASSAGES_IN_A_PAGE);
        let wanted = page.checked_sub(1).and_then(|page| keys.chunks(PASSAGES_IN_A_PAGE).nth(page));
        let wanted = wanted.ok_or_else(|| ApiError::NotFound(format!("the file has {pages} pages of text")))?;
        let passages: Vec<Passage> = self.library.read_all(wanted.to_vec()).await?;
        let all = passages.into_iter().map(|passage| Found { passage: Some(passage), ..Found::whole(file.clone()) });
        Ok(format!("Page {page} of {pages}.\n{}", self.shown(all, usize::MAX)))
    }

    pub(super) fn filter(&self, kinds: &[Kind]) -> Filter {
        Filter::for_bot(self.bot, &self.caller.scopes).only(kinds)
    }

    fn limit(&mut self) -> Result<usize, ApiError> {
        Ok(self.arguments.optional::<usize>("limit")?.unwrap_or(5).clamp(1, 20))
    }

    async fn by_id(&mut self, kinds: &[Kind]) -> Result<Entry, ApiError> {
        let id = self.arguments.required("id")?;
        let entry = self.library.entries(&[id], &self.filter(kinds)).await?.pop();
        entry.ok_or_else(|| ApiError::NotFound("there is nothing with that id".into()))
    }

    async fn newest(&mut self, kind: Kind) -> Result<Vec<Entry>, ApiError> {
        let (limit, filter) = (self.limit()?, self.filter(&[kind]));
        let ids: Vec<u64> = self.library.catalog.read().cards(&filter).map(|(id, _)| id).take(limit).collect();
        Ok(self.library.entries(&ids, &filter).await?)
    }

    fn shown(&self, all: impl IntoIterator<Item = Found>, longest: usize) -> String {
        let names = |person| self.library.preferred_name(person);
        let line = |found: Found| {
            let cut = quoting::line_within(&found, &names, |line| line.len() <= longest);
            format!("{} (id {})", cut.unwrap_or_else(|| quoting::line(&found, &names)), found.entry.id)
        };
        listing(all.into_iter().map(line).collect())
    }
}

fn listing(lines: Vec<String>) -> String {
    if lines.is_empty() { "Nothing was found.".into() } else { framed(&lines) }
}
