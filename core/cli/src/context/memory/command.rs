//! The arguments of `greenroom memory`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::{Map, Value};

use crate::{
    context::{
        entries::{Filter, Ids, Labels},
        recall::Search,
    },
    notes::{DateOrder, MEMORY_TYPES},
};

#[derive(Subcommand)]
pub enum MemoryCommand {
    /// List memories, newest first
    List {
        /// Only those of this type
        #[arg(long, value_parser = MEMORY_TYPES)]
        r#type: Option<String>,
        /// Only those whose name or text contains this
        #[arg(long, value_name = "TEXT")]
        contains: Option<String>,
        #[command(flatten)]
        filter: Filter,
    },
    /// Show one memory
    Show {
        id: u64,
        /// Only its text
        #[arg(long)]
        body_only: bool,
    },
    /// Add a memory
    Add {
        /// Absent or `-`: standard input
        text: Option<String>,
        /// Pin it too
        #[arg(long)]
        pin: bool,
        #[command(flatten)]
        fields: Fields,
    },
    /// Change what is given of a memory; with nothing given, edit its text in $VISUAL or $EDITOR
    Edit {
        id: u64,
        /// `-`: standard input
        text: Option<String>,
        #[command(flatten)]
        fields: Fields,
    },
    /// Find memories by keywords and meaning, best first
    Search(Search),
    /// Put memories in every prompt that may hold them
    Pin(Ids),
    /// Let pinned memories be recalled like any other
    Unpin(Ids),
    /// Give a memory to bots. One that all bots had is narrowed to these
    Share {
        id: u64,
        /// The bots, separated by commas
        #[arg(long, value_delimiter = ',', value_name = "BOTS", required_unless_present = "all_bots")]
        with: Vec<String>,
        /// Give it to every bot
        #[arg(long, conflicts_with = "with")]
        all_bots: bool,
    },
    /// Take a memory from bots
    Unshare {
        id: u64,
        /// The bots, separated by commas
        #[arg(long, visible_alias = "from", value_delimiter = ',', value_name = "BOTS", required = true)]
        with: Vec<String>,
    },
    /// Show a memory as it was before each edit, newest first
    History { id: u64 },
    /// List pairs of memories that say much the same
    Duplicates {
        /// How alike they must be, from 0 to 1
        #[arg(long)]
        threshold: Option<f64>,
        /// At most so many pairs
        #[arg(long)]
        limit: Option<usize>,
    },
    /// Merge memories into the first of them. The others go to the trash
    Merge {
        #[arg(required = true, num_args = 2.., value_name = "ID")]
        ids: Vec<u64>,
        /// In place of their joined texts; `-`: standard input
        #[arg(long)]
        text: Option<String>,
        /// In place of the first one's name
        #[arg(long)]
        name: Option<String>,
        /// Needed where their scopes differ
        #[arg(long)]
        scope: Option<String>,
    },
    /// Put memories in the trash
    Delete(Ids),
    /// List the trash
    Trash(Filter),
    /// Bring memories back from the trash
    Restore(Ids),
    /// Remove memories from the trash for good
    Purge {
        #[arg(value_name = "ID", required_unless_present = "all")]
        ids: Vec<u64>,
        /// Empty the trash
        #[arg(long, conflicts_with = "ids")]
        all: bool,
    },
    /// List what bots have proposed to remember
    Proposals(Filter),
    /// Let proposals be recalled
    Accept(Ids),
    /// Put proposals in the trash
    Reject(Ids),
    /// Read a folder of Markdown notes, or what `export` wrote. It can be repeated
    Import {
        /// The folder, or one note
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// How to read a date such as 01/02/2026
        #[arg(long, value_enum)]
        dates: Option<DateOrder>,
    },
    /// Write memories, the journal, facts, files, documents and people as plain files
    Export {
        /// A new or empty folder
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

#[derive(Args)]
pub struct Fields {
    /// A new memory's is `project`
    #[arg(long, value_parser = MEMORY_TYPES)]
    r#type: Option<String>,
    /// A short title
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    labels: Labels,
}

impl Fields {
    pub fn given(self) -> Map<String, Value> {
        self.labels.and([("type", self.r#type), ("name", self.name)])
    }
}
