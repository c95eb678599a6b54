//! A scratch folder with a fleet in it.

use std::{fs, path::PathBuf};

use greenroom_config::{Diagnostic, Loaded, Needs, load};
use greenroom_domain::spec::Fleet;
use tempfile::TempDir;

/// Four lines, so a test's own text starts on line 5.
pub const HEAD: &str = "operators: [1]
models:
  home: { provider: openai, url: 'http://127.0.0.1:1/v1', model: m }
defaults: { model: home }
";

pub const DOTENV: &str = "ADA_TOKEN=token-of-ada\nBRAM_TOKEN=token-of-bram\n";

/// `HEAD` and one bot, whose further `keys` start on line 8.
pub fn ada_with(keys: &str) -> String {
    let keys: String = keys.lines().map(|line| format!("    {line}\n")).collect();
    format!("{HEAD}bots:\n  ada:\n    token_env: ADA_TOKEN\n{keys}")
}

/// One bot on the model `m`, whose entry is on line 4.
pub fn model_with(entry: &str) -> String {
    format!("operators: [1]\nbots: {{ ada: {{ token_env: ADA_TOKEN, model: m }} }}\nmodels:\n  m: {entry}\n")
}

pub struct Folder {
    root: TempDir,
    env: Vec<(String, String)>,
}

impl Folder {
    pub fn new(fleet: impl AsRef<[u8]>) -> Self {
        Self { root: tempfile::tempdir().unwrap(), env: Vec::new() }.with("fleet.yaml", fleet).with(".env", DOTENV)
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    pub fn with_env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn load_for(&self, needs: Needs) -> Loaded {
        let env = |name: &str| self.env.iter().find(|(key, _)| key == name).map(|(_, value)| value.clone());
        load(&self.path("fleet.yaml"), &env, needs)
    }

    pub fn load(&self) -> Loaded {
        self.load_for(Needs::Secrets)
    }

    #[track_caller]
    pub fn fleet(&self) -> Fleet {
        let loaded = self.load();
        loaded.fleet.unwrap_or_else(|| panic!("refused:\n{}", rendered(&loaded.diagnostics)))
    }

    /// The fleet, whose one diagnostic must be a warning that says `words`.
    #[track_caller]
    pub fn warns(&self, words: &str) -> Fleet {
        let (fleet, diagnostics) = (self.fleet(), self.load().diagnostics);
        let all = rendered(&diagnostics);
        let [warning] = &diagnostics[..] else { panic!("wanted one warning with {words:?}, got:\n{all}") };
        assert!(format!("{} {}", warning.message, warning.remedy).contains(words), "wanted {words:?} in:\n{all}");
        fleet
    }

    /// The one error, which must be at `line` and say `words` in its message or remedy.
    #[track_caller]
    pub fn refuses(&self, line: impl Into<Option<usize>>, words: &str) -> Diagnostic {
        let loaded = self.load();
        let all = rendered(&loaded.diagnostics);
        let errors: Vec<_> = loaded.diagnostics.iter().filter(|it| it.is_error()).collect();
        let [error] = errors[..] else { panic!("wanted one error with {words:?}, got:\n{all}") };
        assert!(loaded.fleet.is_none());
        assert!(format!("{} {}", error.message, error.remedy).contains(words), "wanted {words:?} in:\n{all}");
        assert_eq!(error.line, line.into(), "in:\n{all}");
        error.clone()
    }
}

pub fn rendered(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect()
}
