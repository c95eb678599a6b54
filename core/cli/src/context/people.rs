//! `greenroom people` and `forget`.

use clap::{ArgGroup, Subcommand};
use serde_json::{Map, Value};

use super::{
    Call, Session,
    layout::{gist, marks, sheet, table},
    plain, text,
};

const ROUTE: &str = "people";
const OUT_OF_REACH: [&str; 4] = [
    "exports, backups and logs that were made earlier",
    "what Discord holds, the bots' replies included, and what model providers were sent",
    "what others wrote about them without their id as its subject",
    "freed disk space, until it is written over",
];

#[derive(Subcommand)]
pub enum PeopleCommand {
    /// List the people who have a preferred name or a persona
    List,
    /// Show one person
    Show {
        #[arg(value_parser = parse_user)]
        user: u64,
    },
    /// Set what is given of a person
    #[command(group(ArgGroup::new("change").required(true).multiple(true)))]
    Set {
        /// Their Discord id
        #[arg(value_parser = parse_user)]
        user: u64,
        /// What bots call them; "" clears it
        #[arg(long, group = "change")]
        name: Option<String>,
        /// Who they are to the bots; `-` is standard input, and "" clears it
        #[arg(long, group = "change")]
        persona: Option<String>,
        /// Where the persona is used
        #[arg(long, group = "change")]
        scope: Option<String>,
    },
    /// Remove a person's name and persona. `greenroom forget` removes all else too
    Delete {
        #[arg(value_parser = parse_user)]
        user: u64,
    },
}

/// An id, or a mention as Discord copies it.
pub fn parse_user(text: &str) -> Result<u64, &'static str> {
    let mentioned = text.trim().strip_prefix("<@").and_then(|rest| rest.strip_suffix('>'));
    let id = mentioned.map_or(text.trim(), |id| id.trim_start_matches('!')).parse().ok().filter(|id| *id > 0);
    id.ok_or("a name selects nobody; turn on Developer Mode in Discord, and use Copy User ID")
}

pub async fn run(session: &Session, command: PeopleCommand) -> anyhow::Result<()> {
    use PeopleCommand::*;
    match command {
        List => {
            let row =
                |it: &Value| [plain(&it["id"]), plain(&it["name"]), gist(&Value::Null, &it["persona"]), marks(it)];
            session.tell(Call::get(ROUTE), |list| table(list, "There are none.", row)).await
        }
        Show { user } => session.tell(Call::get(ROUTE).at(user), |it| sheet(it, &it["persona"])).await,
        Set { user, name, persona, scope } => {
            let persona = persona.map(|text| text::given(Some(text))).transpose()?;
            let given = [("name", name), ("persona", persona), ("scope", scope)].into_iter();
            let or_cleared = |text: String| Value::from(Some(text).filter(|text| !text.trim().is_empty()));
            let fields: Map<_, _> = given.filter_map(|(key, text)| Some((key.into(), or_cleared(text?)))).collect();
            session.tell(Call::put(ROUTE).at(user).json(fields), |_| format!("Saved user {user}.")).await
        }
        Delete { user } => {
            session.tell(Call::delete(ROUTE).at(user), |_| format!("Deleted the name and persona of {user}.")).await
        }
    }
}

/// `turn_log` needs nothing: its lines hold neither a person's id nor their words.
pub async fn forget(session: &Session, user: u64, is_confirmed: bool) -> anyhow::Result<()> {
    if !is_confirmed {
        text::confirm(&format!("Remove all that is kept about user {user}? It cannot be undone."))?;
    }
    let mut answer = session.ask(Call::post("forget").at(user)).await?;
    if let Some(fields) = answer.as_object_mut() {
        fields.insert("out_of_reach".into(), OUT_OF_REACH.into_iter().collect());
    }
    session.report(answer, |answer| {
        let parts = answer["removed"].as_object().into_iter().flatten().filter(|(_, count)| **count != 0);
        let removed: String = parts.map(|(part, count)| format!("  {count} in {}\n", part_words(part))).collect();
        let done = match removed.is_empty() {
            true => format!("Nothing was kept about user {user}.\n"),
            false => format!("Forgot user {user}. Records removed or changed:\n{removed}"),
        };
        format!("{done}This cannot reach:\n  {}", OUT_OF_REACH.join("\n  "))
    });
    Ok(())
}

fn part_words(part: &str) -> &str {
    match part {
        "memory" => "the shared context",
        "characters" => "SillyTavern chats",
        "learning" => "summaries",
        other => other,
    }
}
