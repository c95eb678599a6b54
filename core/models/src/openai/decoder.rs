//! Turns the bytes of a successful response into model events. No I/O: bytes in, events out.

use greenroom_domain::{RawOutput, ports::ModelEvent};
use serde_json::Value;

use super::{
    failure::Failure,
    framing::{Frame, Framer},
};

/// Fields of a delta that show work without being the reply.
const WORK_FIELDS: [&str; 5] = ["reasoning", "reasoning_content", "reasoning_details", "thinking", "tool_calls"];

pub(super) type Decoded = Result<ModelEvent, Failure>;

#[derive(Default)]
pub(super) struct Decoder {
    framer: Framer,
    events: Vec<Decoded>,
    finish_reason: Option<String>,
    /// Held to the end, because some servers send a running total with every chunk.
    usage: Option<ModelEvent>,
    has_text: bool,
    is_over: bool,
}

impl Decoder {
    pub(super) fn push(&mut self, bytes: &[u8]) -> Vec<Decoded> {
        for &byte in bytes {
            if self.is_over {
                break;
            }
            let frame = self.framer.push(byte);
            if let Err(failure) = frame.and_then(|frame| self.read(frame)) {
                self.end(Some(failure));
            }
        }
        std::mem::take(&mut self.events)
    }

    /// The body ended, or the connection did.
    pub(super) fn close(&mut self) -> Vec<Decoded> {
        if !self.is_over {
            let frame = self.framer.close();
            match frame.and_then(|frame| self.read(frame)) {
                // A last frame that makes no sense was cut short.
                Ok(()) | Err(Failure::Garbled(_)) if self.has_whole_reply() => self.end(None),
                Ok(()) | Err(Failure::Garbled(_)) => self.end(Some(Failure::CutOff)),
                Err(failure) => self.end(Some(failure)),
            }
        }
        std::mem::take(&mut self.events)
    }

    /// The model has finished, though its usage may follow.
    pub(super) fn has_whole_reply(&self) -> bool {
        self.finish_reason.is_some()
    }

    /// No more events will come.
    pub(super) fn is_over(&self) -> bool {
        self.is_over
    }

    fn end(&mut self, failure: Option<Failure>) {
        if std::mem::replace(&mut self.is_over, true) {
            return;
        }
        let ran_out = self.finish_reason.as_deref() == Some("length") && !self.has_text;
        self.events.extend(self.usage.take().map(Ok));
        self.events.extend(failure.or(ran_out.then_some(Failure::NoRoomForText)).map(Err));
    }

    fn read(&mut self, frame: Option<Frame>) -> Result<(), Failure> {
        match frame {
            None => {}
            Some(Frame::Error(body)) => return Err(self.reported(body)),
            Some(Frame::Data(data)) if data.trim() == "[DONE]" => self.end(None),
            Some(Frame::Data(data)) => self.read_chunk(&parse(data)?)?,
            Some(Frame::Document(body)) => {
                let document = parse(body)?;
                self.read_chunk(&document)?;
                if !document["choices"][0]["message"].is_object() {
                    return Err(Failure::NotChat);
                }
                self.end(None);
            }
        }
        Ok(())
    }

    fn read_chunk(&mut self, chunk: &Value) -> Result<(), Failure> {
        if is_filled(&chunk["error"]) || chunk["object"] == "error" {
            return Err(self.reported(chunk.to_string()));
        }
        let usage = &chunk["usage"];
        if let (Some(prompt_tokens), Some(reply_tokens)) =
            (usage["prompt_tokens"].as_u64(), usage["completion_tokens"].as_u64())
        {
            self.usage = Some(ModelEvent::Usage { prompt_tokens, reply_tokens });
        }
        if is_filled(&chunk["prompt_progress"]) {
            self.events.push(Ok(ModelEvent::Working));
        }
        let mut choices = chunk["choices"].as_array().into_iter().flatten();
        choices.find(|choice| choice["index"].as_u64().unwrap_or(0) == 0).map_or(Ok(()), |it| self.read_choice(it))
    }

    fn read_choice(&mut self, choice: &Value) -> Result<(), Failure> {
        let delta = if choice["delta"].is_object() { &choice["delta"] } else { &choice["message"] };
        if WORK_FIELDS.iter().any(|field| is_filled(&delta[field])) {
            self.events.push(Ok(ModelEvent::Working));
        }
        match &delta["content"] {
            Value::Array(parts) => parts.iter().for_each(|part| match part["type"].as_str() {
                Some("text") => self.read_text(&part["text"]),
                _ => self.events.push(Ok(ModelEvent::Working)),
            }),
            content => self.read_text(content),
        }
        if is_filled(&choice["error"]) {
            return Err(self.reported(choice.to_string()));
        }
        match choice["finish_reason"].as_str().unwrap_or_default() {
            _ if is_filled(&delta["refusal"]) => return Err(Failure::Filtered),
            "content_filter" => return Err(Failure::Filtered),
            "error" | "abort" => return Err(Failure::CutOff),
            "" => {}
            reason => self.finish_reason = Some(reason.into()),
        }
        Ok(())
    }

    fn read_text(&mut self, content: &Value) {
        if let Some(text) = content.as_str().filter(|text| !text.is_empty()) {
            self.has_text = true;
            self.events.push(Ok(ModelEvent::Text(RawOutput::new(text))));
        }
    }

    fn reported(&self, body: String) -> Failure {
        Failure::Reported { body, after_text: self.has_text }
    }
}

fn parse(data: String) -> Result<Value, Failure> {
    serde_json::from_str(&data).map_err(|error| Failure::Garbled(error.to_string()))
}

fn is_filled(value: &Value) -> bool {
    match value {
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}
