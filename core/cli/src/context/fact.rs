//! `greenroom fact`.

use clap::{Args, Subcommand};
use serde_json::Value;

use super::{
    Call, Session,
    entries::{Filter, Labels, outcome},
    layout::{gist, marks, sheet, table},
    plain, text,
};

const ROUTE: &str = "facts";

#[derive(Subcommand)]
pub enum FactCommand {
    /// Set a key's value. A key holds one in each scope
    Set {
        key: String,
        /// Absent or `-`: standard input
        #[arg(allow_negative_numbers = true)]
        value: Option<String>,
        /// What it is for
        #[arg(long)]
        note: Option<String>,
        #[command(flatten)]
        labels: Labels,
    },
    /// Print a key's value alone
    Get(Key),
    /// Show a fact with its note and labels
    Show(Key),
    /// List facts, newest first
    List(Filter),
    /// List the facts whose key, value or note contains a text
    Search {
        text: String,
        #[command(flatten)]
        filter: Filter,
    },
    /// Remove a fact for good
    Delete(Key),
}

#[derive(Args)]
pub struct Key {
    key: String,
    /// Its scope, if not `fleet`
    #[arg(long)]
    scope: Option<String>,
}

impl Key {
    fn to(&self, call: fn(&str) -> Call) -> Call {
        call(ROUTE).at(&self.key).with("scope", self.scope.as_ref())
    }
}

pub async fn run(session: &Session, command: FactCommand) -> anyhow::Result<()> {
    use FactCommand::*;
    match command {
        Set { key, value, note, mut labels } => {
            let key = Key { key, scope: labels.scope.take() };
            let fields = labels.and([("value", Some(text::given(value)?)), ("note", note)]);
            session.tell(key.to(Call::put).json(fields), |it| outcome(it, &format!("the fact {}", key.key))).await
        }
        Get(key) => session.tell(key.to(Call::get), |it| plain(&it["value"]) + "\n").await,
        Show(key) => session.tell(key.to(Call::get), |it| sheet(it, &it["value"])).await,
        List(filter) => filter.list(session, Call::get(ROUTE), rows).await,
        Search { text, filter } => filter.list(session, Call::get(ROUTE).with("q", Some(text)), rows).await,
        Delete(key) => session.tell(key.to(Call::delete), |_| format!("Deleted the fact {}.", key.key)).await,
    }
}

fn rows(list: &Value) -> String {
    let row =
        |it: &Value| [plain(&it["key"]), gist(&Value::Null, &it["value"]), gist(&Value::Null, &it["note"]), marks(it)];
    table(list, "There are none.", row)
}
