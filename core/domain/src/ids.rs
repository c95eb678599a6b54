//! Discord's ids, and the names that `fleet.yaml` gives to things.

use std::{borrow::Borrow, fmt, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Milliseconds since 1970.
pub type UnixMs = i64;

const DISCORD_EPOCH: UnixMs = 1_420_070_400_000;

macro_rules! snowflake {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        // As a string, because JSON readers round numbers above 2^53.
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map(Self).map_err(de::Error::custom)
            }
        }
    };
}

snowflake!(UserId);
snowflake!(RoleId);
snowflake!(ServerId);
snowflake!(
    /// A channel, thread, forum post or DM.
    ChannelId
);
snowflake!(
    /// Ordered by creation, which is the only order that all gateways agree on.
    MessageId
);

impl MessageId {
    pub fn created_at(self) -> UnixMs {
        (self.0 >> 22) as UnixMs + DISCORD_EPOCH
    }

    /// An id of the same time that no message has, since it has Discord's highest worker and process numbers.
    pub fn as_own(self) -> Self {
        Self(self.0 | 0x3ff << 12)
    }

    /// The lowest id that Discord could give out at `time`.
    pub fn first_at(time: UnixMs) -> Self {
        Self((time.saturating_sub(DISCORD_EPOCH).max(0) as u64) << 22)
    }
}

macro_rules! name {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(Arc<str>);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<&str> for $name {
            fn from(name: &str) -> Self {
                Self(name.into())
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

name!(
    /// A key under `bots`.
    BotKey
);
name!(
    /// A key under `models`.
    ModelKey
);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_tells_when_it_was_made() {
        // The worked example in Discord's reference.
        assert_eq!(MessageId(175928847299117063).created_at(), 1462015105796);
        assert_eq!(MessageId::first_at(1462015105796).created_at(), 1462015105796);
    }

    #[test]
    fn ids_are_strings_in_json() {
        let json = serde_json::to_string(&UserId(u64::MAX)).unwrap();
        assert_eq!(json, "\"18446744073709551615\"");
        assert_eq!(serde_json::from_str::<UserId>(&json).unwrap(), UserId(u64::MAX));
    }
}
