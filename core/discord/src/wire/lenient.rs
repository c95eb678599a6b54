//! Field types that keep an odd value from spoiling the object around it.

use std::{any::type_name, fmt, ops::Deref};

use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeOwned},
};
use serde_json::value::RawValue;

/// A value that counts as absent when it is missing, null or not understood.
#[derive(Debug)]
pub struct Maybe<T>(Option<T>);

impl<'de, T: DeserializeOwned> Deserialize<'de> for Maybe<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = Option::<&RawValue>::deserialize(deserializer)?;
        Ok(Self(raw.and_then(|raw| {
            serde_json::from_str(raw.get())
                .inspect_err(|error| tracing::debug!(%error, expected = type_name::<T>(), "left out an odd field"))
                .ok()
        })))
    }
}

impl<T> Deref for Maybe<T> {
    type Target = Option<T>;

    fn deref(&self) -> &Option<T> {
        &self.0
    }
}

/// The elements of a list that are understood.
#[derive(Debug)]
pub struct Each<T>(Vec<T>);

impl<'de, T: DeserializeOwned> Deserialize<'de> for Each<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let elements = Maybe::<Vec<Maybe<T>>>::deserialize(deserializer)?.0.unwrap_or_default();
        Ok(Self(elements.into_iter().filter_map(|element| element.0).collect()))
    }
}

impl<T> Deref for Each<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

/// A string in which half of a surrogate pair, as a cut emoji leaves, is replaced instead of refused.
#[derive(Debug)]
pub struct Text(String);

impl Maybe<Text> {
    pub fn text(&self) -> &str {
        self.0.as_ref().map_or("", |text| &text.0)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Lossy;

        impl de::Visitor<'_> for Lossy {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Text, E> {
                Ok(Text(String::from_utf8_lossy(bytes).into_owned()))
            }
        }

        deserializer.deserialize_bytes(Lossy)
    }
}
