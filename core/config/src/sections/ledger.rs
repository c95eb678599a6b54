//! `ledger`: the agents on other machines that may use it.

use greenroom_domain::{
    Secret,
    spec::{LedgerAgent, LedgerSpec},
};
use url::Url;

use super::{bot_keys::Context, names};
use crate::{Needs, read::Field, secrets::Secrets};

const SHORTEST_TOKEN: usize = 16;

pub fn entries<'a>(section: Option<&Field<'a>>) -> Vec<(&'a str, Field<'a>)> {
    section.and_then(|field| field.table().get("agents").map(Field::named_entries)).unwrap_or_default()
}

pub fn read(entries: &[(&str, Field)], Context { secrets, roster, .. }: Context) -> LedgerSpec {
    let mut ledger = LedgerSpec::default();
    for (name, entry) in entries {
        names::check_plain(name, entry, "an agent's name");
        let table = entry.table();
        let token = table.require("token_env", "add the name of the variable that holds the agent's own token");
        let agent = LedgerAgent {
            token: token.and_then(|field| self::token(field, &ledger, secrets)),
            webhook: table.read("webhook_env", |field| webhook(field, secrets)),
            wakes: table.get("wakes").map(|field| field.list(|item| roster.bot(item))).unwrap_or_default(),
        };
        ledger.agents.insert((*name).into(), agent);
    }
    ledger
}

fn token(field: &Field, ledger: &LedgerSpec, secrets: &Secrets) -> Option<Secret> {
    const REMEDY: &str = "give each agent a long random token, such as `openssl rand -hex 32` prints";
    let token = secret(field, secrets)?;
    if let Some((other, _)) = ledger.agents.iter().find(|(_, other)| other.token.as_ref() == Some(&token)) {
        return field.refuse(format!("holds the same token as ledger.agents.{other} has"), REMEDY);
    }
    if token.expose().len() < SHORTEST_TOKEN {
        field.report.warn(field.site(), format!("{} holds a token that is short enough to guess", field.key), REMEDY);
    }
    Some(token)
}

fn webhook(field: &Field, secrets: &Secrets) -> Option<Secret> {
    let url = secret(field, secrets)?;
    if !Url::parse(url.expose()).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
        return field.refuse("must name a variable that holds a web address", "start it with `http://` or `https://`");
    }
    Some(url)
}

/// A rehearsal does without them, as it does without the bots' tokens.
fn secret(field: &Field, secrets: &Secrets) -> Option<Secret> {
    secrets.handed_key(&secrets.variable(field)?, secrets.needs != Needs::ModelKeys)
}
