//! Who may hand work to whom, and how often. An exchange's caps bound the turns of bots, but an agent elsewhere takes
//! no turn and can begin new work, so the handoffs themselves are counted too.

use greenroom_conversation::Access;
use greenroom_domain::{UnixMs, ports::ApiError, spec::Fleet};

use super::{Book, HOUR};
use crate::{
    order::invalid,
    party::{Party, Role},
    task::{AskingBot, Kind, Task},
};

pub const MOST_HANDOFFS: u32 = 12;
pub const MOST_HANDOFFS_AN_HOUR: usize = 60;

impl Book {
    pub(super) fn hand_over(
        &self,
        party: &Party,
        task: &mut Task,
        to: &str,
        fleet: &Fleet,
        now: UnixMs,
    ) -> Result<(), ApiError> {
        let to = target(party, to, fleet)?;
        let in_exchange = self.tasks.values().filter(|it| it.chain.exchange == task.chain.exchange);
        let in_exchange: Vec<_> = in_exchange.map(|it| &it.chain).filter(|it| it.exchange.is_some()).collect();
        let mut handoffs = in_exchange.iter().map(|it| it.handoffs).fold(task.chain.handoffs, u32::max);
        if task.chain.person.is_none() && task.chain.asking_bot.is_none() {
            task.chain.asking_bot = in_exchange.iter().find_map(|it| it.asking_bot.clone());
        }
        match party.role {
            Role::Operator => (task.chain.exchange, task.chain.asking_bot, handoffs) = (None, None, 0),
            Role::Outsider => handoffs = handoffs.max(self.behind(&party.name, now)?),
            Role::Bot(_) => {}
        }
        // A summons with nobody's rights passes every `allow`, so a bot must not gain one by asking another.
        if let (Some(AskingBot { author, from_fleet }), Some(place)) = (&task.chain.asking_bot, &task.chain.place)
            && let Some(bot) = fleet.bot(&to.as_str().into())
            && (Access { place, author, from_fleet: *from_fleet, on_behalf_of: None }).check(fleet, bot).is_err()
        {
            return Err(ApiError::Conflict(format!("the bot that asked for this may not use {to} here")));
        }
        if handoffs >= MOST_HANDOFFS {
            let why = format!("this work has been handed on {MOST_HANDOFFS} times; a person must take it up");
            return Err(ApiError::Conflict(why));
        }
        (task.owner, task.from, task.chain.handoffs) = (to, Some(party.name.clone()), handoffs + 1);
        Ok(())
    }

    /// What an outsider hands over is taken to follow from what it was last handed, whatever it says.
    fn behind(&self, name: &str, now: UnixMs) -> Result<u32, ApiError> {
        let entries = self.tasks.values().flat_map(|task| &task.entries);
        let lately = entries.filter(|entry| entry.kind == Kind::Handoff && entry.by == name && entry.at > now - HOUR);
        if lately.count() >= MOST_HANDOFFS_AN_HOUR {
            return Err(ApiError::Conflict(format!("{name} has made {MOST_HANDOFFS_AN_HOUR} handoffs in an hour")));
        }
        let last = self.tasks.values().rfind(|task| task.owner == name && task.from.is_some());
        Ok(last.filter(|task| task.state.is_active() || task.updated() > now - HOUR).map_or(0, |it| it.chain.handoffs))
    }
}

fn target(party: &Party, to: &str, fleet: &Fleet) -> Result<String, ApiError> {
    let (bots, agents) = (fleet.bots.iter().map(|bot| bot.key.as_str()), &fleet.ledger.agents);
    let (mut open, key): (Vec<&str>, _) = match agents.get(&party.name) {
        Some(agent) => {
            let key = format!(", by `ledger.agents.{}.wakes`", party.name);
            (agent.wakes.iter().map(|bot| bot.as_str()).collect(), key)
        }
        None => (bots.chain(agents.keys().map(String::as_str)).collect(), String::new()),
    };
    open.retain(|name| *name != party.name);
    match open.iter().find(|name| name.eq_ignore_ascii_case(to)) {
        Some(name) => Ok(name.to_string()),
        None if open.is_empty() => Err(invalid(format!("{} may hand work to nobody{key}", party.name))),
        None => Err(invalid(format!("{} may hand work only to {}{key}", party.name, open.join(", ")))),
    }
}
