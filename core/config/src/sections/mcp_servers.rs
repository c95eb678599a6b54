//! `mcp_servers`, and the entries of a bot's `tools`.

use std::{collections::BTreeMap, time::Duration};

use greenroom_domain::{
    Secret,
    spec::{BUILT_IN_TOOLS, Fleet, McpServerSpec, McpTransport, ToolListing},
};

use super::{
    children::{self, Variables},
    names,
};
use crate::{
    read::{Field, Table},
    redact::looks_secret,
    secrets::{Secrets, Variable},
    wording::{closest, did_you_mean, either, quoted},
};

const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Servers<'a> {
    /// Faulty ones too, so that a reference to one is not a second error.
    declared: Vec<Server<'a>>,
}

struct Server<'a> {
    name: &'a str,
    spec: Option<McpServerSpec>,
    variables: Variables,
    key: Option<Variable>,
}

impl<'a> Servers<'a> {
    pub fn read(section: Option<&Field<'a>>, secrets: &Secrets) -> Self {
        let entries = section.map(Field::named_entries).unwrap_or_default();
        Self { declared: entries.iter().map(|(name, entry)| server(name, entry, secrets)).collect() }
    }

    /// The servers and the built-in groups.
    pub fn groups(&self) -> Vec<&str> {
        self.declared.iter().map(|server| server.name).chain(BUILT_IN_TOOLS).collect()
    }

    /// An item of a bot's `tools`.
    pub fn listing(&self, field: &Field) -> Option<ToolListing> {
        let written = field.word()?;
        let (group, name) = written.split_once('.').unwrap_or((written, "*"));
        if !self.groups().contains(&group) {
            let remedy = closest(group, self.groups()).map_or_else(
                || format!("declare it under `mcp_servers`, write `server.tool`, or use {}", either(&BUILT_IN_TOOLS)),
                did_you_mean,
            );
            return field.refuse(format!("names {}, which is neither a server nor built in", quoted(group)), remedy);
        }
        if name != "*" && (name.is_empty() || name.contains(['*', ',', ' '])) {
            let remedy = format!("list each tool by its whole name, or all of them as {}", quoted(group));
            return field.refuse("must name one tool after the `.`", remedy);
        }
        Some(ToolListing { group: group.into(), name: (name != "*").then(|| name.into()) })
    }

    /// Gives the fleet the servers that its bots and members list.
    pub fn finish(self, secrets: &Secrets, fleet: &mut Fleet) {
        for Server { name, spec, variables, key } in self.declared {
            let mut listed = fleet.bots.iter().chain(&fleet.members).flat_map(|bot| &bot.tools.listed);
            let used = listed.any(|listing| listing.group == name);
            let (env, secret) = (variables.resolve(secrets, used), key.and_then(|key| secrets.handed_key(&key, used)));
            let Some(mut spec) = spec.filter(|_| used) else { continue };
            match &mut spec.transport {
                McpTransport::Stdio(launch) => launch.env = env,
                McpTransport::Http { key, .. } => *key = secret,
            }
            fleet.tools.servers.insert(name.into(), spec);
        }
    }
}

fn server<'a>(name: &'a str, entry: &Field, secrets: &Secrets) -> Server<'a> {
    names::check_plain(name, entry, "a server's name");
    if BUILT_IN_TOOLS.contains(&name) {
        let remedy = format!("choose another, such as `{name}-server`");
        entry.report.error(entry.key_site(), format!("{} is the name of built-in tools", quoted(name)), remedy);
    }
    let mut table = entry.table();
    table.refuse_keys(&["args"], "is not a key of a server", "add the arguments to `command`, after the program");
    let (folder, variables) = (children::folder(entry, &table), Variables::read(&table, secrets));
    let key = table.read("key_env", |field| secrets.variable(field));
    let headers = table.get("headers").map(|field| headers(field, key.is_some(), secrets)).unwrap_or_default();
    let transport = match (table.get("command"), table.get("url")) {
        (Some(_), Some(url)) => url.refuse("cannot be used together with `command`", "keep one of the two"),
        (None, Some(url)) => {
            only_with(&table, &["cwd", "env", "pass_env"], "command");
            endpoint(url).map(|url| McpTransport::Http { url, key: None, headers })
        }
        (None, None) if table.accounts_for("url") => None,
        _ => table.require("command", "add the program that runs it, or the `url` of one that runs").and_then(|it| {
            only_with(&table, &["key_env", "headers"], "url");
            children::launch(it, folder, secrets).map(McpTransport::Stdio)
        }),
    };
    let timeout = table.read("timeout", Field::duration).unwrap_or(TIMEOUT);
    Server { name, spec: transport.map(|transport| McpServerSpec { transport, timeout }), variables, key }
}

fn only_with(table: &Table, keys: &[&'static str], other: &str) {
    for field in keys.iter().filter_map(|key| table.get(key)) {
        field.complain(format!("applies only to a server with a `{other}`"), "remove it");
    }
}

/// Nothing is added to it, so a trailing slash is meant.
fn endpoint(field: &Field) -> Option<String> {
    Some(field.base_url()? + if field.word()?.ends_with('/') { "/" } else { "" })
}

fn headers(field: &Field, has_key: bool, secrets: &Secrets) -> BTreeMap<String, Secret> {
    let header = |(name, field): (&str, Field)| {
        let (value, lower) = (field.word()?, name.to_ascii_lowercase());
        let secret = Secret::new(value);
        if looks_secret(value) || ["auth", "key", "token", "secret", "cookie"].iter().any(|it| lower.contains(it)) {
            let bare = value.strip_prefix("Bearer ").unwrap_or(value);
            field.report.hide(bare);
            secrets.handed.mask(&Secret::new(bare));
        }
        secrets.handed.note(field.site(), None, value);
        if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) || !value.is_ascii() {
            return field
                .refuse("cannot be an HTTP header", "use letters, digits and `-` in its name, and ASCII after");
        }
        if has_key && lower == "authorization" {
            return field.refuse("cannot be used together with `key_env`, which sets that header", "remove it");
        }
        Some((name.into(), secret))
    };
    field.named_entries().into_iter().filter_map(header).collect()
}
