//! What a task holds, and when two claims conflict.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    /// As [`normal`] gives it.
    pub scope: String,
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Exclusive,
    Shared,
}

impl Claim {
    pub fn conflicts_with(&self, other: &Self) -> bool {
        (self.mode == Mode::Exclusive || other.mode == Mode::Exclusive) && self.overlaps(&other.scope)
    }

    pub fn overlaps(&self, scope: &str) -> bool {
        self.scope.split('/').zip(scope.split('/')).all(|(ours, theirs)| ours == theirs)
    }
}

/// One spelling for each scope, so that no other spelling slips past a claim.
pub fn normal(scope: &str) -> Result<String, String> {
    let scope = scope.to_lowercase();
    let mut parts: Vec<_> = scope.split('/').map(str::trim).filter(|part| !matches!(*part, "" | ".")).collect();
    while parts.pop_if(|last| matches!(*last, "*" | "**")).is_some() {}
    if parts.is_empty() || parts.iter().any(|part| *part == ".." || part.contains(|c: char| c == '*' || c.is_control()))
    {
        return Err("`scope` takes names joined by `/`, such as `repo/src`, with no `..` and no pattern".into());
    }
    Ok(parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::{Mode::*, *};

    fn conflict(first: (&str, Mode), second: (&str, Mode)) -> bool {
        let [first, second] = [first, second].map(|(scope, mode)| Claim { scope: normal(scope).unwrap(), mode });
        assert_eq!(first.conflicts_with(&second), second.conflicts_with(&first));
        first.conflicts_with(&second)
    }

    #[test]
    fn scopes_nest_by_whole_names_however_they_are_spelled() {
        for scope in ["repo", "repo/src", "repo/src/main.rs", "/Repo//./src/", "repo/**"] {
            assert!(conflict(("repo/src", Exclusive), (scope, Shared)), "{scope}");
            assert!(!conflict(("repo/src", Shared), (scope, Shared)), "{scope}");
        }
        for scope in ["repo/src2", "repo/docs", "rep", "src"] {
            assert!(!conflict(("repo/src", Exclusive), (scope, Exclusive)), "{scope}");
        }
        assert!(["", "/", "*", "a/../b", "a/*.rs", "a\nb"].iter().all(|scope| normal(scope).is_err()));
    }
}
