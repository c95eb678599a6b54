//! What a model marks in its reply to be remembered.

use greenroom_domain::HistoryText;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Aside {
    pub text: HistoryText,
    /// It is about the person being answered.
    pub is_profile: bool,
}

impl super::Cleaner {
    /// Those that have been closed so far.
    pub fn take_asides(&mut self) -> Vec<Aside> {
        Vec::new()
    }
}
