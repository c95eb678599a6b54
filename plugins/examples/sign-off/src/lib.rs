//! An example persona plugin. Put it after `builtin`: it ends every reply with a line of your own.

use greenroom_plugin::{
    Call, Segment, Shaped,
    persona::{Persona, Scene},
};
use serde::Deserialize;

greenroom_plugin::export_persona!(SignOff);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SignOff {
    text: String,
}

impl Persona for SignOff {
    fn validate(&self) -> Result<(), String> {
        if self.text.trim().is_empty() {
            return Err("`text` is blank; give the line to end each reply with".into());
        }
        Ok(())
    }

    fn shape_reply(&self, _call: &Call, _scene: &Scene, segment: Segment) -> Result<Shaped, String> {
        Ok(self.sign(segment).into())
    }
}

impl SignOff {
    fn sign(&self, segment: Segment) -> String {
        if !segment.last {
            return segment.text;
        }
        let reply = segment.so_far();
        // An empty reply is a silence and stays one. A model also learns the line from its history and writes it.
        if reply.trim().is_empty() || reply.trim_end().ends_with(self.text.trim()) {
            return segment.text;
        }
        let line_break = if reply.ends_with('\n') { "" } else { "\n" };
        segment.text + line_break + &self.text
    }
}

#[cfg(test)]
mod tests;
