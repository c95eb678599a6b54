//! Which budgets a turn draws on and how much it must hold, and the rate limit.

use greenroom_domain::{
    Allowance, Unit, UnixMs, UserId,
    spec::{BotSpec, DailyLimits, Fleet, ModelSettings, RateLimit},
};

/// `day` is the date in the fleet's timezone. `user` is who the turn is for.
pub fn allowances(fleet: &Fleet, bot: &BotSpec, user: UserId, day: &str) -> Vec<Allowance> {
    let worst_case = |unit, settings: &ModelSettings| {
        let (context, reply) = (settings.context_tokens as u64, settings.max_tokens as u64);
        match unit {
            Unit::Tokens => context,
            Unit::Cost => settings.price.unwrap_or_default().of(context.saturating_sub(reply), reply),
        }
    };
    let mut allowances = Vec::new();
    for (owner, budget) in [(format!("bots.{}.", bot.key), bot.budget), (String::new(), fleet.budget)] {
        let accounts = [("", day.into(), budget.total), ("per_user.", format!("{day}/{user}"), budget.per_user)];
        for (scope, account, DailyLimits { tokens_per_day, cost_per_day }) in accounts {
            for (name, unit, limit) in [("tokens", Unit::Tokens, tokens_per_day), ("cost", Unit::Cost, cost_per_day)] {
                let Some(limit) = limit else { continue };
                let hold = bot.all_models().map(|choice| worst_case(unit, &choice.settings)).max().unwrap_or(0);
                let key = format!("{owner}budget.{scope}{name}_per_day");
                allowances.push(Allowance { key, account: String::clone(&account), unit, limit, hold });
            }
        }
    }
    allowances
}

/// Notes a turn asked for at `at`, unless that is one too many. Times are the messages' own, so that those read after
/// an outage count as they were spaced.
pub fn take_turn(recent: &mut Vec<UnixMs>, limit: RateLimit, at: UnixMs) -> bool {
    recent.retain(|earlier| i128::from(at - earlier) < limit.per.as_millis() as i128);
    let has_room = recent.len() < limit.turns as usize;
    if has_room {
        recent.push(at);
    }
    has_room
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use greenroom_domain::{Secret, spec::*};

    use super::*;

    #[test]
    fn a_turn_holds_its_dearest_models_worst_case_in_every_budget() {
        let model = |context_tokens, input, output| {
            let price = Some(Price { input, output });
            ModelChoice {
                model: "m".into(),
                settings: ModelSettings { context_tokens, max_tokens: 100, price, ..Default::default() },
            }
        };
        let (mut fleet, mut bot) = (Fleet::default(), BotSpec::new("ada", "T", Secret::new(""), model(1000, 1, 2)));
        bot.models.push(model(500, 10, 20));
        assert_eq!(allowances(&fleet, &bot, UserId(7), "today"), []);
        (bot.budget.per_user.tokens_per_day, fleet.budget.total.cost_per_day) = (Some(5000), Some(99_000));
        let held = allowances(&fleet, &bot, UserId(7), "today");
        let held: Vec<_> = held.iter().map(|held| (held.key.as_str(), held.account.as_str(), held.hold)).collect();
        assert_eq!(
            held,
            [("bots.ada.budget.per_user.tokens_per_day", "today/7", 1000), ("budget.cost_per_day", "today", 6000)]
        );
    }

    #[test]
    fn the_rate_limit_is_a_sliding_window_that_refusals_do_not_extend() {
        let (mut recent, limit) = (Vec::new(), RateLimit { turns: 2, per: Duration::from_secs(10) });
        let taken = [0, 1, 2, 9, 10, 10, 11].map(|second| take_turn(&mut recent, limit, second * 1000));
        assert_eq!(taken, [true, true, false, false, true, false, true]);
    }
}
