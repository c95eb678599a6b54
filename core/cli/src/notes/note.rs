//! From a note's bytes to the fields that the API takes.

use greenroom_domain::decode_text;
use serde_json::Value;

use super::{
    DateOrder, EXPORTED, Kind, MEMORY_TYPES, date,
    front_matter::{self, Fields},
};

#[derive(Debug)]
pub struct Note {
    pub kind: Kind,
    /// Only those that the note gives, so that what was set in the fleet since an earlier import stays.
    pub fields: Fields,
    pub is_exported: bool,
    /// Keys that mean nothing here.
    pub unread: Vec<String>,
}

impl Note {
    /// `stem` names a note that has no name of its own.
    pub fn read(bytes: &[u8], stem: &str, order: Option<DateOrder>) -> Result<Self, String> {
        let text = decode_text(bytes);
        if text.contains('\0') {
            return Err("it is not text".into());
        }
        let (mut head, body) = front_matter::split(&text)?;
        match head.remove(EXPORTED) {
            Some(kind) => Self::exported(&kind, head, body),
            None => Self::written(head, body.trim_start_matches('\n').trim_end(), stem, order),
        }
    }

    fn exported(kind: &Value, mut fields: Fields, body: &str) -> Result<Self, String> {
        let found = Kind::ALL.into_iter().find(|it| kind == it.name());
        let kind = found.ok_or_else(|| format!("`{EXPORTED}` is {kind}, which this version does not know"))?;
        fields.entry(kind.body()).or_insert(body.strip_suffix('\n').unwrap_or(body).into());
        if let Some(pinned) = fields.get_mut("pinned") {
            *pinned = flag("pinned", pinned)?.into();
        }
        Ok(Self { kind, fields, is_exported: true, unread: Vec::new() })
    }

    fn written(mut head: Fields, body: &str, stem: &str, order: Option<DateOrder>) -> Result<Self, String> {
        let mut take = |keys: &[&str]| {
            let given: Vec<_> = keys.iter().filter_map(|key| head.remove(*key)).collect();
            given.iter().find(|value| !value.is_null()).or(given.first()).cloned()
        };
        let mut text_of = |keys: &[&str]| take(keys).map_or(Ok(None), |value| scalar(keys[0], &value));
        let (name, r#type, scope) = (text_of(&["name", "title"])?, text_of(&["type"])?, text_of(&["scope"])?);
        let (day, actor) = (text_of(&["date", "created", "ts"])?, text_of(&["actor"])?);
        let description = text_of(&["description"])?.filter(|description| !body.contains(description));
        let pinned = take(&["pinned", "pin"]).map(|value| flag("pinned", &value)).transpose()?;
        let mut list_of = |keys: &[&str]| take(keys).map(|value| words(keys[0], &value)).transpose();
        let (mut tags, about, bots) =
            (list_of(&["tags", "tag"])?, list_of(&["about", "subjects"])?, list_of(&["bots", "bot"])?);

        let text =
            description.into_iter().chain((!body.is_empty()).then(|| body.into())).collect::<Vec<_>>().join("\n\n");
        if text.is_empty() {
            return Err("it has no text".into());
        }
        let created =
            day.map(|day| date::parse(&day, order).map_err(|why| format!("the date {day:?} {why}"))).transpose()?;
        let (kind, r#type) = match r#type.map(|it| it.to_lowercase()) {
            Some(journal) if journal == Kind::Journal.name() => (Kind::Journal, None),
            // Note-takers have types of their own.
            Some(own) if !MEMORY_TYPES.contains(&own.as_str()) => {
                tags.get_or_insert_default().get_or_insert_default().push(own);
                (Kind::Memory, None)
            }
            known => (Kind::Memory, known),
        };
        let is_everyone =
            |bots: &Vec<String>| matches!(&bots[..], [all] if all == "*" || all.eq_ignore_ascii_case("all"));
        let given = [
            ("text", Some(text.into())),
            (kind.heading(), Some(name.unwrap_or_else(|| heading(body).unwrap_or(stem).into()).into())),
            ("type", r#type.map(Value::from)),
            ("tags", tags.map(|tags| tags.unwrap_or_default().into())),
            ("about", about.map(|about| about.unwrap_or_default().into())),
            ("bots", bots.map(|bots| bots.filter(|bots| !is_everyone(bots)).into())),
            ("scope", scope.map(Value::from)),
            ("created", created.map(|time| time.to_string().into())),
            ("pinned", pinned.map(Value::from)),
            ("actor", actor.filter(|_| kind == Kind::Journal).map(Value::from)),
        ];
        let fields = given.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect();
        Ok(Self { kind, fields, is_exported: false, unread: unread(head)? })
    }
}

/// A slip in one of these keys would show the note to everyone.
fn unread(head: Fields) -> Result<Vec<String>, String> {
    let is_near = |key: &&String| strsim::damerau_levenshtein(key, "scope") == 1 && *key != "score";
    match head.keys().find(is_near) {
        Some(key) => Err(format!("its front matter has `{key}`; write `scope`, or another word")),
        None => Ok(head.into_iter().map(|(key, _)| key).collect()),
    }
}

fn heading(body: &str) -> Option<&str> {
    let first = body.lines().next()?;
    let title = first.strip_prefix('#')?.trim_start_matches('#').strip_prefix([' ', '\t'])?.trim();
    Some(title).filter(|title| !title.is_empty())
}

fn scalar(key: &str, value: &Value) -> Result<Option<String>, String> {
    match value {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text.trim().into()).filter(|text: &String| !text.is_empty())),
        Value::Array(values) if values.len() == 1 => scalar(key, &values[0]),
        _ => Err(format!("`{key}` must be one value")),
    }
}

/// A list, or words between commas, or `#one #two`. Absent for a key with no value.
fn words(key: &str, value: &Value) -> Result<Option<Vec<String>>, String> {
    let words: Vec<String> = match value {
        Value::Null => return Ok(None),
        Value::String(text) => text.replace(" #", ",").split([',', ';']).map(Into::into).collect(),
        Value::Array(values) => {
            let word = |value| scalar(key, value).map_err(|_| format!("`{key}` must be a list of words"));
            values.iter().map(word).filter_map(Result::transpose).collect::<Result<_, _>>()?
        }
        _ => return Err(format!("`{key}` must be a list of words")),
    };
    let bare = words.iter().map(|word| word.trim().trim_start_matches('#'));
    Ok(Some(bare.filter(|word| !word.is_empty()).map(Into::into).collect()))
}

fn flag(key: &str, value: &Value) -> Result<bool, String> {
    match scalar(key, value)?.map(|text| text.to_lowercase()).as_deref() {
        Some("true" | "yes" | "y" | "on" | "1") => Ok(true),
        Some("false" | "no" | "n" | "off" | "0") | None => Ok(false),
        Some(other) => Err(format!("`{key}` is {other:?}; write true or false")),
    }
}
