//! Finds tokens and keys: in the environment, then in a bot's own `.env`, then in the fleet's.

use std::path::{Path, PathBuf};

use greenroom_domain::Secret;

use crate::{
    Needs, Severity,
    dotenv::Dotenv,
    handed::Handed,
    read::Field,
    redact::{is_plainly_a_variable, looks_secret},
    report::{Report, Site},
    sources::absolute,
    wording::{did_you_mean, quoted},
};

pub struct Secrets<'a> {
    pub needs: Needs,
    pub handed: Handed,
    report: &'a Report,
    env: &'a dyn Fn(&str) -> Option<String>,
    shared: EnvFile,
}

pub struct EnvFile {
    pub path: PathBuf,
    dotenv: Dotenv,
}

impl EnvFile {
    pub fn open(report: &Report, path: PathBuf) -> Self {
        Self { dotenv: Dotenv::open(report, &path), path }
    }
}

/// The value of a `token_env` or a `key_env`.
#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub site: Site,
}

impl Variable {
    /// Anything but a conventional name could be the secret itself, and is not printed.
    pub fn describe(&self) -> String {
        let name = if is_plainly_a_variable(&self.name) { format!(" {}", quoted(&self.name)) } else { String::new() };
        format!("the variable{name} that {} names", self.site.key)
    }
}

pub struct Found {
    pub secret: Secret,
    /// Whether it came from the bot's own `.env`.
    pub own: bool,
    line: Option<Site>,
}

impl<'a> Secrets<'a> {
    pub fn new(report: &'a Report, fleet: &Path, env: &'a dyn Fn(&str) -> Option<String>, needs: Needs) -> Self {
        let shared = EnvFile::open(report, fleet.with_file_name(".env"));
        Self { needs, handed: Handed::default(), report, env, shared }
    }

    /// Of the fleet's file and its `.env`.
    pub fn folder(&self) -> PathBuf {
        absolute(&self.shared.path).with_file_name("")
    }

    pub fn variable(&self, field: &Field) -> Option<Variable> {
        let name = field.word()?;
        if is_plainly_a_variable(name) {
            return Some(Variable { name: name.into(), site: field.site() });
        }
        let bare = name.trim_start_matches(['$', '{']).trim_end_matches('}');
        if name.starts_with('$') && is_plainly_a_variable(bare) {
            return field.refuse("must be a variable's bare name", format!("write {}", quoted(bare)));
        }
        self.report.hide(name);
        let well_formed = !name.starts_with(|c: char| c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !well_formed || looks_secret(name) || self.shared.dotenv.has_value(name) {
            let remedy = "put the secret in .env as `SOME_NAME=…`, and write `SOME_NAME` here";
            return field.refuse("must be the name of a variable, and this looks like the secret itself", remedy);
        }
        Some(Variable { name: name.into(), site: field.site() })
    }

    /// Looks a variable up, and reports it if it is missing or unusable.
    pub fn require(&self, variable: &Variable, own: Option<&EnvFile>) -> Option<Found> {
        let Some(found) = self.find(variable, own) else {
            self.report_missing(variable, own.unwrap_or(&self.shared));
            return None;
        };
        let value = found.secret.expose();
        let (fault, remedy) = if !value.bytes().all(|byte| byte.is_ascii_graphic()) {
            ("has a space, a line break or a character outside ASCII", "copy the secret again, with nothing around it")
        } else if value.starts_with("${") && value.ends_with('}') {
            ("refers to another variable, and references are not expanded", "name that other variable instead")
        } else {
            return Some(found);
        };
        let site = found.line.unwrap_or_else(|| variable.site.clone());
        self.report.error(site, format!("{} {fault}", variable.describe()), remedy);
        None
    }

    /// A service's key, which joins `known`. It may be missing if the service is not in use.
    pub fn key(&self, variable: &Variable, used: bool, known: &mut Vec<Secret>) -> Option<Secret> {
        let secret = if used { self.require(variable, None) } else { self.find(variable, None) }?.secret;
        if !known.contains(&secret) {
            known.push(secret.clone());
        }
        Some(secret)
    }

    /// A key that another program will know. It is masked, and may not be a bot's token.
    pub fn handed_key(&self, variable: &Variable, used: bool) -> Option<Secret> {
        self.hand(variable, self.key(variable, used, &mut Vec::new()))
    }

    /// A variable for a child, exactly as it was found, and otherwise like `handed_key`.
    pub fn pass(&self, variable: &Variable, used: bool) -> Option<Secret> {
        let in_file = || Some(self.shared.dotenv.get(&variable.name)?.value.clone());
        let value = (self.env)(&variable.name).filter(|value| !value.is_empty()).or_else(in_file);
        match &value {
            Some(value) => self.report.hide(value),
            None if used => self.report_missing(variable, &self.shared),
            None => {}
        }
        self.hand(variable, value.map(Secret::new))
    }

    fn hand(&self, variable: &Variable, secret: Option<Secret>) -> Option<Secret> {
        self.handed.note(variable.site.clone(), Some(&variable.name), secret.as_ref().map_or("", Secret::expose));
        secret.inspect(|secret| self.handed.mask(secret))
    }

    fn find(&self, variable: &Variable, own: Option<&EnvFile>) -> Option<Found> {
        let in_file = |file: &EnvFile, own| {
            let found = file.dotenv.get(&variable.name)?;
            let line = Site { key: variable.site.key.clone(), ..Site::line(&file.path, found.line) };
            Some(Found { secret: tidy(&found.value)?, own, line: Some(line) })
        };
        let found = (self.env)(&variable.name)
            .and_then(|value| Some(Found { secret: tidy(&value)?, own: false, line: None }))
            .or_else(|| in_file(own?, true))
            .or_else(|| in_file(&self.shared, false))?;
        self.report.hide(found.secret.expose());
        Some(found)
    }

    /// Learns the secrets that a file names even if it could not be parsed, so that its excerpts can be masked.
    pub fn hide_all_named(&self) {
        let wanted = |key: &str| {
            matches!(key, "key_env" | "webhook_env" | "pass_env" | "postgres_url_env")
                || (key == "token_env" && self.needs != Needs::ModelKeys)
        };
        for document in self.report.quoted_documents() {
            let words =
                document.text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|it| !it.is_empty());
            let names = words.clone().zip(words.skip(1)).filter(|(key, _)| wanted(key));
            names.filter_map(|(_, name)| tidy(&(self.env)(name)?)).for_each(|it| self.report.hide(it.expose()));
        }
    }

    fn report_missing(&self, variable: &Variable, file: &EnvFile) {
        if file.dotenv.unreadable || self.shared.dotenv.unreadable {
            return;
        }
        let severity = if self.needs == Needs::Nothing { Severity::Warning } else { Severity::Error };
        let mut remedy = format!("set it in the environment, or in {}", file.path.display());
        let wanted = variable.name.to_uppercase();
        let is_slip = |name: &&str| {
            let upper = name.to_uppercase();
            *name != variable.name
                && upper.len().abs_diff(wanted.len()) <= 1
                && is_plainly_a_variable(&upper)
                && strsim::osa_distance(&upper, &wanted) <= 1
        };
        if let Some(name) = file.dotenv.names().filter(is_slip).min() {
            remedy = format!("{remedy}; or {}", did_you_mean(name));
        }
        self.report.add(severity, variable.site.clone(), format!("{} is not set", variable.describe()), remedy);
    }
}

/// Drops what gets copied along with a secret: blanks, quotes that a container runtime kept, a header's scheme.
fn tidy(value: &str) -> Option<Secret> {
    let value = value.trim();
    let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    let value = unquoted.unwrap_or(value);
    let value = ["Bot ", "Bearer "].into_iter().find_map(|scheme| value.strip_prefix(scheme)).unwrap_or(value).trim();
    (!value.is_empty()).then(|| Secret::new(value))
}
