//! The host's side of `wit/`, generated.

pub use self::{
    persona::{PersonaPre, exports::greenroom::policy::shaping, greenroom::policy::portrayal},
    router::{
        RouterPre,
        exports::greenroom::policy::routing,
        greenroom::policy::{hearing, log, state, types},
    },
    speech::SpeechPre,
};

mod router {
    wasmtime::component::bindgen!({ path: "../../wit", world: "router", imports: { default: trappable } });
}

mod persona {
    wasmtime::component::bindgen!({
        path: "../../wit",
        world: "persona",
        with: {
            "greenroom:policy/log": crate::bindings::log,
            "greenroom:policy/state": crate::bindings::state,
            "greenroom:policy/types": crate::bindings::types,
        },
        imports: { default: trappable },
    });
}

mod speech {
    wasmtime::component::bindgen!({
        path: "../../wit",
        world: "speech",
        with: {
            "greenroom:policy/log": crate::bindings::log,
            "greenroom:policy/state": crate::bindings::state,
            "greenroom:policy/types": crate::bindings::types,
        },
        imports: { default: trappable },
    });
}
