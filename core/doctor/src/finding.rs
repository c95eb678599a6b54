//! One thing that was checked, and how it stands.

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub check: Check,
    /// A key of the fleet's file, such as `bots.ada` or `models.home`.
    pub subject: String,
    pub verdict: Verdict,
    pub message: String,
    /// Absent where all is well, or where the message itself says what to change.
    pub remedy: Option<String>,
}

/// In the order of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    File,
    Plugins,
    Cards,
    Tokens,
    Intents,
    Membership,
    Permissions,
    Models,
    Speech,
    McpServers,
    Store,
    Cluster,
    Process,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Ok,
    Warning,
    Failure,
}

impl Check {
    pub fn ok(self, subject: impl Into<String>, message: impl Into<String>) -> Finding {
        self.finds(Verdict::Ok, subject, message)
    }

    pub fn warns(self, subject: impl Into<String>, message: impl Into<String>) -> Finding {
        self.finds(Verdict::Warning, subject, message)
    }

    pub fn fails(self, subject: impl Into<String>, message: impl Into<String>) -> Finding {
        self.finds(Verdict::Failure, subject, message)
    }

    pub fn finds(self, verdict: Verdict, subject: impl Into<String>, message: impl Into<String>) -> Finding {
        Finding { check: self, subject: subject.into(), verdict, message: message.into(), remedy: None }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::File => "File",
            Self::Plugins => "Plugins",
            Self::Cards => "Cards",
            Self::Tokens => "Tokens",
            Self::Intents => "Intents",
            Self::Membership => "Membership",
            Self::Permissions => "Permissions",
            Self::Models => "Models",
            Self::Speech => "Speech",
            Self::McpServers => "MCP servers",
            Self::Store => "Store",
            Self::Cluster => "Cluster",
            Self::Process => "Process",
        }
    }
}

impl Finding {
    pub fn remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }
}

/// The first few, and how many more there are.
pub fn some_of(items: impl IntoIterator<Item: ToString>) -> String {
    const SHOWN: usize = 12;
    let mut items = items.into_iter();
    let shown = items.by_ref().take(SHOWN).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
