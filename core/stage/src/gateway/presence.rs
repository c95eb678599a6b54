//! What a bot shows of itself in the member list.

use serde_json::Value;

const STATUSES: [&str; 5] = ["online", "dnd", "idle", "invisible", "offline"];
const CUSTOM: u64 = 4;
const LAST_ACTIVITY_TYPE: u64 = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Presence {
    pub status: String,
    /// Discord's number for its type, and the text that shows.
    pub activity: Option<(u64, String)>,
}

impl Default for Presence {
    fn default() -> Self {
        Self { status: STATUSES[0].into(), activity: None }
    }
}

impl Presence {
    /// Absent if it is malformed.
    pub(super) fn read(data: &Value) -> Option<Self> {
        let status = data["status"].as_str().filter(|status| STATUSES.contains(status) && data["afk"].is_boolean())?;
        let activity = match data["activities"].as_array()?.first() {
            Some(activity) => {
                let kind = activity["type"].as_u64().filter(|kind| *kind <= LAST_ACTIVITY_TYPE)?;
                let name = activity["name"].as_str()?;
                Some((kind, if kind == CUSTOM { activity["state"].as_str().unwrap_or_default() } else { name }.into()))
            }
            None => None,
        };
        Some(Self { status: status.into(), activity })
    }
}
