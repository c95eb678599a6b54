//! Budgets and prices: what they mean, and those that could never work.

use greenroom_domain::spec::{DailyLimits, Price};

use crate::fixture::{Folder, ada_with, model_with};

/// A call holds 3072 tokens at 3 and 1024 at 15 a million: 0.024576.
const PRICED: &str = "model_settings: { price: { input: 3, output: 15 } }";

#[test]
fn a_price_is_rounded_up_to_whole_billionths_per_token() {
    for (written, per_token) in [
        ("3", 3000),
        ("0", 0),
        ("0.15", 150),
        ("'0.15'", 150),
        (".5", 500),
        ("1.1", 1100),
        ("0.0375", 38),
        ("0.0010000", 1),
        ("0.00000000000000000000001", 1),
        ("1_000_000_000", 1_000_000_000_000),
    ] {
        let fleet =
            Folder::new(ada_with(&format!("model_settings: {{ price: {{ input: {written}, output: 1 }} }}"))).fleet();
        assert_eq!(fleet.bots[0].models[0].settings.price, Some(Price { input: per_token, output: 1000 }), "{written}");
    }
}

#[test]
fn a_cost_is_read_exactly() {
    for (written, cost) in [("5", 5_000_000_000), ("4.35", 4_350_000_000), ("999999999.999999999", 10_u64.pow(18) - 1)]
    {
        let fleet = Folder::new(ada_with(PRICED) + &format!("budget: {{ cost_per_day: {written} }}")).fleet();
        assert_eq!(fleet.budget.total, DailyLimits { tokens_per_day: None, cost_per_day: Some(cost) });
    }
}

#[test]
fn money_is_a_plain_number() {
    for (written, words) in [
        ("$5", "plain decimal"),
        ("'5,00'", "plain decimal"),
        ("-1", "plain decimal"),
        ("1e3", "plain decimal"),
        (".inf", "plain decimal"),
        ("1.2.3", "plain decimal"),
        ("1.éé", "plain decimal"),
        (".", "plain decimal"),
        ("0.0", "more than zero"),
        ("1000000000.1", "at most 1000000000"),
        ("'99999999999999999999999'", "at most 1000000000"),
    ] {
        Folder::new(ada_with(&format!("budget: {{ cost_per_day: {written} }}\n{PRICED}"))).refuses(8, words);
    }
    Folder::new(ada_with("model_settings: { price: { input: 3 } }\nbudget: { cost_per_day: 1 }"))
        .refuses(8, "has no `output`");
    Folder::new(ada_with("model_settings: { price: 3 }")).refuses(8, "must hold keys and values");
}

#[test]
fn a_budget_must_cover_the_largest_call() {
    for (key, enough, short, held) in
        [("tokens_per_day", "4096", "4095", "4096 tokens"), ("cost_per_day", "0.024576", "0.024575", "0.024576")]
    {
        for (indent, owner) in [("", "budget"), ("    ", "bots.ada.budget")] {
            for (shape, scope) in [("LIMIT", ""), ("per_user: { LIMIT }", ".per_user")] {
                let with = |amount| {
                    let limit = shape.replace("LIMIT", &format!("{key}: {amount}"));
                    Folder::new(format!("{}{indent}budget: {{ {limit} }}", ada_with(PRICED)))
                };
                with(enough).fleet();
                let expected =
                    format!("{owner}{scope}.{key} is {short}, but each call to `home` first sets aside {held}");
                assert_eq!(with(short).refuses(9, "raise it").message, expected);
            }
        }
    }
}

#[test]
fn a_budget_covers_fallbacks_but_not_unused_models() {
    let fleet = |first: &str, budget: &str| {
        let other = "n: { provider: openai, url: 'http://127.0.0.1:1', model: x, context_tokens: 9000 }";
        Folder::new(model_with(&format!(
            "{{ provider: local, model: a/b, {first} }}\n  {other}\nbudget: {{ {budget} }}"
        )))
    };
    fleet("", "cost_per_day: 0.000000001, tokens_per_day: 5000").fleet();
    fleet("fallback: n", "cost_per_day: 9").refuses(6, "covers the model `n`, which has no `price`");
    fleet("fallback: n", "per_user: { cost_per_day: 9 }").refuses(6, "has no `price`");
    fleet("fallback: n", "tokens_per_day: 5000").refuses(6, "is 5000, but each call to `n` first sets aside 9000");
}

#[test]
fn a_fault_that_bots_share_is_one_error() {
    let text = ada_with("") + "  bram: { token_env: BRAM_TOKEN }\nbudget: { cost_per_day: 9 }";
    Folder::new(text).refuses(9, "has no `price`");
}
