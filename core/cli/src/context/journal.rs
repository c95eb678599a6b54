//! `greenroom journal`.

use clap::{Args, Subcommand};
use serde_json::{Map, Value};

use super::{
    Call, Session,
    entries::{self, Filter, Ids, Labels, outcome},
    layout::{gist, marks, minute, sheet, table},
    plain,
    recall::{self, Search},
    text,
};

const ROUTE: &str = "journal";

#[derive(Subcommand)]
pub enum JournalCommand {
    /// List entries, newest first
    List {
        /// Only those by this actor
        #[arg(long)]
        actor: Option<String>,
        /// Only those whose title or text contains this
        #[arg(long, value_name = "TEXT")]
        contains: Option<String>,
        #[command(flatten)]
        filter: Filter,
    },
    /// Show one entry
    Show {
        id: u64,
        /// Only its text
        #[arg(long)]
        body_only: bool,
    },
    /// Add an entry
    Add {
        /// Absent or `-`: standard input
        text: Option<String>,
        #[command(flatten)]
        fields: Fields,
    },
    /// Change what is given of an entry; with nothing given, edit its text in $VISUAL or $EDITOR
    Edit {
        id: u64,
        /// `-`: standard input
        text: Option<String>,
        #[command(flatten)]
        fields: Fields,
    },
    /// Find entries by keywords and meaning, best first
    Search(Search),
    /// Put entries in every prompt that may hold them
    Pin(Ids),
    /// Let pinned entries be recalled like any other
    Unpin(Ids),
    /// Remove entries for good
    Delete(Ids),
}

#[derive(Args)]
pub struct Fields {
    /// A short heading
    #[arg(long)]
    title: Option<String>,
    /// Whose entry it is
    #[arg(long)]
    actor: Option<String>,
    #[command(flatten)]
    labels: Labels,
}

impl Fields {
    fn given(self) -> Map<String, Value> {
        self.labels.and([("title", self.title), ("actor", self.actor)])
    }
}

pub async fn run(session: &Session, command: JournalCommand) -> anyhow::Result<()> {
    use JournalCommand::*;
    let (get, post) = (|| Call::get(ROUTE), || Call::post(ROUTE));
    let done = |verb: &'static str| move |id, _: &Value| format!("{verb} journal entry {id}.");
    match command {
        List { actor, contains, filter } => {
            filter.list(session, get().with("actor", actor).with("q", contains), rows).await
        }
        Show { id, body_only: true } => session.tell(get().at(id), |it| plain(&it["text"])).await,
        Show { id, .. } => session.tell(get().at(id), |it| sheet(it, &it["text"])).await,
        Add { text, fields } => {
            let mut fields = fields.given();
            fields.insert("text".into(), text::given(text)?.into());
            session.tell(post().json(fields), |it| outcome(it, &format!("journal entry {}", it["id"]))).await
        }
        Edit { id, text, fields } => entries::edit(session, (ROUTE, "journal entry"), id, text, fields.given()).await,
        Search(search) => recall::search(session, search, &["journal".into()]).await,
        Pin(ids) => ids.each(session, |id| post().at(id).at("pin"), done("Pinned")).await,
        Unpin(ids) => ids.each(session, |id| post().at(id).at("unpin"), done("Unpinned")).await,
        Delete(ids) => ids.each(session, |id| Call::delete(ROUTE).at(id), done("Deleted")).await,
    }
}

fn rows(list: &Value) -> String {
    table(list, "There are none.", |it| {
        [plain(&it["id"]), minute(&it["created"]), plain(&it["actor"]), gist(&it["title"], &it["text"]), marks(it)]
    })
}
