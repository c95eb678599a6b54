//! Puts an imported fleet on disk, and replaces nothing that is there.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::bail;
use greenroom_config::{Diagnostic, Needs, foreign::read_text, load_drafts};
use greenroom_hermes::{Choices, Plan, Source, Vault};
use greenroom_setup::{Saving, check_fleet_name, exists};

pub struct Destination<'a> {
    fleet: &'a Path,
    dotenv: PathBuf,
}

impl<'a> Destination<'a> {
    pub fn new(fleet: &'a Path, dry_run: bool) -> anyhow::Result<Self> {
        check_fleet_name(fleet).map_err(anyhow::Error::msg)?;
        if !dry_run && exists(fleet) {
            bail!("{} exists, and nothing is overwritten; name another file with -c", fleet.display());
        }
        Ok(Self { fleet, dotenv: fleet.with_file_name(".env") })
    }

    pub fn vault(&self) -> Result<Vault, Vec<Diagnostic>> {
        Vault::new(&self.dotenv, &read_text(&self.dotenv)?.unwrap_or_default())
    }

    pub fn may_hold(&self, path: &str, text: &str) -> bool {
        let path = self.fleet.with_file_name(path);
        !exists(&path) || (path.is_file() && fs::read(path).is_ok_and(|it| it == text.as_bytes()))
    }

    /// A profile's own `.env` can serve as the fleet's only as it is, and only if Hermes will not load it again.
    pub fn spare(&self, sources: &[Source], plan: &Plan, choices: &Choices) -> anyhow::Result<()> {
        let Ok(own) = self.dotenv.canonicalize() else { return Ok(()) };
        let mut sharing = sources.iter().filter(|source| source.env_file.canonicalize().is_ok_and(|it| it == own));
        if sharing
            .any(|source| !plan.vault.new_lines().expose().is_empty() || choices.through_acp.contains(&source.key))
        {
            let file = self.dotenv.display();
            bail!(
                "{file} is a profile's own, and the fleet needs another; give it a folder, as in -c fleet/fleet.yaml"
            );
        }
        Ok(())
    }

    /// The warnings of the fleet as it would be, or else its errors.
    pub fn check(&self, plan: &Plan) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        let personas = plan.personas.iter().map(|(path, text)| (self.fleet.with_file_name(path), text));
        let drafts = personas.chain([(self.fleet.into(), &plan.fleet)]);
        let drafts: Vec<_> = drafts.map(|(path, text)| (path, text.as_bytes().into())).collect();
        let env = |name: &str| plan.vault.get(name).map(|secret| secret.expose().into());
        let mut loaded = load_drafts(self.fleet, &drafts, &env, Needs::Nothing);
        // The report has its own words for a secret that is missing.
        loaded.diagnostics.retain(|it| it.is_error() || !it.key.as_ref().is_some_and(|key| key.ends_with("_env")));
        if loaded.fleet.is_some() { Ok(loaded.diagnostics) } else { Err(loaded.diagnostics) }
    }

    /// Writes all of it or nothing, and returns the files.
    pub fn write(&self, plan: &Plan) -> Result<Vec<PathBuf>, String> {
        let (mut saving, mut written) = (Saving::begin(self.fleet)?, vec![self.fleet.to_owned()]);
        for (path, text) in &plan.personas {
            if !exists(&self.fleet.with_file_name(path)) {
                saving.create(&self.fleet.with_file_name(path), text.as_bytes(), 0o666)?;
                written.push(self.fleet.with_file_name(path));
            }
        }
        let lines = plan.vault.new_lines();
        if !lines.expose().is_empty() {
            match exists(&self.dotenv) {
                true => saving.append_privately(&self.dotenv, lines.expose())?,
                false => saving.create(&self.dotenv, lines.expose().as_bytes(), 0o600)?,
            }
            written.push(self.dotenv.clone());
        }
        // Last, so that an import that is killed can be run again.
        saving.create(self.fleet, plan.fleet.as_bytes(), 0o666)?;
        saving.finish();
        Ok(written)
    }
}
