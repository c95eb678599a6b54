//! Stands in for the plugin's imports. Each thread has its own, so tests may run side by side.

use std::{
    any::Any,
    cell::RefCell,
    collections::{BTreeMap, VecDeque},
    panic::{self, AssertUnwindSafe},
};

use crate::{
    log::Level,
    persona::{Card, Passage},
    router::Medium,
};

/// What a plugin keeps for one bot.
pub type Space = BTreeMap<String, String>;

thread_local! {
    static CURRENT: RefCell<Option<Imports>> = const { RefCell::new(None) };
}

/// What one call can reach.
#[derive(Default)]
pub(super) struct Imports {
    /// A copy for each bot of the call, in their order.
    pub(super) spaces: Vec<(String, Space)>,
    pub(super) state_limit: usize,
    pub(super) log: VecDeque<(Level, String)>,
    pub(super) hearing: Hearing,
    pub(super) portrayal: Portrayal,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Portrayal {
    pub(super) card: Option<Card>,
    pub(super) lore: Vec<Passage>,
    pub(super) speaker_persona: Option<String>,
    pub(super) greeting: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Hearing {
    /// Absent: typed.
    pub(super) medium: Option<Medium>,
    /// By a bot's key.
    pub(super) wake: BTreeMap<String, Vec<String>>,
}

/// The host stopping a call, as against the plugin's own panic.
struct Trap(String);

impl Imports {
    pub(super) fn serve<T>(self, call: impl FnOnce() -> Result<T, String>) -> (Result<T, String>, Self) {
        let outer = CURRENT.replace(Some(self));
        let result = panic::catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|payload| Err(explain(&*payload)));
        (result, CURRENT.replace(outer).unwrap_or_default())
    }
}

fn explain(payload: &(dyn Any + Send)) -> String {
    if let Some(Trap(cause)) = payload.downcast_ref() {
        return cause.clone();
    }
    let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    format!("panicked: {}", message.unwrap_or("no message"))
}

pub(crate) mod hearing {
    use super::{CURRENT, Medium};

    pub(crate) fn get_medium() -> Medium {
        CURRENT.with_borrow(|imports| imports.as_ref()?.hearing.medium).unwrap_or(Medium::Typed)
    }

    pub(crate) fn wake_variants(bot: &str) -> Vec<String> {
        CURRENT.with_borrow(|imports| imports.as_ref()?.hearing.wake.get(bot).cloned()).unwrap_or_default()
    }

    /// For the call that is running.
    pub(in crate::testing) fn set(hearing: super::Hearing) {
        CURRENT.with_borrow_mut(|imports| imports.as_mut().map(|imports| imports.hearing = hearing));
    }
}

pub(crate) mod portrayal {
    use super::{CURRENT, Card, Passage, Portrayal};

    pub(crate) fn get_card() -> Option<Card> {
        read(|portrayal| portrayal.card.clone())
    }

    pub(crate) fn card_names() -> Vec<String> {
        get_card().into_iter().flat_map(|card| [card.nickname, card.name]).filter(|name| !name.is_empty()).collect()
    }

    pub(crate) fn lore() -> Vec<Passage> {
        read(|portrayal| portrayal.lore.clone())
    }

    pub(crate) fn speaker_persona() -> Option<String> {
        read(|portrayal| portrayal.speaker_persona.clone())
    }

    pub(crate) fn greeting() -> Option<String> {
        read(|portrayal| portrayal.greeting.clone())
    }

    fn read<T: Default>(part: impl FnOnce(&Portrayal) -> T) -> T {
        CURRENT.with_borrow(|imports| imports.as_ref().map(|imports| part(&imports.portrayal))).unwrap_or_default()
    }
}

pub(crate) mod log {
    use super::{CURRENT, Level};

    const MOST_LINES: usize = 50;
    const MOST_CHARS: usize = 300;

    pub(crate) fn write(level: Level, text: &str) {
        // The test runner shows this when a test fails.
        eprintln!("{level:?}: {text}");
        CURRENT.with_borrow_mut(|imports| {
            let Some(imports) = imports else { return };
            if imports.log.len() == MOST_LINES {
                imports.log.pop_front();
            }
            imports.log.push_back((level, text.chars().take(MOST_CHARS).collect()));
        });
    }
}

pub(crate) mod state {
    use std::panic;

    use super::{CURRENT, Imports, Space, Trap};

    pub(crate) fn bots() -> Vec<String> {
        with_imports(|imports| imports.spaces.iter().map(|(bot, _)| bot.clone()).collect())
    }

    pub(crate) fn get(bot: &str, key: &str) -> Option<String> {
        with_space(bot, |space| space.get(key).cloned())
    }

    pub(crate) fn set(bot: &str, key: &str, value: &str) {
        let limit = with_imports(|imports| imports.state_limit);
        with_space(bot, |space| {
            let grew = space.insert(key.into(), value.into()).is_none_or(|old| value.len() > old.len());
            // A space that is over a lowered limit may still shrink.
            if grew && space.iter().map(|(key, value)| key.len() + value.len()).sum::<usize>() > limit {
                trap(format!("went over its state limit of {limit} bytes"));
            }
        });
    }

    pub(crate) fn remove(bot: &str, key: &str) {
        with_space(bot, |space| space.remove(key));
    }

    pub(crate) fn keys(bot: &str) -> Vec<String> {
        with_space(bot, |space| space.keys().cloned().collect())
    }

    fn with_space<T>(bot: &str, act: impl FnOnce(&mut Space) -> T) -> T {
        with_imports(|imports| match imports.spaces.iter_mut().find(|(key, _)| key == bot) {
            Some((_, space)) => act(space),
            None => trap(format!("asked for the state of `{bot}`, which is no bot of this call")),
        })
    }

    fn with_imports<T>(act: impl FnOnce(&mut Imports) -> T) -> T {
        CURRENT.with_borrow_mut(|imports| match imports {
            Some(imports) => act(imports),
            None => {
                panic!("state exists only in a call; load the plugin with `testing::router`, `persona` or `speech`")
            }
        })
    }

    fn trap(cause: String) -> ! {
        panic::resume_unwind(Box::new(Trap(cause)))
    }
}
