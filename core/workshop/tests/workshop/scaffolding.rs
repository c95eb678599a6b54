//! A new plugin's folder is whole, and nothing is lost to it.

use super::*;

#[test]
fn every_kind_in_every_language_has_its_code_cases_contract_and_sdk() {
    let sdk_files = ["rust/src/lib.rs", "python/greenroom/entry/router.py", "js/entry-router.js"];
    for (language, sdk_file) in Language::ALL.into_iter().zip(sdk_files) {
        for kind in PluginKind::ALL {
            let parent = tempdir().unwrap();
            let path = parent.path().join("deep/down");
            assert!(scaffold(&path, kind, language).unwrap().is_file());
            let folder = Folder::open(&path).unwrap();
            assert_eq!((folder.name.as_str(), folder.file.kind), ("down", kind));
            assert!(!folder.file.cases.is_empty() && folder.needs_build());
            assert!(path.join(".greenroom/sdk").join(sdk_file).is_file());
            assert_eq!(fs::read_dir(path.join(".greenroom/sdk")).unwrap().count(), 1);
            assert!(path.join(format!(".greenroom/wit/{}.wit", kind.word())).is_file());
        }
    }
}

#[test]
fn any_folder_name_gives_a_valid_crate_name() {
    for (name, package) in [("3 \"Little\" Pigs!", "plugin-3-little-pigs"), ("serde", "plugin-serde"), ("猫", "plugin")]
    {
        let parent = tempdir().unwrap();
        let path = parent.path().join(name);
        fs::create_dir(&path).unwrap();
        scaffold(&path.join("."), PluginKind::Router, Language::Rust).unwrap();
        let manifest = fs::read_to_string(path.join("Cargo.toml")).unwrap();
        assert!(manifest.contains(&format!("name = \"{package}\"")), "{manifest}");
        assert!(Folder::open(&path).unwrap().component().ends_with(format!("{name}/{name}.wasm")));
    }
}

#[test]
fn what_exists_is_never_overwritten() {
    let (parent, path) = folder_with("mine", "my own");
    let refusal = |path: &Path| scaffold(path, PluginKind::Speech, Language::Js).unwrap_err();
    assert_says(refusal(&path), "is not empty");
    assert_says(refusal(&path.join("plugin.yaml")), "is a file");
    assert_says(refusal(&parent.path().join("two\nlines")), "one line of text");
    assert_eq!(fs::read_to_string(path.join("plugin.yaml")).unwrap(), "my own");
    assert_eq!((fs::read_dir(&path).unwrap().count(), fs::read_dir(parent.path()).unwrap().count()), (1, 1));
}
