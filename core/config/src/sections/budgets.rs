//! `budget`, of the fleet or of a bot, and whether a bot's models can work within it.

use greenroom_domain::spec::{Budget, DailyLimits, ModelChoice, Money, Price};

use crate::{
    read::{Field, Table},
    report::{Report, Site},
    wording::quoted,
};

/// `Money` counts billionths.
const MONEY_PLACES: u32 = 9;
/// The file gives a price for a million tokens, and `Price` for one.
const PRICE_PLACES: u32 = MONEY_PLACES - 6;

/// A `Budget` that knows where each of its limits was set.
#[derive(Clone, Default)]
pub struct Declared {
    total: Limits,
    per_user: Limits,
}

#[derive(Clone, Default)]
struct Limits {
    tokens: Option<(u64, Site)>,
    cost: Option<(Money, Site)>,
}

impl Declared {
    pub fn apply(&mut self, field: &Field) {
        if field.is_word("unlimited") {
            return *self = Self::default();
        }
        let table = field.table();
        self.total.apply(&table);
        match table.get("per_user") {
            Some(field) if field.is_word("unlimited") => self.per_user = Limits::default(),
            Some(field) => self.per_user.apply(&field.table()),
            None => {}
        }
    }

    pub fn spec(&self) -> Budget {
        Budget { total: self.total.spec(), per_user: self.per_user.spec() }
    }

    pub fn has_total(&self) -> bool {
        self.total.spec() != DailyLimits::default()
    }

    /// Reports each limit that could not count a call to this model, or never admit one.
    /// No message names the bot, so that a fault which many bots share is listed once.
    pub fn check(&self, report: &Report, ModelChoice { model, settings }: &ModelChoice, is_local: bool) {
        let model = quoted(model.as_str());
        let (context, reply) = (settings.context_tokens as u64, settings.max_tokens as u64);
        let too_small = |site: &Site, limit: String, held: String| {
            let message = format!("{} is {limit}, but each call to {model} first sets aside {held}", site.key);
            let remedy = "raise it, or lower the model's `context_tokens`: a budget must cover the largest call";
            report.error(site.clone(), message, remedy);
        };
        for Limits { tokens, cost } in [&self.total, &self.per_user] {
            if let Some((limit, site)) = tokens.as_ref().filter(|(limit, _)| *limit < context) {
                too_small(site, limit.to_string(), format!("{context} tokens"));
            }
            let Some((limit, site)) = cost else { continue };
            match settings.price.map(|price| price.of(context.saturating_sub(reply), reply)) {
                Some(held) if *limit < held => too_small(site, decimal(*limit), decimal(held)),
                None if !is_local => report.error(
                    site.clone(),
                    format!("{} covers the model {model}, which has no `price`", site.key),
                    "give the model its price per million tokens, as in `price: { input: 3, output: 15 }`; 0 is free",
                ),
                _ => {}
            }
        }
    }
}

impl Limits {
    fn apply(&mut self, table: &Table) {
        let limit = |field: &Field, read: fn(&Field) -> Option<u64>| {
            if field.is_word("unlimited") { Some(None) } else { Some(Some((read(field)?, field.site()))) }
        };
        table.set("tokens_per_day", &mut self.tokens, |field| limit(field, |field| field.whole(1..=1 << 53)));
        table.set("cost_per_day", &mut self.cost, |field| limit(field, cost));
    }

    fn spec(&self) -> DailyLimits {
        let [tokens_per_day, cost_per_day] = [&self.tokens, &self.cost].map(|it| it.as_ref().map(|(limit, _)| *limit));
        DailyLimits { tokens_per_day, cost_per_day }
    }
}

/// A faulty part counts as free, so that it does not also read as a missing price.
pub fn price(field: &Field) -> Price {
    let table = field.table();
    let [input, output] = ["input", "output"].map(|key| {
        let part = table.require(key, "give both prices per million tokens, as in `{ input: 3, output: 15 }`");
        part.and_then(|field| field.decimal(PRICE_PLACES)).unwrap_or(0)
    });
    Price { input, output }
}

fn cost(field: &Field) -> Option<Money> {
    match field.decimal(MONEY_PLACES)? {
        0 => field.refuse("must be more than zero", "raise it, or write `unlimited`"),
        cost => Some(cost),
    }
}

fn decimal(money: Money) -> String {
    let (unit, places) = (10_u64.pow(MONEY_PLACES), MONEY_PLACES as usize);
    format!("{}.{:0places$}", money / unit, money % unit).trim_end_matches('0').trim_end_matches('.').into()
}
