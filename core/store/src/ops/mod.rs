//! The store's operations. `greenroom_domain::ports::Store` says what each one promises.

pub mod budgets;
pub mod errands;
pub mod exchanges;
pub mod forget;
pub mod history;
pub mod inbox;
pub mod owner;
pub mod plugin_state;
pub mod posts;
pub mod reposts;
pub mod reserve;
pub mod traffic;
pub mod turns;
