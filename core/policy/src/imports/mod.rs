//! All that a plugin can call. Nothing here has an effect outside the call's own sandbox.

mod hearing;
mod journal;
mod portrayal;
mod spaces;
mod wasi;

use wasmtime::component::{Component, HasSelf, Linker};

pub(crate) use self::{hearing::Hearing, journal::Journal, portrayal::Portrayal, spaces::Spaces, wasi::Wasi};
use crate::{
    bindings::{self, log, state},
    sandbox::Context,
};

pub(crate) fn link(component: &Component) -> wasmtime::Result<Linker<Context>> {
    let mut linker = Linker::new(component.engine());
    bindings::hearing::add_to_linker::<Context, HasSelf<Hearing>>(&mut linker, |context| &mut context.hearing)?;
    log::add_to_linker::<Context, HasSelf<Journal>>(&mut linker, |context| &mut context.journal)?;
    bindings::portrayal::add_to_linker::<Context, HasSelf<Portrayal>>(&mut linker, |context| &mut context.portrayal)?;
    state::add_to_linker::<Context, HasSelf<Spaces>>(&mut linker, |context| &mut context.spaces)?;
    wasi::add_to_linker(&mut linker, component)?;
    Ok(linker)
}

pub(crate) fn is_offered(import: &str) -> bool {
    let is_ours = ["greenroom:policy/hearing@0.1.", "greenroom:policy/log@0.1.", "greenroom:policy/portrayal@0.1."]
        .iter()
        .any(|it| import.starts_with(it));
    is_ours || is_state(import) || wasi::is_offered(import)
}

pub(crate) fn is_state(import: &str) -> bool {
    import.starts_with("greenroom:policy/state@0.1.")
}
