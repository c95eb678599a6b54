//! The text of a prompt. The agent keeps the conversation, so it is told only what it does not yet know.

use greenroom_domain::{FROM_ELSEWHERE, HistoryRow, MessageId, UserId};
use greenroom_turn::{Brief, Material};

use crate::{excerpt, records::Draft, transcript::MARKER};

const MOST_ROWS: usize = 20;
const LONGEST_ROW: usize = 2000;

pub struct Prompt<'a> {
    pub brief: &'a Brief,
    /// Absent if the session has had them.
    pub instructions: Option<&'a str>,
    pub context: Vec<&'a HistoryRow>,
    pub material: &'a Material,
    pub messages: &'a [Draft],
}

pub fn instructions(brief: &Brief, material: &Material) -> String {
    let name = &brief.bot.spec.name;
    let setting = match brief.leaders.is_empty() {
        true => format!(
            "You are {name}, and people reach you through Discord. What you write after your last tool call is your \
             reply there, so keep it short. To attach a file from your working directory, add a line of this form to \
             it, outside any code block:\n{MARKER} path/to/file"
        ),
        false => format!("You are {name}, in a team. What you write after your last tool call is your report."),
    };
    format!("{}\n\n{setting}", material.system).trim().into()
}

/// What was said after `since`. A session that goes on knows its own answers.
pub fn unseen<'a>(
    brief: &Brief,
    material: &'a Material,
    since: Option<MessageId>,
    is_new: bool,
) -> Vec<&'a HistoryRow> {
    let is_unseen = |row: &&HistoryRow| match &row.answer {
        Some(answer) if answer.bot == brief.bot.spec.key => is_new && Some(answer.cause) > since,
        _ => Some(row.id) > since,
    };
    let rows: Vec<_> = material.earlier.iter().chain(&material.answers).filter(is_unseen).collect();
    rows[rows.len().saturating_sub(MOST_ROWS)..].into()
}

impl Prompt<'_> {
    pub fn text(&self) -> String {
        let mut parts: Vec<String> = self.instructions.map(Into::into).into_iter().collect();
        parts.extend(self.material.notes.iter().map(|note| note.as_str().into()));
        if !self.context.is_empty() {
            let rows: Vec<_> = self.context.iter().map(|row| self.quote(row)).collect();
            parts.push(format!("Said in the channel, which is context and no request to you:\n{}", rows.join("\n")));
        }
        for Draft { row, quoted, files, .. } in self.messages {
            let reply = quoted.as_ref().map(|quoted| format!(", in reply to {}", self.quote(quoted)));
            let mut lines = vec![format!("From {}{}:", self.speaker(row), reply.unwrap_or_default())];
            lines.extend([row.text.as_str().into()].into_iter().chain(files.iter().cloned()));
            parts.push(lines.join("\n"));
        }
        self.brief.redactor.mask(&parts.join("\n\n"))
    }

    pub fn speakers(&self) -> impl Iterator<Item = UserId> {
        let asking = self.messages.iter().flat_map(|message| [&message.row].into_iter().chain(&message.quoted));
        asking.chain(self.context.iter().copied()).map(|row| row.author.id())
    }

    /// On one line, so that it cannot pass for another's message.
    fn quote(&self, row: &HistoryRow) -> String {
        format!("{}: {:?}", self.speaker(row), excerpt(&self.brief.redactor, row.text.as_str(), LONGEST_ROW))
    }

    fn speaker(&self, row: &HistoryRow) -> String {
        let (person, brief) = (&row.author.person, self.brief);
        match brief.others.iter().chain([&brief.bot]).find(|bot| bot.user == Some(person.id)) {
            Some(bot) => format!("the bot {}", bot.spec.name),
            None if person.id == FROM_ELSEWHERE => format!("{:?}", person.name),
            None => format!("{:?} (<@{}>)", person.name, person.id),
        }
    }
}
