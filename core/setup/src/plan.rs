//! What is going to be written. Nothing is on the disk until all of it is settled.

use std::collections::BTreeMap;

use greenroom_domain::{ChannelId, Secret, UserId, ports::SurveyedAccount};

const LONGEST_NAME: usize = 64;
const DEFAULT_LOCAL_MODEL: &str = "HuggingFaceTB/SmolLM2-360M-Instruct";

/// For a fleet that exists, only `bots` and `secrets` count.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub model: Model,
    pub operators: Vec<UserId>,
    pub channels: Vec<Channel>,
    pub listen: Option<String>,
    pub api_url: Option<String>,
    pub bots: Vec<Bot>,
    /// To be added to `.env`.
    pub secrets: BTreeMap<String, Secret>,
}

#[derive(Clone, Debug)]
pub enum Model {
    Served {
        url: String,
        name: String,
        key_env: Option<String>,
    },
    /// A name on the hub, or a folder.
    Local(String),
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub key: String,
    pub id: ChannelId,
    pub gets_alerts: bool,
}

#[derive(Clone, Debug)]
pub struct Bot {
    pub key: String,
    pub name: String,
    pub token_env: String,
    /// Absent if its file is there already.
    pub persona: Option<String>,
    /// Absent: that of `defaults`.
    pub model: Option<String>,
    /// Empty: those of `defaults`, or all.
    pub channels: Vec<String>,
    /// Present once Discord has accepted its token.
    pub account: Option<SurveyedAccount>,
}

impl Default for Model {
    fn default() -> Self {
        Self::Local(DEFAULT_LOCAL_MODEL.into())
    }
}

impl Plan {
    /// Under a key that is made from `name`, unless the channel is there already.
    pub fn declare(&mut self, name: &str, id: ChannelId) {
        if self.channels.iter().all(|channel| channel.id != id) {
            // Digits alone would be taken for an id.
            let stem = Some(slug(name)).filter(|key| key.contains(char::is_alphabetic)).unwrap_or("channel".into());
            let key =
                first_free(|suffix| format!("{stem}{suffix}"), '-', |key| self.channels.iter().any(|it| it.key == key));
            self.channels.push(Channel { key, id, gets_alerts: false });
        }
    }

    pub fn send_alerts_to(&mut self, name: &str, id: ChannelId) {
        self.declare(name, id);
        self.channels.iter_mut().for_each(|channel| channel.gets_alerts = channel.id == id);
    }
}

impl Bot {
    /// `is_taken` tells whether another bot has its token in a variable.
    pub fn named(typed: &str, is_taken: impl Fn(&str) -> bool) -> Result<Self, String> {
        let (key, words) = (slug(typed), typed.split_whitespace().collect::<Vec<_>>().join(" "));
        if key.is_empty() || words.chars().count() > LONGEST_NAME || words.contains(char::is_control) {
            return Err(format!("a bot's name needs a letter or a digit, and has at most {LONGEST_NAME} characters"));
        }
        let stem = match key.is_ascii() && key.starts_with(char::is_alphabetic) {
            true => key.to_uppercase().replace('-', "_"),
            false => "BOT".into(),
        };
        let token_env = first_free(|suffix| format!("{stem}{suffix}_TOKEN"), '_', is_taken);
        let name = if words == key { capitalised(&key) } else { words };
        let persona = Some(starter_persona(&name));
        Ok(Self { key, name, token_env, persona, model: None, channels: Vec::new(), account: None })
    }

    pub fn persona_file(&self) -> String {
        format!("personas/{}.md", self.key)
    }

    pub fn is_named_by_its_key(&self) -> bool {
        self.name == capitalised(&self.key)
    }
}

fn starter_persona(name: &str) -> String {
    format!(
        "You are {name}, a friendly and well-informed member of this Discord server. You answer in a few short \
         sentences, as people do in a chat, and you say so when you do not know."
    )
}

fn slug(name: &str) -> String {
    let name = name.to_lowercase();
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

fn capitalised(key: &str) -> String {
    let mut letters = key.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn first_free(spell: impl Fn(&str) -> String, joint: char, is_taken: impl Fn(&str) -> bool) -> String {
    let suffixes = [String::new()].into_iter().chain((2..).map(|number| format!("{joint}{number}")));
    suffixes.map(|suffix| spell(&suffix)).find(|name| !is_taken(name)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_a_key_and_a_free_variable() {
        for (typed, expected) in [
            ("ada", ["ada", "Ada", "ADA_TOKEN"]),
            ("  Dr.  Ada O'Hara ", ["dr-ada-o-hara", "Dr. Ada O'Hara", "DR_ADA_O_HARA_TOKEN"]),
            ("../../etc", ["etc", "../../etc", "ETC_TOKEN"]),
            ("Мира", ["мира", "Мира", "BOT_2_TOKEN"]),
            ("9000", ["9000", "9000", "BOT_2_TOKEN"]),
        ] {
            let bot = Bot::named(typed, |variable| variable == "BOT_TOKEN").unwrap();
            assert_eq!([bot.key, bot.name, bot.token_env], expected);
        }
        for typed in ["", "🙂", "a\u{1b}[2J", &"a".repeat(65)] {
            assert!(Bot::named(typed, |_| false).is_err(), "{typed}");
        }
    }

    #[test]
    fn channels_get_distinct_keys_and_are_declared_once() {
        let mut plan = Plan::default();
        for (name, id) in [("💬│General", 1), ("general", 2), ("2024", 3), ("again", 1)] {
            plan.declare(name, ChannelId(id));
        }
        plan.send_alerts_to("ops", ChannelId(2));
        let declared: Vec<_> = plan.channels.iter().map(|it| (it.key.as_str(), it.gets_alerts)).collect();
        assert_eq!(declared, [("general", false), ("general-2", true), ("channel", false)]);
    }
}
