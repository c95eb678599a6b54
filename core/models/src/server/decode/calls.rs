//! Puts tool calls together from their fragments, however a server labels those.

use greenroom_domain::ports::ToolCall;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Failure, MAX_FRAME_BYTES};

const MOST_CALLS: usize = 128;

#[derive(Default)]
pub(super) struct Calls {
    /// Each with the index that the server gave it.
    calls: Vec<(Option<u64>, ToolCall)>,
    bytes: usize,
}

impl Calls {
    /// Any of these may be null. `arguments` is a piece of text, or else the whole of them.
    pub(super) fn add(&mut self, index: &Value, id: &Value, name: &Value, arguments: &Value) -> Result<(), Failure> {
        let (index, [id, name]) = (index.as_u64(), [id, name].map(|it| it.as_str().unwrap_or_default()));
        let arguments = match arguments {
            Value::Null => String::new(),
            Value::String(piece) => piece.clone(),
            whole => whole.to_string(),
        };
        self.bytes += id.len() + name.len() + arguments.len();
        if self.bytes > MAX_FRAME_BYTES || self.calls.len() > MOST_CALLS {
            return Err(Failure::OversizedCalls);
        }
        match self.continued(index, id, name) {
            Some(call) => {
                for (field, given) in [(&mut call.id, id), (&mut call.name, name)] {
                    if field.is_empty() {
                        field.push_str(given);
                    }
                }
                call.arguments.push_str(&arguments);
            }
            None => self.calls.push((index, ToolCall { id: id.into(), name: name.into(), arguments })),
        }
        Ok(())
    }

    /// Some servers give every call the same index or none, and some repeat the id or the name in each fragment.
    fn continued(&mut self, index: Option<u64>, id: &str, name: &str) -> Option<&mut ToolCall> {
        let mut placed = self.calls.iter().enumerate().filter(|(_, (at, _))| index.is_none() || *at == index);
        let by_id = placed.clone().rfind(|(_, (_, call))| !id.is_empty() && call.id == id);
        let position = by_id.or_else(|| placed.next_back())?.0;
        let call = &mut self.calls[position].1;
        let has_other_id = !id.is_empty() && !call.id.is_empty() && call.id != id;
        let is_named_again = !name.is_empty() && !call.name.is_empty();
        let is_new = is_named_again && (has_other_id || call.name != name || (id.is_empty() && is_whole(call)));
        (!is_new).then_some(call)
    }

    pub(super) fn has(&self, index: &Value) -> bool {
        self.calls.iter().any(|(at, _)| *at == index.as_u64())
    }

    pub(super) fn ends_unfinished(&self) -> bool {
        self.calls.last().is_some_and(|(_, call)| !is_whole(call))
    }

    /// A call that names no tool is none.
    pub(super) fn finish(self) -> Vec<ToolCall> {
        let named = self.calls.into_iter().map(|(_, call)| call).filter(|call| !call.name.is_empty());
        let filled = |call: ToolCall| match call.arguments.trim() {
            "" => ToolCall { arguments: "{}".into(), ..call },
            _ => call,
        };
        named.map(filled).collect()
    }
}

fn is_whole(call: &ToolCall) -> bool {
    call.arguments.trim_end().ends_with('}') && serde_json::from_str::<IgnoredAny>(&call.arguments).is_ok()
}
