//! What is taken out of other people's records. It goes by field names, so one rule serves every kind of record.

use greenroom_domain::{
    UserId,
    ports::{StoreError, StoreResult},
    without_id,
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

/// It holds the opt-outs. To forget one would be to transcribe that person again.
const VOICE_MEMO: &str = "voice";

/// Of one person's id.
#[derive(Clone)]
pub struct Traces(String);

impl Traces {
    pub fn of(person: UserId) -> Self {
        Self(person.to_string())
    }

    /// As a whole number.
    pub fn are_in(&self, text: &str) -> bool {
        text.split(|c: char| !c.is_ascii_digit()).any(|number| number == self.0)
    }

    /// Absent if it has none.
    pub fn record_without<T: Serialize + DeserializeOwned>(&self, record: &T) -> StoreResult<Option<T>> {
        let failed = |_| StoreError::Damaged("a record cannot be rewritten without the person".into());
        let json = serde_json::to_string(record).map_err(failed)?;
        if !json.contains(&self.0) {
            return Ok(None);
        }
        let before: Value = serde_json::from_str(&json).map_err(failed)?;
        let mut after = before.clone();
        self.scrub("", &mut after);
        (after != before).then(|| serde_json::from_value(after).map_err(failed)).transpose()
    }

    /// Absent if it stays as it is.
    pub fn memo_without(&self, name: &str, memo: &str) -> Option<String> {
        if name == VOICE_MEMO || !self.are_in(memo) {
            return None;
        }
        // A link must not resume believing that someone has left a call. On finding this, it asks Discord afresh.
        if name.ends_with("/occupancy") {
            return Some(Value::Null.to_string());
        }
        Some(self.record_without(&serde_json::from_str::<Value>(memo).ok()?).ok()??.to_string())
    }

    fn scrub(&self, field: &str, value: &mut Value) {
        let is_them = |id: &Value| id.as_str() == Some(&self.0);
        let is_theirs = match field {
            "reply_to" => is_them(&value["author"]["id"]),
            "quoted" => is_them(&value["author"]["person"]["id"]),
            "exchange" => is_them(&value[1]),
            "thread_owner" => is_them(value),
            // Of a thread in a link's memo. News of a row that they own is gone by now.
            "owner" => is_them(value),
            _ => false,
        };
        match value {
            _ if is_theirs => *value = Value::Null,
            Value::Object(fields) => fields.iter_mut().for_each(|(field, value)| self.scrub(field, value)),
            Value::Array(items) => {
                items.retain(|item| match field {
                    "mentions" => !is_them(&item["id"]),
                    "overwritten" => !item["key"].as_str().is_some_and(|key| self.are_in(key)),
                    "correspondents" => !is_them(item),
                    _ => true,
                });
                items.iter_mut().for_each(|item| self.scrub(field, item));
            }
            Value::String(text) if matches!(field, "text" | "forwards" | "embeds" | "detail") => {
                *text = without_id(text, &self.0);
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_whole_id_leaves_a_text() {
        let scrubbed = without_id("<@42>, <@!42> and é42é are not <@421> or 142: 42", "42");
        assert_eq!(scrubbed, "@someone, @someone and ésomeoneé are not <@421> or 142: someone");
    }
}
