//! A chain of speech plugins: it turns a written reply into what is said aloud.

use std::sync::Arc;

use greenroom_domain::{
    BotKey,
    ports::{Call, Shaper, SpeechChain},
};
use wasmtime::component::InstancePre;

use crate::{
    bindings::{SpeechPre, types},
    plugin::{Answer, Kind, Occasion, Plugin, World},
    sandbox::{Context, Sandbox},
    shaper::{Reply, ShapesReplies},
};

pub(crate) struct Speakers(pub(crate) Arc<[Plugin<SpeechPre<Context>>]>);

impl SpeechChain for Speakers {
    fn begin_speech(&self, call: Call, bot: BotKey) -> Box<dyn Shaper> {
        Box::new(Reply::new(self.0.clone(), Occasion::new(call, vec![bot]), ()))
    }
}

impl World for SpeechPre<Context> {
    const KIND: Kind = Kind { world: "speech", builtin: include_bytes!("../../../plugins/dist/speech.wasm") };

    fn bind(pre: InstancePre<Context>) -> wasmtime::Result<Self> {
        Self::new(pre)
    }

    fn check(&self, sandbox: &mut Sandbox, settings: &str) -> Answer<types::Needs> {
        self.instantiate(&mut *sandbox)?.greenroom_policy_speaking().call_check(sandbox, settings)
    }
}

impl ShapesReplies for SpeechPre<Context> {
    type Context = ();

    fn shape(
        &self,
        sandbox: &mut Sandbox,
        call: &types::Call,
        (): &(),
        segment: &types::Segment,
    ) -> Answer<types::Shaped> {
        self.instantiate(&mut *sandbox)?.greenroom_policy_speaking().call_speak(sandbox, call, segment)
    }
}
