//! Puts an imported fleet on disk, and replaces nothing that is there.

use std::{
    fs::{self, Permissions},
    io::Write,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use greenroom_config::{Diagnostic, Needs, foreign::read_text, load};
use greenroom_hermes::{Choices, Plan, Source, Vault};

use crate::replace::replace_file;

pub struct Destination<'a> {
    fleet: &'a Path,
    dotenv: PathBuf,
}

impl<'a> Destination<'a> {
    pub fn new(fleet: &'a Path, dry_run: bool) -> anyhow::Result<Self> {
        if !dry_run && fleet.symlink_metadata().is_ok() {
            bail!("{} exists, and nothing is overwritten; name another file with -c", fleet.display());
        }
        Ok(Self { fleet, dotenv: fleet.with_file_name(".env") })
    }

    pub fn vault(&self) -> Result<Vault, Vec<Diagnostic>> {
        Vault::new(&self.dotenv, &read_text(&self.dotenv)?.unwrap_or_default())
    }

    pub fn may_hold(&self, path: &str, text: &str) -> bool {
        let path = self.fleet.with_file_name(path);
        path.symlink_metadata().is_err() || (path.is_file() && fs::read(path).is_ok_and(|it| it == text.as_bytes()))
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

    /// Loads the plan from a scratch folder, which gets no secret. Returns its warnings, or else its errors.
    pub fn check(&self, plan: &Plan) -> anyhow::Result<Result<Vec<Diagnostic>, Vec<Diagnostic>>> {
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        let fleet = scratch.path().join("fleet.yaml");
        create(&fleet, &plan.fleet)?;
        plan.personas.iter().try_for_each(|(path, text)| create(&scratch.path().join(path), text))?;
        let mut loaded = load(&fleet, &|name| plan.vault.get(name).map(|it| it.expose().into()), Needs::Nothing);
        // The report has its own words for a secret that is missing.
        loaded.diagnostics.retain(|it| it.is_error() || !it.key.as_ref().is_some_and(|key| key.ends_with("_env")));
        loaded.diagnostics.iter_mut().for_each(|it| it.file = self.fleet.display().to_string());
        Ok(if loaded.fleet.is_some() { Ok(loaded.diagnostics) } else { Err(loaded.diagnostics) })
    }

    /// The fleet's file comes last, so that an import that is cut short can be run again.
    pub fn write(&self, plan: &Plan) -> anyhow::Result<Vec<PathBuf>> {
        let mut written = Vec::new();
        for (path, text) in &plan.personas {
            let path = self.fleet.with_file_name(path);
            if !path.exists() {
                create(&path, text)?;
                written.push(path);
            }
        }
        let lines = plan.vault.new_lines();
        if !lines.expose().is_empty() {
            self.add_variables(lines.expose()).with_context(|| format!("cannot write {}", self.dotenv.display()))?;
            written.push(self.dotenv.clone());
        }
        create(self.fleet, &plan.fleet)?;
        written.insert(0, self.fleet.into());
        Ok(written)
    }

    fn add_variables(&self, lines: &str) -> anyhow::Result<()> {
        if self.dotenv.symlink_metadata().is_err() {
            return create_as(&self.dotenv, lines, 0o600);
        }
        let Some(old) = String::from_utf8(fs::read(&self.dotenv)?).ok().filter(|text| !text.contains('\0')) else {
            bail!("it is not UTF-8, so nothing can be added to it; save it as UTF-8");
        };
        let gap = if old.is_empty() || old.ends_with('\n') { "" } else { "\n" };
        let mode = self.dotenv.metadata()?.permissions().mode();
        fs::set_permissions(&self.dotenv, Permissions::from_mode(mode & 0o600))?;
        Ok(replace_file(&self.dotenv, [&old, gap, lines].concat().as_bytes())?)
    }
}

fn create(path: &Path, text: &str) -> anyhow::Result<()> {
    create_as(path, text, 0o666).with_context(|| format!("cannot write {}", path.display()))
}

/// The file appears whole or not at all.
fn create_as(path: &Path, text: &str, mode: u32) -> anyhow::Result<()> {
    let folder = std::path::absolute(path)?.with_file_name("");
    fs::create_dir_all(&folder)?;
    let mut draft = tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder)?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(path).map_err(|error| error.error)?;
    Ok(())
}
