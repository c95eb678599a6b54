//! What each command does. None holds a rule of its own: each asks `Control`, a feature's route, or `config`.

pub mod edit;
mod holds;
pub mod logs;
mod memory;
mod mode;
pub mod persona;
mod rewriting;
mod settings;
mod status;
pub mod todo;
mod voice;
mod why;

use crate::{
    catalog::WHY_ON_MESSAGE,
    request::{Answer, Request},
};

/// Discord's clients may offer an old list for a while.
const UNKNOWN: &str = "this version of Greenroom has no such command; restart Discord to see those that it has";

pub async fn run(request: &Request<'_>) -> Answer {
    let command = request.invocation.command.as_str();
    match command.split_once(' ').unwrap_or((command, "")) {
        ("status", "") => status::show(request),
        ("why" | WHY_ON_MESSAGE, "") => why::explain(request).await,
        ("logs", "") => logs::show(request).await,
        ("pause", "") => holds::pause(request).await,
        ("resume", "") => holds::resume(request).await,
        ("restart", "") => holds::restart(request).await,
        ("presence", "") => settings::presence(request).await,
        (verb @ ("admit" | "dismiss"), "person") => settings::person(request, verb == "admit").await,
        (verb @ ("admit" | "dismiss"), "channel") => settings::channel(request, verb == "admit").await,
        ("mode", "") => mode::run(request).await,
        ("voice", verb) => voice::run(request, verb).await,
        ("memory", verb) => memory::memory(request, verb).await,
        ("journal", verb) => memory::journal(request, verb).await,
        ("persona", verb) => persona::run(request, verb).await,
        ("todo", verb) => todo::run(request, verb).await,
        _ => Err(UNKNOWN.into()),
    }
}
