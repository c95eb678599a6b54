//! The systemd unit, as systemd's own tools judge it.

use super::*;

/// `systemd-analyze` with these arguments, on `unit` with the program under test in place of the installed one.
async fn analyse(arguments: &[&str], unit: &str) -> (bool, String) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("greenroom.service");
    fs::write(&file, unit.replace("/usr/local/bin/greenroom", &format!("\"{BINARY}\""))).unwrap();
    let (has_passed, printed) = outcome(Command::new("systemd-analyze").args(arguments).arg(file)).await;
    // It also speaks of the machine's other units.
    (has_passed, printed.lines().filter(|line| line.contains("greenroom")).collect())
}

#[tokio::test]
#[ignore = "needs systemd-analyze"]
async fn systemd_accepts_the_unit_with_no_warning_and_finds_it_hardened() {
    let unit = committed("deploy/systemd/greenroom.service");
    assert_eq!(analyse(&["verify"], &unit).await, (true, String::new()));
    let (_, warning) = analyse(&["verify"], &unit.replace("WatchdogSec", "WatchdogSecs")).await;
    assert!(warning.contains("WatchdogSecs"), "a mistake would have shown: {warning}");

    let (is_hardened, rating) = analyse(&["security", "--offline=true", "--threshold=40"], &unit).await;
    assert!(is_hardened, "{rating}");
}
