//! Child processes that leave nothing behind, and folders that cannot be left.

mod child;
mod folder;

pub use child::{Child, Pipes, is_installed};
pub use folder::{Entry, Folder};
