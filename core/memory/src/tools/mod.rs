//! The memory as tools. The host names the caller, so no argument can reach another scope.

mod reading;
mod veto;
mod writing;

use std::sync::Arc;

use async_trait::async_trait;
use greenroom_domain::{
    ports::{ApiError, ToolDescription},
    spec::BotSpec,
};
use greenroom_turn::{Caller, Tool, ToolError};
use serde_json::{Map, Value, json};

use crate::{body::Body, library::Library};

#[derive(Clone, Copy)]
enum Job {
    Recall,
    MemoryRead,
    Remember,
    JournalRead,
    JournalAdd,
    FactGet,
    FactSet,
    FileList,
    FileRead,
    FileWrite,
}

struct MemoryTool {
    library: Arc<Library>,
    job: Job,
}

/// One use of a tool.
struct Call<'a> {
    library: &'a Arc<Library>,
    caller: &'a Caller<'a>,
    bot: &'a BotSpec,
    arguments: Body,
}

type Answer = Result<String, ApiError>;

/// Each is a name, a JSON type and a meaning. A name that ends in `?` may be left out.
type Parameters = &'static [(&'static str, &'static str, &'static str)];

pub fn all(library: &Arc<Library>) -> Vec<Arc<dyn Tool>> {
    use Job::*;
    let jobs = [Recall, MemoryRead, Remember, JournalRead, JournalAdd, FactGet, FactSet, FileList, FileRead, FileWrite];
    jobs.into_iter().map(|job| Arc::new(MemoryTool { library: library.clone(), job }) as _).collect()
}

impl Job {
    fn manual(self) -> (&'static str, &'static str, Parameters) {
        const LIMIT: (&str, &str, &str) = ("limit?", "integer", "How many, up to 20");
        const TAGS: (&str, &str, &str) = ("tags?", "array", "Short labels");
        match self {
            Self::Recall => (
                "recall",
                "Searches memories, the journal, facts, files and knowledge.",
                &[("query", "string", "What to look for"), LIMIT],
            ),
            Self::MemoryRead => {
                ("memory_read", "Reads a whole memory or journal entry.", &[("id", "integer", "As `recall` gave it")])
            }
            Self::Remember => (
                "remember",
                "Keeps one lasting fact for later conversations.",
                &[
                    ("text", "string", "One sentence that stands by itself"),
                    ("about_speaker?", "boolean", "Whether it is about the person whom you are answering"),
                    ("name?", "string", "A short title"),
                    TAGS,
                ],
            ),
            Self::JournalRead => ("journal_read", "Reads the newest entries of the journal.", &[LIMIT]),
            Self::JournalAdd => (
                "journal_add",
                "Records something that happened.",
                &[("text", "string", "What happened"), ("title?", "string", "A short heading"), TAGS],
            ),
            Self::FactGet => ("fact_get", "Gives the exact value of a key.", &[("key", "string", "The key")]),
            Self::FactSet => (
                "fact_set",
                "Keeps an exact value, such as an address, under a key.",
                &[("key", "string", "The key"), ("value", "string", "The value"), ("note?", "string", "What it is")],
            ),
            Self::FileList => ("file_list", "Lists the newest shared files.", &[LIMIT]),
            Self::FileRead => (
                "file_read",
                "Reads a page of a shared file's text.",
                &[("id", "integer", "As `file_list` or `recall` gave it"), ("page?", "integer", "From 1")],
            ),
            Self::FileWrite => (
                "file_write",
                "Shares a text file, or replaces one that was written here.",
                &[("name", "string", "Such as notes.md"), ("text", "string", "The whole content")],
            ),
        }
    }

    fn is_read_only(self) -> bool {
        !matches!(self, Self::Remember | Self::JournalAdd | Self::FactSet | Self::FileWrite)
    }
}

#[async_trait]
impl Tool for MemoryTool {
    fn describe(&self) -> ToolDescription {
        let (name, purpose, parameters) = self.job.manual();
        let mut properties = Map::new();
        for (name, kind, meaning) in parameters {
            let mut schema = json!({ "type": kind, "description": meaning });
            if *kind == "array" {
                schema["items"] = json!({ "type": "string" });
            }
            properties.insert(name.trim_end_matches('?').into(), schema);
        }
        let required: Vec<_> = parameters.iter().map(|(name, ..)| name).filter(|name| !name.ends_with('?')).collect();
        let parameters =
            json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
        ToolDescription {
            name: name.into(),
            purpose: purpose.into(),
            parameters,
            is_read_only: self.job.is_read_only(),
        }
    }

    async fn call(&self, caller: &Caller<'_>, arguments: Value) -> Result<String, ToolError> {
        let redactor = self.library.redactor();
        let answer = self.answer(caller, arguments).await;
        answer.map(|text| redactor.mask(&text)).map_err(|error| ToolError::Refused(redactor.mask(&error.to_string())))
    }
}

impl MemoryTool {
    async fn answer(&self, caller: &Caller<'_>, arguments: Value) -> Answer {
        let fleet = self.library.backstage.fleet();
        let bot = fleet.bot_or_member(&caller.bot).ok_or_else(|| refusal("you are no longer in the fleet"))?;
        if self.job.is_read_only() && bot.recall.entries == 0 {
            return Err(refusal("you are not set to recall anything"));
        }
        let fields: Vec<&str> = self.job.manual().2.iter().map(|(name, ..)| name.trim_end_matches('?')).collect();
        let arguments = Body::of(if arguments.is_null() { json!({}) } else { arguments }, &fields)?;
        let call = Call { library: &self.library, caller, bot, arguments };
        match self.job {
            Job::Recall => call.recall().await,
            Job::MemoryRead => call.read_memory().await,
            Job::Remember => call.remember().await,
            Job::JournalRead => call.read_journal().await,
            Job::JournalAdd => call.add_to_journal().await,
            Job::FactGet => call.get_fact().await,
            Job::FactSet => call.set_fact().await,
            Job::FileList => call.list_files().await,
            Job::FileRead => call.read_file().await,
            Job::FileWrite => call.write_file().await,
        }
    }
}

fn refusal(why: &str) -> ApiError {
    ApiError::Invalid(why.into())
}
