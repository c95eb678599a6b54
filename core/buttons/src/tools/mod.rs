//! The group `cards`. The host names the channel and the person, so no argument can reach another's card.

mod choice;
mod todo;
mod todo_routes;

use std::{ops::RangeInclusive, sync::Arc, time::Duration};

use async_trait::async_trait;
use greenroom_domain::ports::ToolDescription;
use greenroom_output::Redactor;
use greenroom_output::units;
use greenroom_turn::{Brief, Caller, Tool, ToolError};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    board::Board,
    card::{Body, Card, digest},
    text::one_line,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Job {
    AskChoice,
    TodoCreate,
    TodoUpdate,
    TodoRead,
}

struct CardTool {
    board: Arc<Board>,
    job: Job,
}

/// One use of a tool.
struct Call<'a> {
    board: &'a Board,
    brief: &'a Brief,
    id: &'a str,
}

/// Either way, for the model.
type Answer<T = String> = Result<T, String>;

pub fn all(board: &Arc<Board>) -> Vec<Arc<dyn Tool>> {
    let jobs = [Job::AskChoice, Job::TodoCreate, Job::TodoUpdate, Job::TodoRead];
    jobs.into_iter().map(|job| Arc::new(CardTool { board: board.clone(), job }) as _).collect()
}

#[async_trait]
impl Tool for CardTool {
    fn describe(&self) -> ToolDescription {
        let text = |meaning| json!({ "type": "string", "description": meaning });
        let list = |of, meaning| json!({ "type": "array", "items": { "type": of }, "description": meaning });
        let which = || text("The list's id. Leave it out for the newest.");
        let (name, purpose, properties, required): (_, _, _, &[&str]) = match self.job {
            Job::AskChoice => (
                "ask_choice",
                "Asks the person a question with buttons, and waits. They may also type an answer, or back out.",
                json!({ "question": text("What to ask"), "options": list("string", "1 to 10 short answers") }),
                &["question", "options"],
            ),
            Job::TodoCreate => (
                "todo_create",
                "Posts a to-do list that the person can tick.",
                json!({ "title": text("A short heading"), "items": list("string", "1 to 20 short items") }),
                &["title", "items"],
            ),
            Job::TodoUpdate => (
                "todo_update",
                "Changes one of your to-do lists in this channel.",
                json!({
                    "list": which(), "add": list("string", "New items"), "tick": list("integer", "Numbers of items"),
                    "untick": list("integer", "Numbers of items"), "remove": list("integer", "Numbers of items"),
                }),
                &[],
            ),
            Job::TodoRead => ("todo_read", "Reads your to-do lists in this channel, as they are now.", json!({}), &[]),
        };
        ToolDescription {
            name: name.into(),
            purpose: purpose.into(),
            parameters: json!({
                "type": "object", "properties": properties, "required": required, "additionalProperties": false,
            }),
            is_read_only: matches!(self.job, Job::AskChoice | Job::TodoRead),
        }
    }

    fn is_resumable(&self) -> bool {
        self.job == Job::AskChoice
    }

    async fn call(&self, caller: &Caller<'_>, arguments: Value) -> Result<String, ToolError> {
        let answer = async {
            let work = caller.work.ok_or("a card needs a conversation")?;
            let call = Call { board: &self.board, brief: work.brief, id: &caller.call };
            match self.job {
                Job::AskChoice => {
                    work.observer.waiting();
                    call.ask_choice(read(arguments)?).await
                }
                Job::TodoCreate => call.create_list(read(arguments)?).await,
                Job::TodoUpdate => call.update_list(read(arguments)?).await,
                Job::TodoRead => Ok(call.read_lists()),
            }
        };
        answer.await.map_err(ToolError::Refused)
    }
}

impl Call<'_> {
    async fn card(&self, body: Body, lasts: Duration) -> Card {
        let (turn, id) = (&self.brief.turn, digest(&format!("{}{}/{body:?}", self.brief.id(), self.id)));
        let (channel, owner) = (self.brief.venue().await, turn.on_behalf_of.as_ref().map(|person| person.id()));
        Card { owner, ..Card::new(id, turn.key.bot.clone(), channel, body, self.board.backstage.now(), lasts) }
    }
}

/// Masked. One that is too long goes back to the model, since cutting it could change its meaning.
fn line(redactor: &Redactor, name: &str, text: &str, most: usize) -> Answer {
    let line = one_line(&redactor.mask(text));
    let fits = (1..=most).contains(&units(&line));
    fits.then_some(line).ok_or_else(|| format!("`{name}` takes text of 1 to {most} characters"))
}

fn lines(
    redactor: &Redactor,
    name: &str,
    texts: &[String],
    count: RangeInclusive<usize>,
    most: usize,
) -> Answer<Vec<String>> {
    if !count.contains(&texts.len()) {
        return Err(format!("`{name}` takes {} to {} entries", count.start(), count.end()));
    }
    texts.iter().map(|text| line(redactor, name, text, most)).collect()
}

fn read<T: DeserializeOwned>(mut arguments: Value) -> Answer<T> {
    // Models write null for what they leave out.
    arguments.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    serde_json::from_value(arguments).map_err(|error| format!("the arguments are malformed: {error}"))
}
