//! A value that must not be printed, stored or sent anywhere but to its owner.

use std::fmt;

use secrecy::{ExposeSecret, SecretString};

/// A token or key. It has no `Display` and no `Serialize`, and `Debug` hides it.
#[derive(Clone)]
pub struct Secret(SecretString);

impl Secret {
    pub fn new(value: impl Into<String>) -> Self {
        Self(value.into().into())
    }

    /// For an authorization header, or for masking.
    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.expose() == other.expose()
    }
}

impl Eq for Secret {}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[secret]")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn debug_hides_the_value() {
        assert_eq!(format!("{:#?}", Some(super::Secret::new("hunter2"))), "Some(\n    [secret],\n)");
    }
}
