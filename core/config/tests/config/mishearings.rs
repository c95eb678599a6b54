//! `mishearings.yaml`: reading it, and adding to it.

use std::{
    collections::BTreeMap,
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
    path::PathBuf,
};

use greenroom_config::{History, Needs, add_mishearings, diff};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{
    fixture::{Folder, ada_with, rendered},
    spellings::SAVERS,
    voice::{ROOMS, voiced},
};

const FILE: &str = "mishearings.yaml";

/// What wakes Ada and Bram, apart from the two phrases that Ada has in `fleet.yaml`.
fn learned(folder: &Folder) -> [Vec<String>; 2] {
    let fleet = folder.fleet();
    [(0, 2), (1, 0)].map(|(bot, own)| fleet.bots[bot].voice.as_ref().unwrap().wake[own..].to_vec())
}

fn add(folder: &Folder, learned: &[(&str, &[&str])]) -> Result<PathBuf, String> {
    let owned = |(bot, phrases): &(&str, &[&str])| ((*bot).into(), phrases.iter().map(|it| (*it).into()).collect());
    add_mishearings(&folder.path("fleet.yaml"), &learned.iter().map(owned).collect::<BTreeMap<_, _>>())
}

#[test]
fn its_phrases_follow_a_bots_own_without_repeats() {
    let folder = voiced().with(FILE, "bram: [brahm, Brahm]\nada: [ida, AIDA, Ada]");
    assert_eq!(learned(&folder), [["ida"], ["brahm"]]);
    assert_eq!(folder.load().diagnostics, []);
}

#[test]
fn what_does_not_fit_the_fleet_is_skipped_with_a_warning() {
    for (line, words, count) in [
        ("bramm: [x]", "`bramm` is not a declared bot, so its mishearings are skipped did you mean `bram`?", 1),
        ("bram: [Mira]", "`Mira` would wake bots.bram, but bots.mira answers to it, so it is skipped", 1),
        ("bram: [aida]", "but bots.ada answers to it", 1),
        ("bram: [all bots]", "is a summons", 1),
        ("bram: [ma'am]\nmira: [Ma'am]", "`ma'am` is listed for more than one bot", 2),
    ] {
        let folder = voiced().with(FILE, format!("ada: [ida]\n{line}"));
        let warnings = folder.load().diagnostics;
        assert_eq!((warnings.len(), warnings[0].line), (count, Some(2)), "{}", rendered(&warnings));
        let said = format!("{} {}", warnings[0].message, warnings[0].remedy);
        assert!(said.contains(words) && warnings[0].file.ends_with(FILE), "{said}");
        assert_eq!(learned(&folder), [vec!["ida"], vec![]]);
    }
    let mute = Folder::new(ada_with("")).with(FILE, "ada: [ida]");
    assert!(rendered(&mute.load().diagnostics).contains("`ada` has no `voice`"));
    assert_eq!(mute.fleet().bots[0].voice, None);
}

#[test]
fn a_damaged_file_is_an_error_and_is_never_overwritten() {
    for (bytes, line, words) in [
        (&b"ada: [ida"[..], 1, "close the bracket"),
        (b"ada:\n\t- ida", 2, "indent with ordinary spaces"),
        (b"```yaml\nada: [ida]\n```", 1, "Markdown fence"),
        (b"- ida", 1, "must hold keys and values"),
        (b"ada: [ida]\nada: [eda]", 2, "repeated key `ada`"),
        (b"ada: ida, eda", 1, "mishearings.ada has a comma"),
        (b"ada: { wake: [ida] }", 1, "must be a single value"),
        (b"ada: [ida]\nbram: [br\xe4m]", 2, "save it as UTF-8"),
    ] {
        let folder = voiced().with(FILE, bytes);
        assert!(folder.refuses(line, words).file.ends_with(FILE));
        let refusal = add(&folder, &[("ada", &["eda"])]).unwrap_err();
        assert!(refusal.contains("was left as it is") && refusal.contains(words), "{refusal}");
        assert_eq!(fs::read(folder.path(FILE)).unwrap(), bytes);
    }
}

#[test]
fn it_means_the_same_however_it_is_saved_or_typed() {
    let typed = [
        "ada: [ida, no]\nbram: [bräm stoker]\n",
        "---\n# By ear.\n\n\"ada\":  \n- 'ida'  # often\n- no\n\nbram: bra\u{308}m\u{a0} stoker \nmira:\n...\n",
        "{\"ada\": [\" ida \", \"no\"],\n \"bram\": [\"br\\u00e4m stoker\",]}",
    ];
    for bytes in typed.into_iter().flat_map(|text| SAVERS.map(|save| save(text))) {
        let folder = voiced().with(FILE, bytes);
        assert_eq!(learned(&folder), [vec!["ida", "no"], vec!["bräm stoker"]]);
        add(&folder, &[("ada", &["eda"])]).unwrap();
        assert_eq!(learned(&folder), [vec!["ida", "no", "eda"], vec!["bräm stoker"]]);
    }
}

#[test]
fn an_empty_file_is_as_good_as_none() {
    for empty in ["", "\u{feff}\r\n", "# All removed.\n", "---\n", "{}"] {
        let folder = voiced().with(FILE, empty);
        assert_eq!(folder.load().diagnostics, []);
        add(&folder, &[("ada", &["ida"])]).unwrap();
        assert_eq!(learned(&folder), [vec!["ida"], vec![]]);
    }
    let mounted = voiced().with("mishearings.yaml/.keep", "");
    assert_eq!(mounted.load().diagnostics, []);
    assert!(add(&mounted, &[("ada", &["ida"])]).unwrap_err().starts_with("cannot write"));
}

#[test]
fn it_is_watched_while_absent_and_kept_for_a_rollback() {
    let folder = Folder::new(ada_with("voice: true") + ROOMS);
    let (history, path) = (History::new(folder.path("generations")), folder.path("fleet.yaml"));
    let mut fleets = Vec::new();
    for phrase in ["ida", "eda", "ether"] {
        let loaded = history.load(&path, &|_| None, Needs::Secrets);
        history.keep(&loaded.sources).unwrap();
        add(&folder, &[("ada", &[phrase])]).unwrap();
        assert_ne!(loaded.sources.current(), loaded.sources.as_loaded());
        fleets.push(loaded.fleet.unwrap());
    }
    assert_eq!(diff(&fleets[0], &fleets[1]).changes, ["ada: voice.wake changed"]);
    for earlier in [&fleets[1], &fleets[0]] {
        let loaded = history.load_previous(&path, &|_| None, Needs::Secrets).unwrap();
        history.keep(&loaded.sources).unwrap();
        assert_eq!(loaded.fleet.as_ref(), Some(earlier));
    }
}

#[test]
fn adding_keeps_what_is_there_and_leaves_nothing_else_behind() {
    let folder = voiced().with(FILE, "gone: [x]\nada: [ida]");
    let files = || fs::read_dir(folder.path("")).unwrap().count();
    let (before, long) = (files(), "la ".repeat(30));
    let path = add(&folder, &[("ada", &["IDA", "hey,\nduh", " ", &long]), ("bram", &["null"]), ("mira", &[])]).unwrap();
    let text = fs::read_to_string(&path).unwrap();
    let lists = "\n\"gone\":\n  - \"x\"\n\"ada\":\n  - \"ida\"\n  - \"hey duh\"\n\"bram\":\n  - \"null\"\n";
    assert!(text.starts_with("# ") && text.ends_with(lists), "{text}");
    assert_eq!((path, files()), (folder.path(FILE), before));
}

#[test]
fn with_nothing_new_nothing_is_written() {
    let folder = voiced();
    assert!(!add(&folder, &[("ada", &[])]).unwrap().exists());
    folder.write(FILE, "ada: ida # mine");
    assert_eq!(fs::read_to_string(add(&folder, &[("ada", &["Ida"])]).unwrap()).unwrap(), "ada: ida # mine");
}

#[test]
fn a_link_stays_a_link_and_permissions_stay() {
    let folder = voiced();
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    add(&folder, &[("ada", &["ida"])]).unwrap();
    assert_eq!(mode(FILE), mode("fleet.yaml"));
    fs::rename(folder.path(FILE), folder.path("voices/heard.yaml")).unwrap();
    symlink("voices/heard.yaml", folder.path(FILE)).unwrap();
    fs::set_permissions(folder.path(FILE), Permissions::from_mode(0o640)).unwrap();
    assert!(add(&folder, &[("ada", &["eda"])]).unwrap().is_symlink());
    assert_eq!((mode(FILE), learned(&folder)[0].len()), (0o640, 2));
}

#[test]
fn a_list_past_the_limit_is_not_written() {
    let folder = voiced().with(FILE, "ada: ida");
    let many = [("ada".into(), (0..5000).map(|n| format!("ida {n}")).collect())].into();
    assert!(add_mishearings(&folder.path("fleet.yaml"), &many).unwrap_err().contains("limit of 5000 entries"));
    assert_eq!(learned(&folder)[0], ["ida"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 100, ..Default::default()
    })]

    #[test]
    fn any_transcript_can_be_added_and_loads(
        heard in "[-:#&*!|>?,'\"\\\\\\[\\]{}~\n\t\0 a0é💥\u{7f}\u{85}\u{2028}\u{feff}]{0,12}"
    ) {
        let (folder, phrase) = (voiced(), format!("x{heard}"));
        add(&folder, &[("ada", &[&phrase]), ("bram", &[&heard])]).unwrap();
        prop_assert_eq!(learned(&folder)[0].len(), 1);
    }
}
