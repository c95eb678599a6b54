//! What each macro stands for.

use greenroom_plugin::persona::{Line, Position, Role};

use super::{
    Facts, Macros,
    chance::{self, Chance},
    clock,
    syntax::{self, Macro},
};
use crate::history;

const MOST_REPEATS: usize = 1000;

/// Comments, and what only SillyTavern's own screen and settings could say.
const EMPTY: &str = "// comment hidden_key noop else banned input model maxprompt maxcontext maxresponse charversion \
    version char_version creatornotes charcreatornotes lastmessageid firstincludedmessageid firstdisplayedmessageid \
    lastswipeid currentswipeid allchatrange";

impl<'a> Macros<'a> {
    /// Absent if it is not known.
    pub(super) fn value(&mut self, found: &Macro) -> Option<String> {
        let (name, now) = (found.name.as_str(), &self.facts.call.now);
        Some(match name {
            _ if found.closes => return None,
            "" => return self.shorthand(found.inside.trim()),
            "if" => self.conditional(found),
            "trim" => self.last_argument(found, ""),
            "reverse" => self.last_argument(found, found.rest).chars().rev().collect(),
            "newline" => "\n".repeat(self.count(found)),
            "space" => " ".repeat(self.count(found)),
            "original" => std::mem::take(&mut self.original),
            "outlet" => self.outlet(found),
            "greeting" | "charfirstmessage" => {
                let index = self.part(found.rest).parse().unwrap_or(0_usize);
                let text = self.facts.card.greetings.get(index).map_or("", String::as_str);
                self.once(format!("greeting {index}"), |macros| macros.expand(text))
            }
            "roll" => {
                let formula = self.part(found.rest);
                self.chance.roll(&formula).map(|total| total.to_string()).unwrap_or_default()
            }
            "random" | "pick" => self.choice(found),
            "time" => clock::time(now, &self.part(found.rest)),
            "datetimeformat" => clock::format(now, &self.part(found.rest)),
            "timediff" => {
                let (left, right) = found.pair();
                clock::difference(&self.part(left), &self.part(right)).unwrap_or_default()
            }
            _ if EMPTY.split(' ').any(|empty| empty == name) => String::new(),
            _ if name.contains("var") => return self.variable(found),
            // Prose such as `{{user is away}}` is no macro.
            _ if !found.rest.is_empty() => return None,
            _ => match self.card_text(name) {
                Some((key, text)) => self.once(key.into(), |macros| macros.expand(text)),
                None => return self.fact(name),
            },
        })
    }

    /// The body if it has one, or else `written`.
    pub(super) fn last_argument(&mut self, found: &Macro, written: &str) -> String {
        match found.body {
            Some(body) => self.body(found, body),
            None => self.part(written),
        }
    }

    fn body(&mut self, found: &Macro, body: &str) -> String {
        let expanded = self.part(body);
        if found.keeps_space { expanded } else { syntax::dedent(&expanded) }
    }

    fn card_text(&self, name: &str) -> Option<(&'static str, &'a str)> {
        let card = self.facts.card;
        Some(match name {
            "description" | "chardescription" => ("description", &card.description),
            "personality" | "charpersonality" => ("personality", &card.personality),
            "scenario" | "charscenario" => ("scenario", &card.scenario),
            "mesexamples" | "mesexamplesraw" => ("examples", &card.examples),
            "charprompt" => ("prompt", &card.system_prompt),
            "charinstruction" | "charjailbreak" => ("instructions", &card.post_history_instructions),
            "chardepthprompt" => ("note", card.note.as_ref().map_or("", |note| &note.text)),
            _ => return None,
        })
    }

    fn fact(&self, name: &str) -> Option<String> {
        let Facts { call, cast, lines, character, user, speaker_persona, .. } = self.facts;
        let with_bots = |first: &'a str| {
            let names: Vec<&str> = [first].into_iter().chain(cast.scene.others.iter().map(|bot| &*bot.name)).collect();
            names.join(", ")
        };
        let last = |is: fn(&Line) -> bool| lines.iter().rfind(|line| is(line)).map_or("", |line| &line.text).into();
        Some(match name {
            "char" => character.into(),
            "user" => user.into(),
            "persona" => speaker_persona.into(),
            "group" | "groupnotmuted" | "charifnotgroup" => with_bots(character),
            "notchar" => with_bots(user),
            "lastmessage" => last(history::is_message),
            "lastusermessage" => last(|line| line.author.is_some()),
            "lastcharmessage" => last(|line| line.role == Role::Assistant),
            "date" => clock::format(&call.now, "LL"),
            "weekday" => clock::format(&call.now, "dddd"),
            "isotime" => clock::format(&call.now, "HH:mm"),
            "isodate" => clock::format(&call.now, "YYYY-MM-DD"),
            // Lines have no times, and this is what SillyTavern says of such a chat.
            "idleduration" | "idle_duration" => "just now".into(),
            "ismobile" => "false".into(),
            "lastgenerationtype" => "normal".into(),
            _ => return None,
        })
    }

    fn count(&mut self, found: &Macro) -> usize {
        self.part(found.rest).parse().unwrap_or(1).min(MOST_REPEATS)
    }

    fn outlet(&mut self, found: &Macro) -> String {
        let (name, lore) = (self.part(found.rest), self.facts.lore);
        self.once(format!("outlet {name}"), |macros| {
            let passages = lore.iter().filter(|it| matches!(&it.position, Position::Outlet(own) if own.trim() == name));
            passages.map(|passage| macros.expand(&passage.text)).collect::<Vec<_>>().join("\n")
        })
    }

    /// Only the item that is chosen is expanded, so a comma in a name splits nothing.
    fn choice(&mut self, found: &Macro) -> String {
        let items = Some(syntax::split(found.rest, "::")).filter(|items| items.len() > 1);
        let items = items.unwrap_or_else(|| syntax::split(found.rest, ","));
        let index = if found.name == "pick" {
            let ((source, hash), channel) = (self.source, self.facts.cast.scene.place.channel);
            let place = syntax::offset(found.inside, source);
            Chance(hash ^ chance::hash(&format!("{channel} {place}"))).below(items.len() as u64)
        } else {
            self.chance.below(items.len() as u64)
        };
        self.part(items[index as usize]).replace("\\,", ",")
    }

    fn conditional(&mut self, found: &Macro) -> String {
        let (condition, inline) = found.pair();
        let (is_negated, condition) = condition.strip_prefix('!').map_or((false, condition), |it| (true, it.trim()));
        // A bare name, as in `{{if scenario}}`, is that macro.
        let is_bare = !condition.contains("{{") && !condition.contains(char::is_whitespace);
        let named = if is_bare { self.named(condition) } else { None };
        let holds = is_true(&named.unwrap_or_else(|| self.part(condition))) != is_negated;
        let (then, otherwise) = syntax::branches(found.body.unwrap_or(inline));
        self.body(found, if holds { then } else { otherwise })
    }

    fn named(&mut self, name: &str) -> Option<String> {
        Some(Macro::read(name)).filter(|found| found.name != "if").and_then(|found| self.value(&found))
    }
}

pub fn is_true(value: &str) -> bool {
    !["", "false", "off", "0"].iter().any(|word| value.trim().eq_ignore_ascii_case(word))
}
