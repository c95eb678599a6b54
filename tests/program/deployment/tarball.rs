//! What `make dist` packs, as a new user meets it.

use sha2::{Digest, Sha256};

use super::*;

#[tokio::test]
#[ignore = "needs tar, readelf, and the sources of every crate"]
async fn the_tarball_alone_goes_from_init_to_a_rehearsed_reply() {
    let [downloads, home] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let packed = succeeds(Command::new(in_checkout("scripts/dist.sh")).arg(BINARY).arg(downloads.path())).await;
    let tarball = Path::new(packed.lines().next().unwrap());
    let name = tarball.file_name().unwrap().to_str().unwrap();
    assert_eq!(fs::read_dir(downloads.path()).unwrap().count(), 2, "the tarball and its checksum");
    let checksum = fs::read_to_string(tarball.with_added_extension("sha256")).unwrap();
    assert_eq!(checksum, format!("{:x}  {name}\n", Sha256::digest(fs::read(tarball).unwrap())));

    succeeds(Command::new("tar").arg("xzf").arg(tarball).current_dir(downloads.path())).await;
    let unpacked = downloads.path().join(name.strip_suffix(".tar.gz").unwrap());
    for (file, words) in [
        ("README.md", "Greenroom"),
        ("docs/deployment.md", "systemd"),
        ("deploy/systemd/greenroom.service", "Type=notify"),
        ("completions/greenroom.bash", "rehearse"),
        ("REQUIREMENTS.txt", if cfg!(target_os = "linux") { "libc.so" } else { "libSystem" }),
        ("licences/crates.txt", "Mozilla Public License Version 2.0"),
        // Bundled C code, and a crate that only the plugins have.
        ("licences/crates.txt", "Oniguruma LICENSE"),
        ("licences/crates.txt", "\nwit-bindgen "),
    ] {
        assert!(fs::read_to_string(unpacked.join(file)).unwrap().contains(words), "{file} lacks {words}");
    }

    let model = Model::start().await;
    model.always([text("Hello from the tarball.")]);
    let greenroom = async |arguments: &[&str]| {
        let mut command = Command::new(unpacked.join("greenroom"));
        command.args(arguments).current_dir(home.path()).stdin(Stdio::null());
        succeeds(command.env_clear().env("HOME", downloads.path())).await
    };
    greenroom(&["init", "--bot", "Ada", "--model-url", &model.url, "--model", "mock", "--listen", "127.0.0.1:0"]).await;
    assert!(greenroom(&["check"]).await.contains("fleet.yaml is valid: 1 bot"));
    let transcript = greenroom(&["rehearse", "--say", "Ada, who are you?"]).await;
    assert!(transcript.contains("Hello from the tarball."), "{transcript}");
}
