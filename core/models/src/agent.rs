//! The `acp` provider as a chat model. A coding agent answers whole turns elsewhere, so this can only be probed.

use std::{env, path::Path};

use async_trait::async_trait;
use futures::{StreamExt, stream, stream::BoxStream};
use greenroom_domain::{
    ports::{ChatModel, ChatRequest, ModelError, ModelEvent},
    spec::Launch,
};

pub(crate) struct Agent(pub Launch);

#[async_trait]
impl ChatModel for Agent {
    async fn probe(&self) -> Result<(), ModelError> {
        let program = self.0.command.first().map_or("", String::as_str);
        let path = self.0.env.get("PATH").map(|path| path.expose().into()).or_else(|| env::var_os("PATH"));
        let is_installed = match program.contains('/') {
            true => Path::new(program).is_file(),
            false => env::split_paths(&path.unwrap_or_default()).any(|folder| folder.join(program).is_file()),
        };
        let missing = || format!("`{program}` is not installed, or is not on PATH; install it, or change `command`");
        is_installed.then_some(()).ok_or_else(|| ModelError::Refused(missing()))
    }

    fn count_tokens(&self, text: &str) -> usize {
        crate::server::estimate_tokens(text)
    }

    fn reply(&self, _: ChatRequest) -> BoxStream<'static, Result<ModelEvent, ModelError>> {
        let cause = "a coding agent (`provider: acp`) answers only a bot's own turns; name another model for this";
        stream::iter([Err(ModelError::Refused(cause.into()))]).boxed()
    }
}
