//! A fleet's folder: what it holds already, and what it would be with a plan carried out.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use greenroom_config::{Diagnostic, FleetFile, Loaded, Needs, dotenv_line, foreign, load, load_drafts};
use greenroom_domain::{Secret, spec::Fleet};

use crate::{
    plan::{Bot, Model, Plan},
    saving::{Saving, check_fleet_name, exists},
    template,
};

/// Every method blocks.
pub struct Project {
    pub file: PathBuf,
    is_new: bool,
}

impl Project {
    pub fn new(file: &Path) -> Result<Self, String> {
        match exists(file) {
            true => Err(format!(
                "{} exists, and `init` overwrites nothing; add to it with `greenroom init bot`, or name another file \
                 with -c",
                file.display()
            )),
            false => check_fleet_name(file).map(|()| Self { file: file.into(), is_new: true }),
        }
    }

    pub fn existing(file: &Path) -> Result<(Self, Fleet), String> {
        if !exists(file) {
            return Err(format!("there is no {}; begin with `greenroom init`", file.display()));
        }
        let fleet = valid(load(file, &|name| std::env::var(name).ok(), Needs::Nothing));
        let fleet = fleet.map_err(|errors| format!("correct {} first:\n\n{errors}", file.display()))?;
        Ok((Self { file: file.into(), is_new: false }, fleet))
    }

    pub fn env_file(&self) -> PathBuf {
        self.file.with_file_name(".env")
    }

    pub fn persona_file(&self, bot: &Bot) -> PathBuf {
        self.file.with_file_name(bot.persona_file())
    }

    /// From the environment, or else from `.env`.
    pub fn variable(&self, name: &str) -> Result<Option<Secret>, String> {
        let exported = std::env::var(name).ok().filter(|value| !value.trim().is_empty());
        Ok(exported.map(Secret::new).or(self.saved_variables()?.remove(name)))
    }

    /// The fleet as `check` would find it.
    pub fn preview(&self, plan: &Plan) -> Result<Fleet, String> {
        self.draft(plan).map(|draft| draft.fleet)
    }

    /// Writes all of it or nothing. Returns the fleet, and a few words on each file.
    pub fn save(&self, plan: &Plan) -> Result<(Fleet, Vec<String>), String> {
        let mut saving = Saving::begin(&self.file)?;
        // Drafted anew, so that whatever was saved during the questions stays.
        let Draft { fleet, text, old, personas } = self.draft(plan)?;
        let (env, saved) = (self.env_file(), self.saved_variables()?);
        if let Some(name) = plan.secrets.keys().find(|name| saved.contains_key(*name)) {
            return Err(format!("{name} has been set in {} meanwhile; run the command again", env.display()));
        }
        let mut done = Vec::new();
        for (path, persona) in &personas {
            saving.create(path, persona, 0o666)?;
            done.push(format!("Wrote {}", path.display()));
        }
        if !exists(&env) {
            saving.create(&env, first_env(plan).as_bytes(), 0o600)?;
            done.push(format!("Wrote {}, which only you can read. Keep it out of version control.", env.display()));
        } else if !plan.secrets.is_empty() {
            saving.append_privately(&env, &plan.secrets.iter().map(assignment).collect::<String>())?;
            let names = plan.secrets.keys().cloned().collect::<Vec<_>>().join(", ");
            done.push(format!("Added {names} to {}, which only you can read", env.display()));
        }
        // Last, since a running fleet reloads at once, and must find the rest.
        match &old {
            Some(old) => old.replace(&text)?,
            None => saving.create(&self.file, text.as_bytes(), 0o666)?,
        }
        saving.finish();
        done.insert(0, format!("{} {}", if self.is_new { "Wrote" } else { "Added a bot to" }, self.file.display()));
        Ok((fleet, done))
    }

    fn draft(&self, plan: &Plan) -> Result<Draft, String> {
        let old = (!self.is_new).then(|| FleetFile::open(&self.file)).transpose()?;
        let text = match &old {
            Some(old) => old.with_bot(&plan.bots.iter().map(template::bot).collect::<String>())?,
            None => template::fleet(plan),
        };
        let persona = |bot: &Bot| Some((self.persona_file(bot), format!("{}\n", bot.persona.as_ref()?).into_bytes()));
        let personas: Vec<_> = plan.bots.iter().filter_map(persona).collect();
        let drafts = [vec![(self.file.clone(), text.clone().into_bytes())], personas.clone()].concat();
        let env = |name: &str| plan.secrets.get(name).map(|it| it.expose().into()).or_else(|| std::env::var(name).ok());
        let fleet = valid(load_drafts(&self.file, &drafts, &env, Needs::Nothing));
        let fleet = fleet.map_err(|errors| format!("the fleet would not be valid like this:\n\n{errors}"))?;
        Ok(Draft { fleet, text, old, personas })
    }

    fn saved_variables(&self) -> Result<BTreeMap<String, Secret>, String> {
        let path = self.env_file();
        let text = foreign::read_text(&path).map_err(|faults| errors(&faults))?;
        // Its faulty lines are reported when the fleet is loaded.
        Ok(foreign::parse_variables(&path, &text.unwrap_or_default()).0)
    }
}

struct Draft {
    fleet: Fleet,
    text: String,
    old: Option<FleetFile>,
    personas: Vec<(PathBuf, Vec<u8>)>,
}

fn valid(loaded: Loaded) -> Result<Fleet, String> {
    loaded.fleet.ok_or_else(|| errors(&loaded.diagnostics))
}

fn errors(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().filter(|it| it.is_error()).map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n")
}

/// With an empty line for each secret that is still to come.
fn first_env(plan: &Plan) -> String {
    let key = match &plan.model {
        Model::Served { key_env, .. } => key_env.as_ref(),
        Model::Local(_) => None,
    };
    let line = |name| plan.secrets.get_key_value(name).map_or(format!("{name}=\n"), assignment);
    let lines: String = plan.bots.iter().map(|bot| &bot.token_env).chain(key).map(line).collect();
    format!("# Tokens and keys. Whoever can read this file can act as your bots.\n{lines}")
}

fn assignment((name, value): (&String, &Secret)) -> String {
    dotenv_line(name, value.expose())
}
