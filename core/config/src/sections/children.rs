//! What a child process is started with: its command, its folder and its environment.

use std::path::{Path, PathBuf};

use greenroom_domain::{
    Secret,
    spec::{Environment, Launch},
};

use crate::{
    read::{Field, Table},
    redact::is_plainly_a_variable,
    secrets::{Secrets, Variable},
    sources::absolute,
    wording::quoted,
};

/// `env` and `pass_env`. What is passed is looked up later, once the child is known to be in use.
#[derive(Clone, Default)]
pub struct Variables {
    written: Environment,
    passed: Vec<Variable>,
}

impl Variables {
    /// Adds to `env` name by name, and replaces `pass_env`.
    pub fn apply(&mut self, table: &Table, secrets: &Secrets) {
        for (name, field) in table.get("env").map(Field::named_entries).unwrap_or_default() {
            self.written.extend(written(name, &field, secrets).map(|value| (name.into(), value)));
        }
        table.set_list("pass_env", &mut self.passed, |item| secrets.variable(item));
    }

    pub fn read(table: &Table, secrets: &Secrets) -> Self {
        let mut variables = Self::default();
        variables.apply(table, secrets);
        variables
    }

    /// A variable may be missing for a child that is not `used`.
    pub fn resolve(&self, secrets: &Secrets, used: bool) -> Environment {
        let passed = self.passed.iter().filter_map(|it| Some((it.name.clone(), secrets.pass(it, used)?)));
        passed.chain(self.written.clone()).collect()
    }
}

fn written(name: &str, field: &Field, secrets: &Secrets) -> Option<Secret> {
    if name.starts_with(|c: char| c.is_ascii_digit()) || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        let message = format!("{} cannot be a variable's name", quoted(name));
        field.report.error(field.key_site(), message, "use letters, digits and `_`, and write `NAME: value`");
        return None;
    }
    let value = argument(field, secrets)?;
    secrets.handed.note(field.site(), Some(name), "");
    if value.starts_with('$') && is_plainly_a_variable(value.trim_start_matches(['$', '{']).trim_end_matches('}')) {
        let message = format!("{} is passed as it is written, and not expanded", field.key);
        field.report.warn(field.site(), message, "to hand a variable on, list its name under `pass_env`");
    }
    Some(Secret::new(value))
}

/// As yet with no environment.
pub fn launch(command: &Field, folder: PathBuf, secrets: &Secrets) -> Option<Launch> {
    const REMEDY: &str = "write the program and each argument as an item of a list, as in `[program, --flag]`";
    if command.scalar().is_some_and(|text| text.trim().contains(char::is_whitespace)) {
        return command.refuse("must be a list, since no shell splits it into words", REMEDY);
    }
    let items = command.items();
    let Some((first, arguments)) = items.split_first() else { return command.refuse("is empty", REMEDY) };
    let program = argument(first, secrets).and_then(|_| match first.word()? {
        word if word.contains('/') => Some(absolute(&first.path()?).display().to_string()),
        word => Some(word.into()),
    });
    // All are read before one fails the rest, so that every fault shows.
    let parts: Vec<_> = [program].into_iter().chain(arguments.iter().map(|item| argument(item, secrets))).collect();
    Some(Launch { command: parts.into_iter().collect::<Option<_>>()?, folder, env: Environment::new() })
}

/// `cwd`, or else the folder of the file that holds `entry`.
pub fn folder(entry: &Field, table: &Table) -> PathBuf {
    table.read("cwd", Field::working_folder).unwrap_or_else(|| entry.folder())
}

fn argument(field: &Field, secrets: &Secrets) -> Option<String> {
    let text = field.text()?;
    if text.contains('\0') {
        return field.refuse("has a NUL character, which no program can be given", "remove it");
    }
    secrets.handed.note(field.site(), None, text);
    Some(text.into())
}

/// Warns of a folder for a model to work in, from which it could read the tokens or change its own rights.
pub fn warn_of_reach(field: &Field, folder: &Path, secrets: &Secrets) {
    let real = |path: &Path| path.canonicalize().ok();
    if real(&secrets.folder()).zip(real(folder)).is_some_and(|(fleet, folder)| fleet.starts_with(folder)) {
        let message = format!("{} holds the fleet's own files, so a model could read .env or change them", field.key);
        field.report.warn(field.site(), message, "give it a folder of its own");
    }
}
