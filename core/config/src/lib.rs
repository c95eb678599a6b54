//! From `fleet.yaml` to a validated fleet, or to everything that is wrong with it.
//!
//! `sources` reads the files, `yaml` makes a tree with positions, `read` takes typed values from it, and `sections`
//! knows what each key means. None of them stops at a fault: each notes it in the `report` and goes on.
//! `history` keeps the files of the last good loads, for a rollback.

mod cron;
mod diagnostic;
mod diff;
mod dotenv;
mod endpoint;
pub mod foreign;
mod handed;
mod history;
mod limits;
mod load;
mod mishearings;
mod nodes;
pub mod plugin_file;
mod read;
mod redact;
mod report;
mod rewrite;
mod save;
mod schema;
mod secrets;
mod sections;
mod sources;
mod spelling;
mod wording;
mod yaml;

pub use cron::parse_cron;
pub use diagnostic::{Diagnostic, Severity};
pub use diff::{Diff, diff};
pub use endpoint::{read_cluster, read_endpoint};
pub use history::History;
pub use limits::PLUGIN_BYTES;
pub use load::{Loaded, Needs, PluginKind, PluginUse, load, load_drafts};
pub use mishearings::add_mishearings;
pub use nodes::{COMMAND_NODE, node_name};
pub use read::parse_size;
pub use rewrite::{FleetFile, Rewritten, Setting, rewrite_persona, rewrite_setting};
pub use save::replace_file;
pub use schema::schema;
pub use sections::plugins::plugin_settings;
pub use sources::{Fingerprint, Sources};
pub use spelling::{dotenv_line, yaml_text};
