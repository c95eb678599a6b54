//! A chain of speech plugins: it turns a written reply into what is said aloud.

use std::sync::Arc;

use greenroom_domain::ports::{Call, Shaper, SpeechChain};
use wasmtime::component::InstancePre;

use crate::{
    bindings::{SpeechPre, types},
    convert,
    plugin::{Answer, Kind, Plugin, World},
    sandbox::{Meter, Sandbox},
    shaper::{Reply, ShapesReplies},
};

pub(crate) struct Speakers(pub(crate) Arc<[Plugin<SpeechPre<Meter>>]>);

impl SpeechChain for Speakers {
    fn needs_whole_reply(&self) -> bool {
        self.0.iter().any(|plugin| plugin.whole_reply)
    }

    fn begin_speech(&self, call: Call) -> Box<dyn Shaper> {
        Box::new(Reply::new(self.0.clone(), convert::call(&call), ()))
    }
}

impl World for SpeechPre<Meter> {
    const KIND: Kind = Kind { world: "speech", builtin: include_bytes!("../../../plugins/dist/speech.wasm") };

    fn bind(pre: InstancePre<Meter>) -> wasmtime::Result<Self> {
        Self::new(pre)
    }

    fn check(&self, sandbox: &mut Sandbox, settings: &str) -> Answer<types::Needs> {
        self.instantiate(&mut *sandbox)?.greenroom_policy_speaking().call_check(sandbox, settings)
    }
}

impl ShapesReplies for SpeechPre<Meter> {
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
