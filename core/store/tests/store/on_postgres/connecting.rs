//! Reaching the database, and being told why not.

use greenroom_store::{SCHEMA_VERSION, examine};

use super::*;

/// `examine` must agree.
async fn refused(database: &Database, spec: DatabaseSpec, expected: &[&str]) {
    for error in [PostgresStore::connect(&spec).await.err(), examine(&spec).await.err()] {
        let text = error.unwrap_or_else(|| panic!("not refused: {expected:?}")).to_string();
        assert!(expected.iter().chain(&["FLEET_DATABASE"]).all(|part| text.contains(part)), "{text}");
        assert!(!text.contains(database.password()), "{text}");
    }
}

#[tokio::test]
async fn nodes_that_start_together_make_the_tables_once() {
    let database = Database::fresh().await;
    let spec = spec(database.url());
    let before = examine(&spec).await.unwrap();
    assert_eq!((before.schema_version, before.may_create, before.tls, before.is_read_only), (None, true, None, false));
    assert_eq!(database.sql("select count(*) from pg_namespace where nspname = 'greenroom'").await, "0");

    let nodes = join_all(["a", "b", "c", "d"].map(|name| join(database.url(), name))).await;
    assert_eq!(database.sql("select count(*) from fleet").await, "1");
    let after = examine(&spec).await.unwrap();
    assert_eq!((after.schema_version, after.living_nodes.len(), after.has_records), (Some(SCHEMA_VERSION), 4, false));
    assert!(after.connections_free > after.connections_needed && !after.fsync);
    nodes[0].shelve("a/key", "").await.unwrap();
    assert!(examine(&spec).await.unwrap().has_records);
}

#[tokio::test]
async fn what_a_newer_release_has_made_is_refused() {
    let database = Database::fresh().await;
    PostgresStore::connect(&spec(database.url())).await.unwrap();
    database.sql("update fleet set format = 3").await;
    refused(&database, spec(database.url()), &["has format 3", "upgrade Greenroom"]).await;
    database.sql("insert into greenroom_migrations values (99); drop table fleet").await;
    refused(&database, spec(database.url()), &["has version 99", "upgrade Greenroom"]).await;
}

#[tokio::test]
async fn each_mistake_is_named_without_the_password() {
    let database = Database::fresh().await;
    let (url, host, relay) = (database.url(), format!("127.0.0.1:{}", database.port()), database.relay());
    relay.cut();
    let check = async |url: String, expected: &[&str]| refused(&database, spec(url), expected).await;
    check(relay.url(), &["127.0.0.1", "check that the server is running"]).await;
    check(url.replace('@', "x@"), &[&host, "refused the user name or the password"]).await;
    check(url.replace(&format!(":{}", database.password()), ""), &["asks for a password"]).await;
    check(format!("{url}x"), &[&host, "does not exist", "createdb"]).await;
    check(url.replace("postgres://", ""), &["postgres://USER:PASSWORD@HOST"]).await;
    check(format!("{url}?sslmode=require"), &["does not offer TLS"]).await;
    check(format!("{url}?sslmode=verify-full&sslrootcert=/missing.pem"), &["/missing.pem cannot be read"]).await;

    database.sql(&format!("revoke create on database {} from greenroom", database.name)).await;
    assert!(!examine(&spec(url.clone())).await.unwrap().may_create);
    let refusal = PostgresStore::connect(&spec(url)).await.err().unwrap().to_string();
    assert!(refusal.contains("permission denied") && refusal.contains("cluster.schema"), "{refusal}");
}

#[tokio::test]
async fn tls_is_checked_as_sslmode_says_and_the_writable_host_is_found() {
    let server = Postgres::start().await;
    let (database, ca_file) = (server.database().await, server.require_tls().await);
    let stranger = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&stranger, rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap().cert.pem()).unwrap();
    // The certificate is not for this name.
    let elsewhere = "localhost";
    for (host, mode, trusted, refusal) in [
        ("127.0.0.1", "disable", None, Some("pg_hba.conf")),
        ("127.0.0.1", "prefer", None, None),
        ("127.0.0.1", "require", None, None),
        ("127.0.0.1", "require", Some(stranger.path()), Some("TLS failed")),
        (elsewhere, "verify-ca", Some(&ca_file), None),
        (elsewhere, "verify-ca", Some(stranger.path()), Some("TLS failed")),
        (elsewhere, "verify-full", Some(&ca_file), Some("not valid for name")),
        ("127.0.0.1", "verify-full", Some(&ca_file), None),
        ("127.0.0.1", "verify-full", None, Some("cluster.ca_file")),
    ] {
        let url = format!("{}?hostaddr=127.0.0.1&sslmode={mode}", database.url().replace("127.0.0.1", host));
        let spec = DatabaseSpec { ca_file: trusted.map(Into::into), ..spec(url) };
        match refusal {
            Some(refusal) => refused(&database, spec, &[refusal]).await,
            None => assert!(examine(&spec).await.unwrap().tls.is_some(), "{mode}"),
        }
    }

    // The same login and database name on two servers, of which the first takes no writes.
    let (primary, name) = (Database::fresh().await, &database.name);
    server.sql(&format!("alter database {name} rename to {}", primary.name)).await;
    server.sql(&format!("alter database {} set default_transaction_read_only = on", primary.name)).await;
    server.sql(&format!("alter role greenroom password '{}'", primary.password())).await;
    let standby = spec(primary.url_at(database.port()));
    assert!(examine(&standby).await.unwrap().is_read_only);
    assert!(PostgresStore::connect(&standby).await.err().unwrap().to_string().contains("name the primary"));
    join(primary.url().replace('@', &format!("@127.0.0.1:{},", database.port())), "north").await;
    assert_eq!(primary.sql("select name from cards").await, "north");
}
