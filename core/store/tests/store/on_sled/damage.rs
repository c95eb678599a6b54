//! Damaged files are never taken for an empty or older store.

use std::{fs, path::PathBuf};

use super::*;

/// A closed store whose log has several segments. Opening it again makes sled write a snapshot file.
async fn closed_store(reopened: bool) -> tempfile::TempDir {
    let Desk { store, epoch, site: Site::Folder(folder), .. } = furnished(BACKEND).await else { panic!() };
    // Closing hands sled the conversation, so that it lies before the padding in the log.
    drop(store);
    let store = open(folder.path()).unwrap();
    for n in 0..120 {
        store.write_memo(epoch, format!("{n:03}"), Some("x".repeat(4000)), NOW).await.unwrap();
    }
    drop(store);
    if reopened {
        open(folder.path()).unwrap();
    }
    folder
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter_map(|path| Some((path.clone(), fs::read(path).ok()?))).collect()
}

fn edit(folder: &Path, name: &str, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(folder.join(name)).unwrap();
    change(&mut bytes);
    fs::write(folder.join(name), bytes).unwrap();
}

fn scramble(bytes: &mut [u8]) {
    bytes.iter_mut().enumerate().for_each(|(n, byte)| *byte = (n.wrapping_mul(2_654_435_761) >> 13) as u8);
}

#[derive(PartialEq)]
enum Files {
    Untouched,
    Opened,
}

async fn check(left: Files, damage: impl Fn(&Path)) {
    for reopened in [false, true] {
        let folder = closed_store(reopened).await;
        damage(folder.path());
        let before = files(folder.path());
        // A supervisor will try again, and must not get an empty store then.
        for _ in 0..2 {
            let error = open(folder.path()).err().expect("it opened");
            let text = error.to_string();
            assert!(matches!(error, StoreError::Damaged(_)), "{text}");
            assert!(text.contains(&format!("move {} aside", folder.path().display())), "{text}");
            assert!(text.contains("greenroom restore"), "{text}");
        }
        assert!(left == Files::Opened || files(folder.path()) == before);
    }
}

#[tokio::test]
async fn a_log_that_is_missing_empty_zeroed_or_garbage() {
    check(Files::Untouched, |folder| fs::remove_file(folder.join("db")).unwrap()).await;
    check(Files::Untouched, |folder| edit(folder, "db", Vec::clear)).await;
    check(Files::Untouched, |folder| edit(folder, "db", |log| log.fill(0))).await;
    check(Files::Untouched, |folder| edit(folder, "db", |log| scramble(log))).await;
}

#[tokio::test]
async fn a_log_that_is_cut_short() {
    check(Files::Opened, |folder| edit(folder, "db", |log| log.truncate(100))).await;
    check(Files::Opened, |folder| edit(folder, "db", |log| log.truncate(log.len() / 2))).await;
}

#[tokio::test]
async fn lost_or_garbled_files_beside_the_log() {
    let remove = |folder: &Path, names: [&str; 2]| names.map(|name| fs::remove_file(folder.join(name)).unwrap());
    check(Files::Untouched, |folder| _ = remove(folder, ["db", "conf"])).await;
    check(Files::Untouched, |folder| _ = remove(folder, ["db", "marker.json"])).await;
    check(Files::Untouched, |folder| edit(folder, "marker.json", |marker| scramble(marker))).await;
    check(Files::Untouched, |folder| edit(folder, "conf", |conf| scramble(conf))).await;
}

#[tokio::test]
async fn a_hole_anywhere_in_the_log_is_noticed_or_harmless() {
    let mut noticed = 0;
    for reopened in [false, true] {
        let original = closed_store(reopened).await;
        let sound = files(original.path());
        let expected = export(&open(original.path()).unwrap()).await;
        for part in 0..10 {
            let folder = tempfile::tempdir().unwrap();
            sound
                .iter()
                .for_each(|(path, bytes)| fs::write(folder.path().join(path.file_name().unwrap()), bytes).unwrap());
            edit(folder.path(), "db", |log| {
                let start = log.len() * part / 10;
                scramble(&mut log[start..start + 4096]);
            });
            match open(folder.path()) {
                Ok(store) => assert!(export(&store).await == expected, "part {part}"),
                Err(StoreError::Damaged(_)) => noticed += 1,
                Err(other) => panic!("{other}"),
            }
        }
    }
    assert!(noticed > 0);
}

#[tokio::test]
async fn deleting_the_marker_accepts_what_is_left() {
    let folder = closed_store(false).await;
    edit(folder.path(), "db", |log| log.truncate(100_000));
    assert!(open(folder.path()).is_err());
    fs::remove_file(folder.path().join("marker.json")).unwrap();
    assert!(export(&open(folder.path()).unwrap()).await.contains("question 1"));
}

#[tokio::test]
async fn a_marker_that_a_power_loss_left_behind_is_no_damage() {
    for commits in [0, 1] {
        let folder = closed_store(false).await;
        fs::write(folder.path().join("marker.json"), format!(r#"{{"format":2,"commits":{commits}}}"#)).unwrap();
        fs::write(folder.path().join("marker.new"), "{\"form").unwrap();
        assert!(open(folder.path()).unwrap().memo("119".into()).await.unwrap().is_some());
    }
}

#[tokio::test]
async fn a_newer_format_is_refused_untouched() {
    let folder = closed_store(false).await;
    fs::write(folder.path().join("marker.json"), r#"{"format":99,"commits":1,"more":true}"#).unwrap();
    let before = files(folder.path());
    let refusal = open(folder.path()).err().unwrap().to_string();
    assert!(refusal.contains("format 99") && refusal.contains("upgrade Greenroom"), "{refusal}");
    assert!(files(folder.path()) == before);
}
