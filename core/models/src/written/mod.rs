//! Tools for models that write their calls as text. It wraps every provider, and is idle unless tools are offered.

mod parse;
mod prompt;
mod scan;
#[cfg(test)]
mod tests;
mod xml;

use std::sync::Arc;

use async_trait::async_trait;
use futures::{StreamExt, stream, stream::BoxStream};
use greenroom_domain::{
    RawOutput,
    ports::{ChatModel, ChatRequest, ModelError, ModelEvent},
};

use self::scan::Scanner;

/// From the start of the first call to the end of the reply.
const MOST_HELD_BYTES: usize = 1 << 20;

type Event = Result<ModelEvent, ModelError>;

pub(crate) struct WrittenCalls {
    pub model: Arc<dyn ChatModel>,
    /// Its provider has a field for tools.
    pub has_native_calls: bool,
}

#[async_trait]
impl ChatModel for WrittenCalls {
    async fn probe(&self) -> Result<(), ModelError> {
        self.model.probe().await
    }

    fn count_tokens(&self, text: &str) -> usize {
        self.model.count_tokens(text)
    }

    fn reply(&self, mut request: ChatRequest) -> BoxStream<'static, Event> {
        if request.tools.offered.is_empty() {
            return self.model.reply(request);
        }
        let scanner = Scanner::new(request.tools.offered.clone(), request.settings.starts_in_reasoning);
        prompt::defuse_tools(&mut request.tools);
        if request.settings.calls_as_text || !self.has_native_calls {
            prompt::spell_out(&mut request);
        }
        read(self.model.reply(request), scanner)
    }
}

fn read(events: BoxStream<'static, Event>, scanner: Scanner) -> BoxStream<'static, Event> {
    let batches = stream::unfold(Some((events, scanner, false)), |state| async move {
        let (mut events, mut scanner, mut has_called) = state?;
        let event = match events.next().await {
            Some(Ok(ModelEvent::Text(output))) => {
                #[allow(clippy::disallowed_methods, reason = "what is no call goes on to cleanup, still raw")]
                let passed = scanner.push(output.uncleaned());
                if scanner.held() > MOST_HELD_BYTES {
                    let cause = format!("its call of a tool ran past {MOST_HELD_BYTES} bytes");
                    return Some((vec![Err(ModelError::Broken(cause))], None));
                }
                text(passed).unwrap_or(ModelEvent::Working)
            }
            Some(Ok(event)) => event,
            Some(Err(error)) => return Some((vec![Err(error)], None)),
            None => {
                // A server that reads the calls itself may leave them in the text too, and none may be made twice.
                let (passed, calls) = scanner.finish();
                let calls = calls.into_iter().filter(|_| !has_called).map(ModelEvent::ToolCall);
                return Some((text(passed).into_iter().chain(calls).map(Ok).collect(), None));
            }
        };
        has_called |= matches!(event, ModelEvent::ToolCall(_));
        Some((vec![Ok(event)], Some((events, scanner, has_called))))
    });
    batches.flat_map(stream::iter).boxed()
}

fn text(passed: String) -> Option<ModelEvent> {
    (!passed.is_empty()).then(|| ModelEvent::Text(RawOutput::new(passed)))
}
