//! What `greenroom plugin` does: [`scaffold`] a plugin's folder, [`build`] it, [`test`] it and [`inspect`] the result.
//! Plugins run only through the `PluginHost` port, so they are tried exactly as a fleet runs them.

mod build;
mod chain;
mod error;
mod fleet_lines;
mod folder;
mod inspect;
mod kit;
mod scaffold;
mod toolchain;
mod trial;
mod world;

pub use build::{Built, build};
pub use error::Error;
pub use fleet_lines::fleet_lines;
pub use folder::{Folder, Language};
pub use inspect::{Cost, Inspection, inspect};
pub use scaffold::scaffold;
pub use toolchain::{RustTarget, Toolchains};
pub use trial::{CaseResult, Mismatch, test};
