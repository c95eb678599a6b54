//! SillyTavern's chat files. Nothing here knows the store, and whatever touches a file blocks.

mod dates;
mod header;
mod json;
mod lines;
mod row;
mod tail;
mod writing;

pub use dates::read_date;
pub use header::Header;
pub use json::Object;
pub use lines::{Line, Lines};
pub use row::{NAMESPACE, Row, Tag, checksum};
pub use tail::{Stamp, Tail};
pub use writing::{Replacement, append, safe_name};
