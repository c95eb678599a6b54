//! One entry of a lorebook, from either of its two spellings.

use greenroom_domain::spec::{Narrator, Position};
use serde_json::Value;

use crate::fields::{Fields, as_flag, as_label, as_number, excerpt};

pub const DEFAULT_DEPTH: u32 = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// How a message names it.
    pub label: String,
    pub content: String,
    pub position: Position,
    pub order: f64,
    pub is_constant: bool,
    pub keys: Vec<String>,
    /// Empty unless the entry is selective.
    pub secondary_keys: Vec<String>,
    pub logic: Logic,
    pub scan_depth: Option<usize>,
    pub case_sensitive: Option<bool>,
    pub whole_words: Option<bool>,
    /// Whether it also scans the card's description, personality, scenario and note.
    pub scans_card: [bool; 4],
    /// In percent.
    pub probability: f64,
    pub ignores_budget: bool,
    pub groups: Vec<String>,
    pub group_weight: f64,
    pub overrides_group: bool,
    pub is_scored: bool,
    pub excludes_recursion: bool,
    pub prevents_recursion: bool,
    /// Above zero, it waits for this level of recursion.
    pub recursion_level: usize,
    pub delay: usize,
    pub sticky: usize,
    pub cooldown: usize,
    /// If any, it is for these characters alone, or for all others.
    pub characters: Vec<String>,
    pub excludes_characters: bool,
}

/// How many of the secondary keys must be present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    Any,
    NotAll,
    None,
    All,
}

impl Entry {
    /// Gives nothing for an entry that can never activate.
    pub fn read(id: &str, fields: &Fields) -> Option<Self> {
        let is_world = fields.has("key") || (!fields.has("keys") && ["uid", "order"].iter().any(|it| fields.has(it)));
        let spelled = |world: &'static str, card: &'static str| if is_world { world } else { card };
        // A card keeps whatever its specification lacks under `extensions`.
        let extra = if is_world { fields.clone() } else { fields.object("extensions") };
        let is = |world, card| extra.flag(spelled(world, card)).unwrap_or(false);

        let content = fields.text("content").unwrap_or_default();
        let (decree, content) = split_decorators(&content);
        let is_selective = fields.flag("selective").unwrap_or(is_world);
        let secondary_keys = fields.labels(spelled("keysecondary", "secondary_keys"));
        let is_rolled = extra.flag("useProbability").unwrap_or(true);
        let level = |value: &Value| as_number(value).map(|it| it as usize).or(as_flag(value).map(usize::from));
        let filter = fields.object("characterFilter");
        let entry = Self {
            label: match ["comment", "name"].iter().find_map(|name| as_label(fields.get(name)?)) {
                Some(title) if !title.is_empty() => format!("entry {} (\"{}\")", excerpt(id), excerpt(&title)),
                _ => format!("entry {}", excerpt(id)),
            },
            content: content.into(),
            position: position(fields, &extra, is_world),
            order: fields.number(spelled("order", "insertion_order")).unwrap_or(100.0),
            is_constant: fields.flag("constant") == Some(true) || decree == Some(true),
            keys: fields.labels(spelled("key", "keys")),
            secondary_keys: if is_selective { secondary_keys } else { Vec::new() },
            logic: logic(&extra),
            scan_depth: extra.count(spelled("scanDepth", "scan_depth")),
            case_sensitive: extra.flag(spelled("caseSensitive", "case_sensitive")).or_else(|| {
                // Most tools write `false` here without being asked, so that must not beat the bot's setting.
                fields.flag("case_sensitive").filter(|&is_set| is_set && !is_world)
            }),
            whole_words: extra.flag(spelled("matchWholeWords", "match_whole_words")),
            scans_card: [
                is("matchCharacterDescription", "match_character_description"),
                is("matchCharacterPersonality", "match_character_personality"),
                is("matchScenario", "match_scenario"),
                is("matchCharacterDepthPrompt", "match_character_depth_prompt"),
            ],
            probability: extra.number("probability").filter(|_| is_rolled).unwrap_or(100.0),
            ignores_budget: is("ignoreBudget", "ignore_budget"),
            groups: if extra.get("group").is_some_and(Value::is_number) {
                extra.label("group").into_iter().collect()
            } else {
                extra.labels("group")
            },
            group_weight: extra.number(spelled("groupWeight", "group_weight")).unwrap_or(100.0).clamp(0.0, 1e9),
            overrides_group: is("groupOverride", "group_override"),
            is_scored: is("useGroupScoring", "use_group_scoring"),
            excludes_recursion: is("excludeRecursion", "exclude_recursion"),
            prevents_recursion: is("preventRecursion", "prevent_recursion"),
            recursion_level: extra
                .read(spelled("delayUntilRecursion", "delay_until_recursion"), "true, false or a number", level)
                .unwrap_or(0),
            delay: extra.count("delay").unwrap_or(0),
            sticky: extra.count("sticky").unwrap_or(0),
            cooldown: extra.count("cooldown").unwrap_or(0),
            characters: filter.labels("names"),
            excludes_characters: filter.flag("isExclude").unwrap_or(false),
        };
        let is_off = fields.flag("disable").or(fields.flag("enabled").map(|is_on| !is_on)) == Some(true);
        let triggers = extra.labels("triggers");
        let is_for_replies = triggers.is_empty() || triggers.iter().any(|trigger| trigger == "normal");
        (!is_off && is_for_replies && decree != Some(false)).then_some(entry)
    }

    pub fn is_timed(&self) -> bool {
        self.sticky > 0 || self.cooldown > 0
    }
}

/// What the leading `@@` lines decide, and the content after them. A `@@@` line stands in for an unknown one before it.
fn split_decorators(mut content: &str) -> (Option<bool>, &str) {
    let (mut decree, mut wants_fallback) = (None, false);
    while let Some(rest) = content.strip_prefix("@@") {
        let line;
        (line, content) = rest.split_once('\n').unwrap_or((rest, ""));
        if line.starts_with('@') && !wants_fallback {
            continue;
        }
        wants_fallback = false;
        match line.trim_start_matches('@').trim_end() {
            "activate" => decree = Some(true),
            "dont_activate" => decree = decree.or(Some(false)),
            _ => wants_fallback = true,
        }
    }
    (decree, content)
}

fn position(fields: &Fields, extra: &Fields, is_world: bool) -> Position {
    let holder = if extra.has("position") { extra } else { fields };
    let position = holder.read("position", "`before_char`, `after_char` or a number from 0 to 7", |value| {
        Some(match as_label(value)?.as_str() {
            "0" | "before_char" => Position::BeforeCharacter,
            "1" | "after_char" => Position::AfterCharacter,
            "2" => Position::BeforeNote,
            "3" => Position::AfterNote,
            "4" => Position::AtDepth(extra.number("depth").map_or(DEFAULT_DEPTH, |it| it as u32), narrator(extra)),
            "5" => Position::BeforeExamples,
            "6" => Position::AfterExamples,
            "7" => {
                Position::Outlet(extra.label(if is_world { "outletName" } else { "outlet_name" }).unwrap_or_default())
            }
            // Other tools have places of their own, which SillyTavern reads so.
            other if !is_world && other.starts_with(char::is_alphabetic) => Position::AfterCharacter,
            _ => return None,
        })
    });
    position.unwrap_or(if is_world { Position::BeforeCharacter } else { Position::AfterCharacter })
}

pub fn narrator(fields: &Fields) -> Narrator {
    let narrator = fields.read("role", "`system`, `user` or `assistant`", |value| {
        match as_label(value)?.to_ascii_lowercase().as_str() {
            "0" | "system" => Some(Narrator::System),
            "1" | "user" => Some(Narrator::User),
            "2" | "assistant" => Some(Narrator::Character),
            _ => None,
        }
    });
    narrator.unwrap_or(Narrator::System)
}

fn logic(fields: &Fields) -> Logic {
    let logic = fields.read("selectiveLogic", "a number from 0 to 3", |value| {
        [Logic::Any, Logic::NotAll, Logic::None, Logic::All].get(as_label(value)?.parse::<usize>().ok()?).copied()
    });
    logic.unwrap_or(Logic::Any)
}
