//! Reads a typed command against what was registered, and refuses what Discord's own client would not send.

use serde_json::{Value, json};

use super::rules::{CHANNEL, GROUP, INTEGER, NUMBER, SUBCOMMAND, SWITCH, TEXT, TEXT_LIMIT, USER, items};
use crate::error::{Result, StageError, ensure};
use crate::wire::{View, with};

pub struct Reader<'a> {
    pub view: View<'a>,
    pub channel: u64,
    /// The last option is still being typed, so any may be missing.
    pub is_typing: bool,
    /// The people and channels that were named.
    pub resolved: Value,
}

/// The first word, and the rest.
pub fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).unwrap_or((text, ""))
}

impl Reader<'_> {
    /// The `options` of an interaction. `text` is what follows the name of `command`.
    pub fn options(&mut self, command: &Value, text: &str) -> Result<Value> {
        let known = items(&command["options"]);
        let names = || known.iter().map(name_of).collect::<Vec<_>>().join(", ");
        if known.iter().any(|option| option["type"] == SUBCOMMAND || option["type"] == GROUP) {
            let (word, rest) = first_word(text);
            let chosen = known.iter().find(|option| option["name"] == word);
            let chosen = chosen.ok_or_else(|| impossible(format!("{} needs one of: {}", name_of(command), names())))?;
            return Ok(json!([{ "type": chosen["type"], "name": word, "options": self.options(chosen, rest)? }]));
        }
        ensure(!known.is_empty() || text.trim().is_empty(), || format!("{} has no options", name_of(command)))?;
        let given = given(known, text);
        for option in known {
            let times = given.iter().filter(|(it, _)| *it == option).count();
            ensure(times <= 1, || format!("the option {} is given twice", name_of(option)))?;
            let is_met = times == 1 || option["required"] != true || self.is_typing;
            ensure(is_met, || format!("{} needs {}:, and takes {}", name_of(command), name_of(option), names()))?;
        }
        let focused = given.last().map(|(option, _)| *option).filter(|_| self.is_typing);
        let suggests = focused.is_some_and(|option| option["autocomplete"] == true);
        ensure(suggests || !self.is_typing, || "the last option is none that has suggestions".into())?;
        let mut options = Vec::new();
        for (option, text) in given {
            let value = match focused == Some(option) {
                true => json!({ "value": text, "focused": true }),
                false => json!({ "value": self.value(option, text)? }),
            };
            options.push(with(json!({ "type": option["type"], "name": option["name"] }), value));
        }
        Ok(options.into())
    }

    fn value(&mut self, option: &Value, text: &str) -> Result<Value> {
        let within = |number: f64, least: &Value, most: &Value| {
            least.as_f64().is_none_or(|least| number >= least) && most.as_f64().is_none_or(|most| number <= most)
        };
        let is_in_range =
            |value: &Value| value.as_f64().is_some_and(|it| within(it, &option["min_value"], &option["max_value"]));
        let (choices, length) = (items(&option["choices"]), text.chars().count() as u64);
        let value = match option["type"].as_u64().unwrap_or(0) {
            _ if !choices.is_empty() => choices.iter().find(|it| it["name"] == text).map(|it| it["value"].clone()),
            TEXT => {
                let fits = within(length as f64, &option["min_length"], &option["max_length"]);
                (fits && (1..=TEXT_LIMIT).contains(&length)).then(|| text.into())
            }
            INTEGER => text.parse::<i64>().ok().map(Value::from).filter(is_in_range),
            NUMBER => text.parse::<f64>().ok().map(Value::from).filter(is_in_range),
            SWITCH => text.to_lowercase().parse::<bool>().ok().map(Value::from),
            USER => self.person(text),
            CHANNEL => self.place(text, items(&option["channel_types"])),
            _ => None,
        };
        value.ok_or_else(|| {
            let choices = choices.iter().map(name_of).collect::<Vec<_>>().join(", ");
            let hint = if choices.is_empty() { String::new() } else { format!("; it takes {choices}") };
            impossible(format!("the option {} does not take {text:?}{hint}", name_of(option)))
        })
    }

    fn person(&mut self, text: &str) -> Option<Value> {
        let (view, wanted) = (self.view, text.trim_matches(['<', '@', '>']));
        let (id, _) = view.world.accounts.iter().find(|(id, account)| is_called(wanted, **id, &account.name))?;
        self.resolved["users"][id.to_string()] = view.user(*id);
        if let Some(mut member) = view.world.server_of(self.channel).and_then(|server| view.member(server, *id)) {
            member["permissions"] = view.world.permissions(*id, self.channel).unwrap_or(0).to_string().into();
            member.as_object_mut()?.retain(|field, _| !["user", "deaf", "mute"].contains(&field.as_str()));
            self.resolved["members"][id.to_string()] = member;
        }
        Some(id.to_string().into())
    }

    fn place(&mut self, text: &str, types: &[Value]) -> Option<Value> {
        let (view, wanted) = (self.view, text.trim_matches(['<', '#', '>']));
        let server = view.world.server_of(self.channel)?.id;
        let mut channels = view.world.channels.values().filter(|it| it.server == Some(server));
        let channel = channels.find(|channel| is_called(wanted, channel.id, &channel.name))?;
        let shown = Some(view.channel(channel)).filter(|shown| types.is_empty() || types.contains(&shown["type"]))?;
        self.resolved["channels"][channel.id.to_string()] = with(shown, json!({ "permissions": "0" }));
        Some(channel.id.to_string().into())
    }
}

/// Each option with its text. What comes before any `name:` belongs to the first option.
fn given<'a>(known: &'a [Value], text: &'a str) -> Vec<(&'a Value, &'a str)> {
    let starts = [0].into_iter().chain(text.match_indices(' ').map(|(at, _)| at + 1));
    let labelled = |at: usize| {
        let label = text[at..].split_once(':')?.0;
        Some((at, at + label.len() + 1, known.iter().find(|option| option["name"] == label)?))
    };
    let mut labels: Vec<_> = starts.filter_map(labelled).collect();
    if !text[..labels.first().map_or(text.len(), |(at, ..)| *at)].trim().is_empty() {
        labels.splice(..0, known.first().map(|first| (0, 0, first)));
    }
    let ends = labels.iter().skip(1).map(|(at, ..)| *at).chain([text.len()]);
    labels.iter().zip(ends).map(|((_, start, option), end)| (*option, text[*start..end].trim())).collect()
}

fn is_called(wanted: &str, id: u64, name: &str) -> bool {
    wanted.parse() == Ok(id) || wanted.eq_ignore_ascii_case(name)
}

fn name_of(part: &Value) -> &str {
    part["name"].as_str().unwrap_or_default()
}

fn impossible(why: String) -> StageError {
    StageError::Impossible(why)
}
