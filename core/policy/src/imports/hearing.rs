//! What a router may ask about speech.

use std::sync::Arc;

use greenroom_domain::{Medium, ports::RouteRequest, spec::BotSpec};

use crate::bindings::hearing;

#[derive(Clone)]
pub(crate) struct Hearing {
    medium: hearing::Medium,
    /// Only those with wake variants.
    bots: Vec<Arc<BotSpec>>,
}

impl Default for Hearing {
    fn default() -> Self {
        Self { medium: hearing::Medium::Typed, bots: Vec::new() }
    }
}

impl Hearing {
    pub(crate) fn of(request: &RouteRequest) -> Self {
        let medium = match request.message.medium {
            Medium::Typed => hearing::Medium::Typed,
            Medium::Recorded => hearing::Medium::Recorded,
            Medium::Aloud(_) => hearing::Medium::Aloud,
        };
        let members = request.candidates.iter().map(|candidate| &candidate.member).chain(&request.others);
        Self { medium, bots: members.map(|member| &member.spec).filter(|bot| !wake(bot).is_empty()).cloned().collect() }
    }
}

impl hearing::Host for Hearing {
    fn get_medium(&mut self) -> wasmtime::Result<hearing::Medium> {
        Ok(self.medium)
    }

    fn wake_variants(&mut self, bot: String) -> wasmtime::Result<Vec<String>> {
        Ok(self.bots.iter().find(|spec| spec.key.as_str() == bot).map(|spec| wake(spec).to_vec()).unwrap_or_default())
    }
}

fn wake(bot: &BotSpec) -> &[String] {
    bot.voice.as_ref().map_or(&[], |voice| &voice.wake)
}
