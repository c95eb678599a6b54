//! Rolling back. Each step opens the history afresh, as a restarted program would.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use greenroom_config::{History, Loaded, Needs};
use greenroom_domain::spec::PluginSource;

use crate::fixture::{Folder, HEAD, ada_with, rendered};

struct Site(Folder);

impl Site {
    /// Has adopted each of `personas` in turn.
    fn after(personas: &[&str]) -> Self {
        let fleet = ada_with("persona_file: ada.md\nplugins: { router: p.wasm }");
        let site = Self(Folder::new(fleet).with("p.wasm", "first plugin"));
        personas.iter().for_each(|persona| site.adopt("ada.md", persona));
        site
    }

    fn history(&self) -> History {
        History::new(self.0.path("data/generations"))
    }

    fn load(&self) -> Loaded {
        self.history().load(&self.0.path("fleet.yaml"), &|_| None, Needs::Secrets)
    }

    fn previous(&self) -> Result<Loaded, String> {
        self.history().load_previous(&self.0.path("fleet.yaml"), &|_| None, Needs::Secrets)
    }

    fn adopt(&self, name: &str, content: &str) {
        self.0.write(name, content);
        self.history().keep(&self.load().sources).unwrap();
    }

    fn roll_back(&self) -> Loaded {
        let loaded = self.previous().unwrap();
        self.history().keep(&loaded.sources).unwrap();
        loaded
    }

    #[track_caller]
    fn runs(&self, persona: &str, rolled_back: bool) {
        let loaded = self.load();
        assert_eq!(rendered(&loaded.diagnostics), "");
        assert_eq!(loaded.sources.current(), loaded.sources.as_loaded(), "the reloader would see a change");
        self.history().keep(&loaded.sources).unwrap();
        assert_eq!((loaded.fleet.unwrap().bots[0].persona.as_str(), loaded.rolled_back), (persona, rolled_back));
    }

    fn stored(&self) -> Vec<PathBuf> {
        let files = fs::read_dir(self.0.path("data/generations/files")).unwrap().map(|entry| entry.unwrap().path());
        files.chain([self.0.path("data/generations/index.json")]).collect()
    }

    fn copies_of(&self, text: &str) -> Vec<PathBuf> {
        self.stored().into_iter().filter(|path| fs::read_to_string(path).unwrap().contains(text)).collect()
    }
}

#[test]
fn a_rollback_restores_the_skills_that_there_were() {
    let skill = |name: &str, body: &str| format!("---\nname: {name}\ndescription: Helps.\n---\n{body}");
    let site = Site(Folder::new(ada_with("skills: skills")));
    site.adopt("skills/one/SKILL.md", &skill("one", "First."));
    let first = site.load().fleet.unwrap();
    site.0.write("skills/one/SKILL.md", skill("one", "Changed."));
    site.adopt("skills/two/SKILL.md", &skill("two", "Second."));
    assert_eq!(site.load().fleet.unwrap().bots[0].tools.skills.len(), 2);
    assert_eq!(site.roll_back().fleet.unwrap(), first);
    site.runs("", true);
    site.0.write("skills/three/SKILL.md", skill("three", "Third."));
    site.runs("", false);
}

#[test]
fn a_rollback_restores_every_file_and_touches_none() {
    let site = Site::after(&["One."]);
    let first = site.load().fleet;
    let edited = ada_with("plugins: { router: p.wasm }");
    fs::remove_file(site.0.path("ada.md")).unwrap();
    site.0.write("p.wasm", "second plugin");
    site.adopt("fleet.yaml", &edited);
    let on_disk = site.0.load().sources.as_loaded();

    let loaded = site.roll_back();
    assert!(loaded.rolled_back && loaded.fleet == first);
    let plugin = PluginSource::File { path: site.0.path("p.wasm"), bytes: b"first plugin"[..].into() };
    assert_eq!(site.load().fleet.unwrap().bots[0].plugins.router[0].source, plugin);
    assert_eq!((loaded.sources.as_loaded(), loaded.sources.current()), (on_disk.clone(), on_disk));
    assert!(!site.0.path("ada.md").exists());
    site.runs("One.", true);
}

#[test]
fn each_rollback_goes_one_further_back() {
    let site = Site::after(&["One.", "Two.", "Two.", "Three."]);
    site.previous().unwrap();
    site.runs("Three.", false);
    for persona in ["Two.", "One."] {
        site.roll_back();
        site.runs(persona, true);
    }
    assert_eq!(site.previous().unwrap_err(), "there is no previous generation to return to");
    site.runs("One.", true);
}

#[test]
fn nothing_is_written_until_a_good_load_is_kept() {
    let site = Site::after(&[]);
    assert!(site.previous().unwrap_err().contains("no previous generation"));
    site.adopt("ada.md", "");
    assert!(!site.0.path("data").exists());
}

#[test]
fn an_edit_ends_a_rollback_and_the_next_one_returns_to_what_ran_before_it() {
    let site = Site::after(&["Good.", "Bad."]);
    let sources = site.roll_back().sources;
    site.0.write("ada.md", "New.");
    assert_ne!(sources.current(), sources.as_loaded());
    site.runs("New.", false);
    site.roll_back();
    site.runs("Good.", true);

    site.adopt("ada.md", "Good.");
    site.0.write("ada.md", "New.");
    site.runs("New.", false);
}

#[test]
fn a_rollback_stands_over_broken_files_and_through_a_rejected_edit() {
    let site = Site::after(&["One.", "Two."]);
    site.adopt("fleet.yaml", "[");
    site.roll_back();
    site.runs("One.", true);
    site.adopt("fleet.yaml", "[[");
    assert!(site.load().fleet.is_none());
    site.0.write("fleet.yaml", "[");
    site.runs("One.", true);
}

#[test]
fn what_is_kept_is_what_was_read() {
    let site = Site::after(&["One."]);
    site.0.write("ada.md", "Two.");
    let loaded = site.load();
    site.0.write("ada.md", "Three.");
    site.history().keep(&loaded.sources).unwrap();
    site.runs("Three.", false);
    site.roll_back();
    site.runs("Two.", true);
}

#[test]
fn secrets_are_read_live_and_never_kept() {
    let folder = Folder::new(format!("{HEAD}bots: {{ ada: ada }}")).with("ada/bot.yaml", "token_env: OWN");
    let site = Site(folder.with("ada/.env", "OWN=token-of-old"));
    site.adopt("ada/persona.md", "One.");
    site.adopt("fleet.yaml", &ada_with(""));
    let sources = site.roll_back().sources;
    assert_eq!(site.copies_of("token-of"), [] as [PathBuf; 0]);

    site.0.write("ada/.env", "OWN=token-of-new");
    assert_ne!(sources.current(), sources.as_loaded(), "only the kept generation names this file");
    site.0.write(".env", "");
    site.runs("One.", true);
    assert_eq!(site.load().fleet.unwrap().bots[0].token.expose(), "token-of-new");
}

#[test]
fn the_fleet_stays_where_the_file_on_disk_says() {
    let site = Site::after(&["One."]);
    site.adopt("fleet.yaml", &(ada_with("") + "listen: 81\ndata_dir: elsewhere"));
    let fleet = site.roll_back().fleet.unwrap();
    assert_eq!((fleet.listen.port(), fleet.data_dir), (81, site.0.path("elsewhere")));
}

#[test]
fn a_rollback_survives_a_move_of_the_folder() {
    let (site, moved) = (Site::after(&["One.", "Two."]), Site(Folder::new("")));
    site.roll_back();
    for name in ["fleet.yaml", "ada.md", "p.wasm", "data"] {
        fs::rename(site.0.path(name), moved.0.path(name)).unwrap();
    }
    moved.runs("One.", true);
}

#[test]
fn ten_generations_are_kept_with_each_file_once_and_for_the_owner_alone() {
    let site = Site::after(&["Start."]);
    site.0.write("data/generations/files/.half-written", "");
    (1..=15).for_each(|number| site.adopt("ada.md", &format!("Persona {number}.")));
    assert_eq!((site.copies_of("first plugin").len(), site.copies_of("Persona ").len()), (1, 10));
    assert_eq!(site.stored().len(), 10 + 10 + 3, "personas, manifests, and the fleet, plugin and index");
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert!(site.stored().iter().all(|path| mode(path) == 0o600));
    assert_eq!(mode(&site.0.path("data/generations")), 0o700);

    (0..9).for_each(|_| drop(site.roll_back()));
    site.runs("Persona 6.", true);
    assert!(site.previous().is_err());
}

#[test]
fn a_damaged_generation_is_never_run() {
    let site = Site::after(&["One.", "Two."]);
    let copy = site.copies_of("One.").remove(0);
    fs::write(&copy, "Won.").unwrap();
    assert!(site.previous().unwrap_err().contains("is damaged"));
    site.runs("Two.", false);

    fs::write(&copy, "One.").unwrap();
    site.roll_back();
    fs::remove_file(&copy).unwrap();
    let loaded = site.load();
    assert!(loaded.fleet.is_none() && rendered(&loaded.diagnostics).contains("a rollback stands, but"));
    site.adopt("ada.md", "One.");
    assert!(copy.exists(), "keeping the same bytes again mends the copy");
    site.runs("One.", false);
}

#[test]
fn an_index_that_cannot_be_read_is_reported_and_left_alone() {
    for (index, words) in [("{", "does not hold what was written"), (r#"{"format":2}"#, "has format 2")] {
        let site = Site::after(&["One.", "Two."]);
        site.0.write("data/generations/index.json", index);
        let loaded = site.load();
        assert!(loaded.fleet.is_some() && rendered(&loaded.diagnostics).contains(words));
        assert!(site.previous().unwrap_err().contains(words));
        assert!(site.history().keep(&loaded.sources).unwrap_err().to_string().contains(words));
        assert_eq!(fs::read_to_string(site.0.path("data/generations/index.json")).unwrap(), index);
    }
}
