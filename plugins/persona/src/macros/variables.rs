//! `{{setvar::name::value}}` and its kin, and the shorthand `{{.name = value}}`. Variables last for one prompt.

use super::{Macros, syntax::Macro, values::is_true};

/// Each before those that it starts with.
const OPERATORS: [&str; 15] = ["++", "--", "+=", "-=", "??=", "??", "||=", "||", "==", "!=", ">=", ">", "<=", "<", "="];

impl Macros<'_> {
    pub(super) fn variable(&mut self, found: &Macro) -> Option<String> {
        let prefix = if found.name.contains("global") { '$' } else { '.' };
        let operator = match found.name.replacen("global", "", 1).as_str() {
            "getvar" => "",
            "setvar" => "=",
            "addvar" => "+=",
            "incvar" => "++",
            "decvar" => "--",
            "hasvar" | "varexists" => "has",
            "deletevar" | "flushvar" => "delete",
            _ => return None,
        };
        let (name, operand) = found.pair();
        let (key, operand) = (format!("{prefix}{}", self.part(name)), self.last_argument(found, operand));
        Some(self.operate(key, operator, operand))
    }

    /// `.name` or `$name`, perhaps with an operator and its operand.
    pub(super) fn shorthand(&mut self, text: &str) -> Option<String> {
        let name = text.strip_prefix(['.', '$']).filter(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()))?;
        let length = name.find(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c)).unwrap_or(name.len());
        let (key, rest) = text.split_at(1 + name[..length].trim_end_matches('-').len());
        let rest = rest.trim_start();
        let operator = OPERATORS.into_iter().find(|it| rest.starts_with(it)).or(rest.is_empty().then_some(""))?;
        let operand = self.part(rest[operator.len()..].trim_start());
        Some(self.operate(key.into(), operator, operand))
    }

    fn operate(&mut self, key: String, operator: &str, operand: String) -> String {
        let old = self.variables.get(&key).map(String::as_str);
        let text = old.unwrap_or_default();
        let numbers = number(text).zip(number(&operand));
        let compare = |holds: fn(&f64, &f64) -> bool| numbers.is_some_and(|(a, b)| holds(&a, &b)).to_string();
        let step = |by: f64| number(text).map_or_else(|| text.into(), |value| (value + by).to_string());
        let (new, is_shown) = match operator {
            "=" => (operand, false),
            "+=" => (numbers.map_or_else(|| [text, &operand].concat(), |(a, b)| (a + b).to_string()), false),
            "-=" => (numbers.map_or_else(|| text.into(), |(a, b)| (a - b).to_string()), false),
            "++" => (step(1.0), true),
            "--" => (step(-1.0), true),
            "??=" if old.is_none() => (operand, true),
            "||=" if !is_true(text) => (operand, true),
            "??" if old.is_none() => return operand,
            "||" if !is_true(text) => return operand,
            "==" => return (text == operand).to_string(),
            "!=" => return (text != operand).to_string(),
            ">" => return compare(f64::gt),
            ">=" => return compare(f64::ge),
            "<" => return compare(f64::lt),
            "<=" => return compare(f64::le),
            "has" => return old.is_some().to_string(),
            "delete" => {
                self.variables.remove(&key);
                return String::new();
            }
            _ => return text.into(),
        };
        let shown = if is_shown { new.clone() } else { String::new() };
        self.variables.insert(key, new);
        shown
    }
}

/// Nothing counts as zero.
fn number(text: &str) -> Option<f64> {
    if text.is_empty() { Some(0.0) } else { text.trim().parse().ok().filter(|value: &f64| value.is_finite()) }
}
