//! Writes that the system really refuses.

use std::time::{Duration, Instant};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::*;

#[tokio::test]
async fn a_store_that_may_not_grow_says_so_and_loses_nothing() {
    let Some(folder) = child::folder() else { return in_child(&["sh", "-c", r#"trap "" XFSZ; exec "$@""#, "sh"]) };
    let usual = getrlimit(Resource::Fsize);
    let fill = || setrlimit(Resource::Fsize, Rlimit { current: Some(700_000), ..usual }).unwrap();
    check(&folder.join("store"), 1000, fill, || setrlimit(Resource::Fsize, usual).unwrap()).await;
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn a_full_disk_is_named_and_loses_nothing() {
    let mount = r#"mount -t tmpfs -o size=16m tmpfs "$TMPDIR" && exec "$@""#;
    let Some(folder) = child::folder() else { return in_child(&["unshare", "-rm", "sh", "-c", mount, "sh"]) };
    let ballast = folder.join("ballast");
    // sled gives a large value a file of its own, which fails in another way.
    for size in [1000, 200_000] {
        let fill = || assert!(std::fs::write(&ballast, vec![1; 16 << 20]).is_err());
        check(&folder.join(size.to_string()), size, fill, || std::fs::remove_file(&ballast).unwrap()).await;
    }
}

fn in_child(launcher: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    let output = child::command(launcher, folder.path()).output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
}

async fn check(folder: &Path, size: usize, fill: impl FnOnce(), free: impl FnOnce()) {
    let desk = desk_at(folder).await;
    let write = async |n: usize| desk.store.write_memo(desk.epoch, n.to_string(), Some("x".repeat(size)), NOW).await;
    write(0).await.unwrap();
    fill();
    let mut acknowledged = 1;
    let error = loop {
        match write(acknowledged).await {
            Ok(()) => acknowledged += 1,
            Err(error) => break error,
        }
        assert!(acknowledged < 5000, "the disk never filled");
    };
    assert!(matches!(&error, StoreError::Unavailable(text) if text.contains("the disk is full")), "{error}");

    // Long enough for the store to try its files again while there is no space.
    let full_until = Instant::now() + Duration::from_millis(1500);
    while Instant::now() < full_until {
        acknowledged += usize::from(write(acknowledged).await.is_ok());
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    free();
    let deadline = Instant::now() + Duration::from_secs(30);
    while let Err(error) = write(acknowledged).await {
        assert!(Instant::now() < deadline, "{error}");
        if size > 100_000 && error.to_string().contains("restart Greenroom") {
            break;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }

    // A copy stands in for a restart, since wedged threads would keep the original locked.
    let copy = folder.with_extension("copy");
    drop(desk);
    assert!(std::process::Command::new("cp").arg("-r").args([folder, &copy]).status().unwrap().success());
    let store = open(&copy).unwrap();
    for n in 0..acknowledged {
        assert_eq!(store.memo(n.to_string()).await.unwrap().map(|memo| memo.len()), Some(size), "memo {n}");
    }
}
