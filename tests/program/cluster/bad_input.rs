//! A database that cannot be used gets a clear error with no secret in it, and is never replaced by sled.

use super::{commands::findings, *};
use crate::control::{printed, refuses, reported, says};

/// `run` and each kind of command fail with `words`, and nothing that they write holds `password`.
async fn all_refuse(rig: &Rig, words: &str, password: &str) {
    let run = ["run", "--node", "north", "--log-file", "run.log"];
    for arguments in
        [&run[..], &["status"], &["why", "1453000000000000000"], &["out"], &["memory", "list"], &["doctor"]]
    {
        let output = rig.program.command(arguments).env("GREENROOM_LOG", "debug").output();
        let output = tokio::time::timeout(DEADLINE * 4, output).await.unwrap().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.code() == Some(1) && said.contains(words), "{arguments:?} lacks {words:?}:\n{said}");
        assert!(!said.contains(password), "{arguments:?} gave the password away:\n{said}");
    }
    let log = std::fs::read_to_string(rig.path("run.log")).unwrap();
    assert!(log.contains(words) && !log.contains(password), "{log}");
    rig.save("fleet.yaml", "");
    refuses(rig, &["out"], "a node has run from its `data_dir`").await;
    assert!(!rig.path("data/store").exists());
}

#[tokio::test]
async fn an_unreachable_database_is_an_error_that_says_so() {
    let cluster = Cluster::prepare(BINARY, 1, json!({})).await;
    cluster.cut_off("north");
    all_refuse(&cluster, "cannot be reached", cluster.database.password()).await;
}

#[tokio::test]
async fn a_wrong_password_is_not_repeated() {
    let mut cluster = Cluster::prepare(BINARY, 1, json!({})).await;
    let url = cluster.database.url().replace(cluster.database.password(), "open%20sesame");
    cluster.program.env.insert(DATABASE_URL.into(), url);
    all_refuse(&cluster, "refused the user name or the password", "sesame").await;
}

#[tokio::test]
async fn a_newer_schema_asks_for_an_upgrade() {
    let cluster = Cluster::prepare(BINARY, 1, json!({})).await;
    printed(&cluster, &["out"]).await;
    cluster.database.sql("insert into greenroom.greenroom_migrations values (99)").await;
    all_refuse(&cluster, "upgrade Greenroom", cluster.database.password()).await;
}

#[tokio::test]
async fn an_invalid_file_still_leads_to_the_database_or_to_an_error() {
    let mut cluster = Cluster::prepare(BINARY, 1, json!({})).await;
    assert!(findings(&cluster, "ok").await.contains("the first node makes"));
    cluster.save("fleet.yaml", format!("cluster:\n  postgres_url_env: {DATABASE_URL}\nbots: [\n"));
    assert_eq!(reported(&cluster, &["out"]).await["running"], false);
    says(&cluster, &["why", "1453000000000000000"], &["The fleet is out"]).await;

    cluster.program.env.remove(DATABASE_URL);
    refuses(&cluster, &["out", "--lift"], "is not set").await;
    assert!(!cluster.path("data/store").exists());
}

#[tokio::test]
async fn a_node_has_a_plain_name_and_its_data_dir_to_itself() {
    let cluster = cluster(1, json!({})).await;
    assert_eq!(cluster.program.output(&["run", "--node", "a\"b"]).await.0, 2);
    refuses(&cluster, &["run", "--node", "south"], "its own `data_dir`").await;
    let mut alone = cluster.file.clone();
    merge(&mut alone, json!({ "cluster": null }));
    cluster.save("alone.yaml", alone.to_string());
    refuses(&cluster, &["run", "-c", "alone.yaml"], "its own `data_dir`").await;
}

#[tokio::test]
async fn check_finds_a_malformed_url_without_quoting_it() {
    let mut cluster = Cluster::prepare(BINARY, 1, json!({})).await;
    for url in ["postgres://me:sesame@127.0.0.1:abc/fleet", "postgres://me:sesame@127.0.0.1/fleet?sslmode=verifyfull"] {
        cluster.program.env.insert(DATABASE_URL.into(), url.into());
        let (code, out, errors) = cluster.program.output(&["check"]).await;
        assert!(code == 1 && errors.contains("is unusable") && !(out + &errors).contains("sesame"), "{errors}");
    }
}
