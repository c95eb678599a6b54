//! `cluster`: the database that the nodes share.

use std::{collections::BTreeMap, ops::RangeInclusive, path::PathBuf, time::Duration};

use greenroom_domain::{
    Secret,
    spec::{ClusterSpec, DatabaseSpec},
};
use percent_encoding::percent_decode_str;

use crate::{
    Needs,
    read::Field,
    secrets::{Secrets, Variable},
    sources::absolute,
};

const LEASES: RangeInclusive<Duration> = Duration::from_secs(2)..=Duration::from_secs(5 * 60);
const SCHEMA: &str = "greenroom";
const SCHEMA_CHARS: usize = 48;
const URL_ENV: &str = "name the variable that holds the database's URL, such as `GREENROOM_DATABASE_URL`";

/// As yet with no `files`. The URL and its password join `known`.
pub fn read(section: &Field, secrets: &Secrets, known: &mut Vec<Secret>) -> Option<ClusterSpec> {
    if let Some(text) = section.scalar() {
        if text.contains([':', '=']) {
            section.report.hide(text);
        }
        let remedy = "write `cluster: { postgres_url_env: GREENROOM_DATABASE_URL }` and put the URL in .env, or remove \
                      the key for one machine";
        return section.refuse("must hold keys and values", remedy);
    }
    let table = section.table();
    let lease = table.read("lease", |field| field.duration_within(LEASES)).unwrap_or(ClusterSpec::LEASE);
    let schema = table.read("schema", schema).unwrap_or_else(|| SCHEMA.into());
    let ca_file = table.read("ca_file", ca_file);
    let variable = secrets.variable(table.require("postgres_url_env", URL_ENV)?)?;
    let url = url(section, &variable, secrets, known).unwrap_or_else(|| Secret::new(""));
    let database = DatabaseSpec { url_env: variable.name, url, schema, ca_file };
    Some(ClusterSpec { database, lease, files: BTreeMap::new() })
}

fn url(section: &Field, variable: &Variable, secrets: &Secrets, known: &mut Vec<Secret>) -> Option<Secret> {
    let is_used = secrets.needs != Needs::ModelKeys;
    let url = secrets.key(variable, is_used, known)?;
    for password in passwords(url.expose()).into_iter().map(Secret::new) {
        section.report.hide(password.expose());
        if !known.contains(&password) {
            known.push(password);
        }
    }
    if is_used && !["postgres://", "postgresql://"].iter().any(|scheme| url.expose().starts_with(scheme)) {
        let message = format!("{} does not hold a PostgreSQL URL", variable.describe());
        section.report.error(variable.site.clone(), message, "give it one that begins with `postgres://`");
        return None;
    }
    Some(url)
}

/// As written and as meant. An `@` that was left unescaped makes the end uncertain, so each reading counts.
fn passwords(url: &str) -> Vec<String> {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let logins = [rest.split_once('@'), rest.rsplit_once('@')];
    let in_login = logins.into_iter().filter_map(|login| Some(login?.0.split_once(':')?.1));
    let in_query = rest.split(['?', '&']).skip(1).filter_map(|pair| pair.strip_prefix("password="));
    let written = in_login.chain(in_query).filter(|password| !password.is_empty());
    written.flat_map(|password| [password.into(), percent_decode_str(password).decode_utf8_lossy().into()]).collect()
}

fn schema(field: &Field) -> Option<String> {
    let name = field.word()?;
    let is_plain = name.len() <= SCHEMA_CHARS
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
    if !is_plain || name.starts_with("pg_") {
        let remedy = format!("use up to {SCHEMA_CHARS} small letters, digits and `_`; begin with a letter, not `pg_`");
        return field.refuse("cannot be a schema's name", remedy);
    }
    Some(name.into())
}

fn ca_file(field: &Field) -> Option<PathBuf> {
    let path = absolute(&field.path()?);
    field.report.files.presence(&path).map_or_else(|error| field.unreadable(&error), |()| Some(path))
}
