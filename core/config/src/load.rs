//! The way in: load a fleet's files, and get the fleet or what is wrong with it.

use std::{
    collections::HashMap,
    fmt,
    path::{Path, PathBuf},
};

use greenroom_domain::{
    BotKey, ModelKey,
    spec::{Fleet, PluginSpec},
};

use crate::{
    Diagnostic, Severity, Sources,
    read::YamlFile,
    redact::Redactor,
    report::{Problem, Report, Site},
    secrets::Secrets,
    sections,
    sources::{Files, Origin},
};

/// Reads the fleet at `path` and every file that it names. Blocks. `env` looks up an environment variable.
pub fn load(path: &Path, env: &dyn Fn(&str) -> Option<String>, needs: Needs) -> Loaded {
    load_from(Files::on_disk(path), path, env, needs)
}

/// Like [`load`], as if `drafts` had been saved.
pub fn load_drafts(
    path: &Path,
    drafts: &[(PathBuf, Vec<u8>)],
    env: &dyn Fn(&str) -> Option<String>,
    needs: Needs,
) -> Loaded {
    load_from(Files::drafted(path, drafts), path, env, needs)
}

pub(crate) fn load_from(files: Files, path: &Path, env: &dyn Fn(&str) -> Option<String>, needs: Needs) -> Loaded {
    let report = Report::new(files);
    let mut landmarks = Landmarks::new(Site::file(path));
    let mut plugins = Vec::new();
    let secrets = Secrets::new(&report, path, env, needs);
    let if_missing = "write one with `greenroom init`, or correct the path that -c gives";
    let file = YamlFile::open_or_advise(&report, path, if_missing);
    let fleet = file.as_ref().map(|file| sections::fleet(&file.root(&report), &secrets, &mut plugins, &mut landmarks));
    secrets.hide_all_named();
    let (diagnostics, mut sources, redactor) = report.finish();
    let mut fleet = fleet.filter(|_| !diagnostics.iter().any(Diagnostic::is_error));
    if let Some(cluster) = fleet.as_mut().and_then(|fleet| fleet.cluster.as_mut())
        && let Origin::Disk(snapshot) = &sources.origin
    {
        cluster.files = snapshot.comparable();
    }
    if fleet.is_none() {
        sources.origin = Origin::Rejected;
    }
    Loaded { fleet, diagnostics, sources, rolled_back: false, plugins, landmarks, redactor }
}

/// Which secrets a command cannot do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    /// Every bot's token, the keys of the models in use, and a cluster's URL.
    Secrets,
    /// The keys of the models in use. Tokens are not looked up: each bot gets `rehearsal.<bot key>`. The fleet has
    /// no `cluster` and no pins.
    ModelKeys,
    /// What is missing is a warning, and a missing token or URL is left empty.
    Nothing,
}

pub struct Loaded {
    /// Absent when any diagnostic is an error.
    pub fleet: Option<Fleet>,
    /// In the order of files and lines.
    pub diagnostics: Vec<Diagnostic>,
    /// Always the real files, also when the fleet came from a kept generation.
    pub sources: Sources,
    /// Whether the fleet came from a kept generation, and not from the files on disk.
    pub rolled_back: bool,
    /// Every chain that could be read, whatever else is wrong.
    pub plugins: Vec<PluginUse>,
    landmarks: Landmarks,
    redactor: Redactor,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PluginUse {
    pub bot: BotKey,
    pub kind: PluginKind,
    pub chain: Vec<PluginSpec>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PluginKind {
    Router,
    Persona,
    Speech,
}

impl Loaded {
    /// An error at one entry of a chain. Bots that inherit the entry from `defaults` get equal diagnostics.
    pub fn plugin_error(&self, bot: &BotKey, kind: PluginKind, index: usize, cause: &str, remedy: &str) -> Diagnostic {
        let entry = self.landmarks.plugins.get(&(bot.clone(), kind)).and_then(|chain| chain.get(index));
        self.error(entry.or(self.landmarks.bots.get(bot)), cause, remedy)
    }

    /// An error at an entry of `models`.
    pub fn model_error(&self, model: &ModelKey, cause: &str) -> Diagnostic {
        self.error(self.landmarks.models.get(model), cause, "correct this model's settings, or use another model")
    }

    /// An error at `speech`, about the service with this `key`.
    pub fn speech_error(&self, key: &str, cause: &str) -> Diagnostic {
        self.error(self.landmarks.speech.as_ref(), cause, &format!("correct the settings of `{key}`, or take it out"))
    }

    /// Adds a diagnostic about the fleet as a whole. An error rejects the load.
    pub(crate) fn note(&mut self, severity: Severity, message: String, remedy: String) {
        let problem = Problem { severity, site: self.landmarks.file.clone(), message, remedy };
        self.diagnostics.insert(0, Diagnostic::new(&problem, &self.redactor));
        if severity == Severity::Error {
            (self.fleet, self.sources.origin) = (None, Origin::Rejected);
        }
    }

    fn error(&self, site: Option<&Site>, cause: &str, remedy: &str) -> Diagnostic {
        let site = site.unwrap_or(&self.landmarks.file).clone();
        let message = if site.key.is_empty() { cause.into() } else { format!("cannot load {}: {cause}", site.key) };
        Diagnostic::new(&Problem { severity: Severity::Error, site, message, remedy: remedy.into() }, &self.redactor)
    }
}

impl fmt::Debug for Loaded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loaded")
            .field("fleet", &self.fleet)
            .field("diagnostics", &self.diagnostics)
            .finish_non_exhaustive()
    }
}

/// Where things were declared, for faults that are only found after loading.
pub(crate) struct Landmarks {
    file: Site,
    pub bots: HashMap<BotKey, Site>,
    pub pins: HashMap<BotKey, Site>,
    pub models: HashMap<ModelKey, Site>,
    pub speech: Option<Site>,
    pub plugins: HashMap<(BotKey, PluginKind), Vec<Site>>,
}

impl Landmarks {
    fn new(file: Site) -> Self {
        Self {
            file,
            bots: HashMap::new(),
            pins: HashMap::new(),
            models: HashMap::new(),
            speech: None,
            plugins: HashMap::new(),
        }
    }
}
