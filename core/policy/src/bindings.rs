//! The host's side of `wit/`, generated.

pub use self::{
    persona::{PersonaPre, exports::greenroom::policy::shaping},
    router::{RouterPre, exports::greenroom::policy::routing, greenroom::policy::types},
    speech::SpeechPre,
};

mod router {
    wasmtime::component::bindgen!({ path: "../../wit", world: "router" });
}

mod persona {
    wasmtime::component::bindgen!({
        path: "../../wit",
        world: "persona",
        with: { "greenroom:policy/types": crate::bindings::types },
    });
}

mod speech {
    wasmtime::component::bindgen!({
        path: "../../wit",
        world: "speech",
        with: { "greenroom:policy/types": crate::bindings::types },
    });
}
