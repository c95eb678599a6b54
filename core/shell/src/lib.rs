//! The operator shell.
#![allow(unused)]

use std::sync::Arc;

use greenroom_turn::*;

pub struct Shell;

impl Shell {
    pub fn new(backstage: Arc<dyn Backstage>, audit: Arc<dyn Audit>) -> Self {
        Self
    }
}

impl Feature for Shell {
    fn name(&self) -> &'static str {
        "shell"
    }
}
