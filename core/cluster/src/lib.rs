//! One node of a cluster. It keeps its lease, runs the bots that `plan` gives it, and reaches the other nodes through
//! the database alone. What running a bot means is its [`Tenant`]'s business.

mod feed;
mod lease;
mod locks;
mod mail;
mod node;
mod plan;
mod steward;
mod tenant;
mod timing;
mod view;

pub use feed::Pending;
pub use locks::Held;
pub use node::Node;
pub use tenant::Tenant;
pub use view::View;
