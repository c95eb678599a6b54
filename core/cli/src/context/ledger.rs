//! `greenroom ledger`.

use clap::{Args, Subcommand, builder::RangedU64ValueParser};
use serde_json::{Value, json};

use super::{
    Call, Options, Session,
    layout::{gist, minute, one_line, table},
    plain, text,
};

const ROUTE: &str = "ledger";

#[derive(Args)]
pub struct LedgerGroup {
    #[command(subcommand)]
    pub command: LedgerCommand,
    /// Act under this name, with no operator's rights. An agent's own token fixes the name
    #[arg(long = "as", global = true, value_name = "NAME")]
    pub name: Option<String>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
pub enum LedgerCommand {
    /// List tasks, newest first
    List {
        /// `active` holds its scope; `open` is that or blocked
        #[arg(long, default_value = "open", value_parser = ["open", "active", "closed", "all"])]
        state: String,
        /// Only those of this bot or agent
        #[arg(long)]
        owner: Option<String>,
        /// Only those whose scope overlaps this
        #[arg(long)]
        scope: Option<String>,
        /// At most so many
        #[arg(long, default_value_t = 50, value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
        limit: usize,
        /// However many there are
        #[arg(long, conflicts_with = "limit")]
        all: bool,
        /// Only ids below this
        #[arg(long, value_name = "ID")]
        before: Option<u64>,
    },
    /// Show a task and its entries
    Show { id: u64 },
    /// Claim a scope for a task; or with --id, renew a claim or resume a blocked task
    Claim(Work),
    /// Note progress
    Status(Note),
    /// Close a task as done
    Done {
        id: u64,
        /// The result; `-` is standard input
        text: Option<String>,
        /// What shows that it was done; `-` is standard input
        #[arg(long)]
        proof: String,
    },
    /// Say why a task cannot go on, and release its scope
    Blocked(Note),
    /// Put a question to the operators, as a card in the `ops` channel
    NeedsApproval(Note),
    /// Close a task undone
    Abandon(Note),
    /// Hand a task to a bot or an agent, and wake it
    Handoff {
        /// Its key under `bots` or `ledger.agents`
        to: String,
        #[command(flatten)]
        work: Work,
        /// The details; `-` is standard input
        #[arg(long)]
        text: Option<String>,
        /// Your own task of which this is a part, whose rights and limits it takes
        #[arg(long, value_name = "ID", conflicts_with = "id")]
        within: Option<u64>,
    },
}

#[derive(Args)]
pub struct Work {
    /// What is to be done, in one line
    #[arg(required_unless_present = "id", conflicts_with = "id")]
    task: Option<String>,
    /// A task that exists
    #[arg(long)]
    id: Option<u64>,
    /// What the work touches, such as repo/src. It covers all below it
    #[arg(long)]
    scope: Option<String>,
    /// Exclusive by default
    #[arg(long, value_parser = ["exclusive", "shared"])]
    mode: Option<String>,
    /// How long it lasts: 1h by default, up to 7d
    #[arg(long)]
    ttl: Option<String>,
}

#[derive(Args)]
pub struct Note {
    id: u64,
    /// Absent or `-`: standard input
    text: Option<String>,
}

pub async fn run(session: &Session, command: LedgerCommand, name: Option<String>) -> anyhow::Result<()> {
    use LedgerCommand::*;
    let optional = |given: Option<String>| given.map(|it| text::given(Some(it))).transpose();
    let note = |Note { id, text }| text::given(text).map(|text| json!({ "id": id, "text": text }));
    let work = |it: Work| json!({ "id": it.id, "task": it.task, "scope": it.scope, "mode": it.mode, "ttl": it.ttl });
    let (verb, fields) = match command {
        List { state, owner, scope, limit, all, before } => {
            let call = Call::get(ROUTE).with("as", name).with("state", Some(state));
            let (call, limit) = (call.with("owner", owner).with("scope", scope), if all { usize::MAX } else { limit });
            session.report(session.desk().await?.list(call, limit, before).await?, rows);
            return Ok(());
        }
        Show { id } => return session.tell(Call::get(ROUTE).at(id).with("as", name), sheet).await,
        Claim(it) => ("claim", work(it)),
        Status(it) => ("status", note(it)?),
        Done { id, text, proof } => {
            ("done", json!({ "id": id, "text": optional(text)?, "proof": optional(Some(proof))? }))
        }
        Blocked(it) => ("blocked", note(it)?),
        NeedsApproval(it) => ("needs-approval", note(it)?),
        Abandon(it) => ("abandon", note(it)?),
        Handoff { to, work: it, text, within } => {
            let mut fields = work(it);
            (fields["to"], fields["text"], fields["within"]) = (to.into(), optional(text)?.into(), within.into());
            ("handoff", fields)
        }
    };
    session.tell(Call::post(ROUTE).at(verb).with("as", name).json(fields), headline).await
}

fn headline(task: &Value) -> String {
    let (state, owner, claim) = (plain(&task["state"]), plain(&task["owner"]), claim(task));
    let standing = match state.as_str() {
        "handed" => format!("is handed to {owner}"),
        "claimed" => format!("is claimed by {owner}"),
        "needs_approval" => format!("of {owner} awaits a decision"),
        _ => format!("of {owner} is {state}"),
    };
    format!("Task {} {standing}{}{claim}.", task["id"], if claim.is_empty() { "" } else { ": " })
}

fn claim(task: &Value) -> String {
    let scope = task["scope"].as_str().map(|scope| format!("{scope} ({})", plain(&task["mode"])));
    let until = task["expires"].is_string().then(|| format!("until {} UTC", minute(&task["expires"])));
    scope.into_iter().chain(until).collect::<Vec<_>>().join(" ")
}

fn rows(list: &Value) -> String {
    table(list, "There are none.", |it| {
        [plain(&it["id"]), plain(&it["state"]), plain(&it["owner"]), gist(&it["task"], &it["latest"]), claim(it)]
    })
}

fn sheet(task: &Value) -> String {
    let entry = |it: &Value| {
        let proof = it["proof"].as_str().map(|proof| format!("Proof: {proof}")).unwrap_or_default();
        let text = if it["withheld"] == true { "(from a private conversation)".into() } else { plain(&it["text"]) };
        // Indented, so that no text can pass for an entry.
        let body: String = text.lines().chain(proof.lines()).map(|line| format!("\n    {line}")).collect();
        let person = it["person"].as_str().map(|id| format!(" (user {id})")).unwrap_or_default();
        format!("\n{}  {} by {}{person}{body}", minute(&it["at"]), plain(&it["kind"]), plain(&it["by"]))
    };
    let entries: String = task["entries"].as_array().into_iter().flatten().map(entry).collect();
    format!("{}\n{}\n{entries}", one_line(&plain(&task["task"])), headline(task))
}
