//! `cluster`, pins, and the digests by which nodes compare their files.

use std::{collections::BTreeMap, time::Duration};

use greenroom_config::{History, Needs, diff, read_cluster};
use greenroom_domain::Secret;

use crate::fixture::{Folder, HEAD, ada_with, rendered};

const URL: &str = "postgres://fleet:open%20sesame@db.example/bots";
const CLUSTER: &str = "cluster: { postgres_url_env: DATABASE }\n";

fn node(fleet: impl AsRef<[u8]>) -> Folder {
    Folder::new(fleet).with_env("DATABASE", URL)
}

/// `cluster` is on line 8.
fn with_keys(keys: &str) -> Folder {
    node(format!("{}cluster: {{ postgres_url_env: DATABASE, {keys} }}", ada_with("")))
}

fn files(folder: &Folder) -> BTreeMap<String, String> {
    folder.fleet().cluster.unwrap().files
}

#[test]
fn a_cluster_needs_only_its_url_which_is_masked_with_its_password() {
    let fleet = with_keys("").fleet();
    let cluster = fleet.cluster.unwrap();
    assert_eq!((cluster.lease, &*cluster.database.schema), (Duration::from_secs(10), "greenroom"));
    assert_eq!(cluster.database.url.expose(), URL);
    for secret in [URL, "open%20sesame", "open sesame"] {
        assert!(fleet.secrets.contains(&Secret::new(secret)), "{secret}");
    }
    let in_query = Folder::new(ada_with("") + CLUSTER).with_env("DATABASE", "postgresql:///bots?user=a&password=b%2Fc");
    assert!(in_query.fleet().secrets.contains(&Secret::new("b/c")));
}

#[test]
fn each_setting_is_checked() {
    for (keys, words) in [
        ("lease: 1s", "must be from 2s to 300s"),
        ("lease: 10", "`10s`"),
        ("schema: 'a; drop'", "cannot be a schema's name"),
        ("schema: pg_bots", "cannot be a schema's name"),
        ("ca_file: root.pem", "does not exist"),
        ("leese: 5s", "did you mean `lease`"),
    ] {
        with_keys(keys).refuses(8, words);
    }
    Folder::new(ada_with("") + CLUSTER).refuses(8, "`DATABASE` that cluster.postgres_url_env names is not set");
    Folder::new(ada_with("") + CLUSTER).with_env("DATABASE", "mysql://db").refuses(8, "not hold a PostgreSQL URL");
}

#[test]
fn a_url_in_the_file_is_refused_and_not_echoed() {
    for url in [URL, "host=db.example password=open sesame"] {
        for shape in ["'URL'", "{ postgres_url_env: 'URL' }", "{ postgres_url: 'URL' }", "{ url: 'URL' }"] {
            let loaded = node(format!("{}cluster: {}", ada_with(""), shape.replace("URL", url))).load();
            let said = rendered(&loaded.diagnostics);
            assert!(loaded.fleet.is_none() && said.contains(".env") && !said.contains("sesame"), "{said}");
        }
    }
}

#[test]
fn a_rehearsal_has_no_cluster_and_no_pins_and_needs_no_url() {
    let loaded = Folder::new(ada_with("node: north") + CLUSTER).load_for(Needs::ModelKeys);
    assert_eq!(rendered(&loaded.diagnostics), "");
    let fleet = loaded.fleet.unwrap();
    assert_eq!((&fleet.cluster, &fleet.bots[0].node), (&None, &None));
}

#[test]
fn a_pin_is_inherited_until_it_is_undone() {
    let head = HEAD.replace("{ model: home }", "{ model: home, node: North }");
    let bots = "bots: { ada: { token_env: ADA_TOKEN }, bram: { token_env: BRAM_TOKEN, node: any } }\n";
    let fleet = node(format!("{head}{bots}{CLUSTER}")).fleet();
    assert_eq!(fleet.bots.iter().map(|bot| bot.node.as_deref()).collect::<Vec<_>>(), [Some("north"), None]);
    for name in ["north.example.org", "'a\"b'", "command"] {
        node(ada_with(&format!("node: {name}")) + CLUSTER).refuses(8, "cannot be a node's name");
    }
    assert_eq!(node(ada_with("node: north")).warns("the file has no `cluster`").bots[0].node, None);
}

#[test]
fn bots_that_share_a_voice_room_share_a_pin() {
    let voiced = |bram: &str| {
        node(format!(
            "{HEAD}{CLUSTER}channels: {{ hall: {{ id: 4, mode: voice }} }}
speech:
  stt: [{{ provider: openai, url: 'http://127.0.0.1:1/v1', model: m }}]
  tts: {{ say: {{ provider: openai, url: 'http://127.0.0.1:1/v1', model: m }} }}
bots:
  ada: {{ token_env: ADA_TOKEN, voice: {{ tts: say, voice: a }}, node: north }}
  bram: {{ token_env: BRAM_TOKEN, voice: {{ tts: say, voice: b }}, node: {bram} }}"
        ))
    };
    assert_eq!(voiced("any").fleet().pins()["bram"], "north");
    voiced("south").refuses(12, "bots.bram is pinned to `south` and bots.ada to `north`");
}

#[test]
fn only_its_own_node_needs_the_folder_in_which_a_pinned_bot_works() {
    let coder = "models: { coder: { provider: acp, command: [./absent] } }\noperators: [1]\nbots:\n  ada: \
                 { token_env: ADA_TOKEN, model: coder, agent: { workdir: project }, node: PIN }\n";
    let served =
        ada_with("tools: [notes]\nnode: PIN") + "mcp_servers: { notes: { command: [./absent], cwd: project } }\n";
    for (fleet, line) in [(coder, 4), (&served, 10)] {
        let pinned = |pin| node(fleet.replace("PIN", pin) + CLUSTER);
        pinned("north").warns("no other needs it");
        assert_eq!(files(&pinned("north")), files(&pinned("north").with("project/README.md", "A project.")));
        pinned("any").refuses(line, "`project`, which is not a folder");
    }
}

#[test]
fn nodes_differ_in_what_their_files_say_and_not_in_how_or_where() {
    let plain = ada_with("persona_file: personas/ada.md\ntyping: false") + CLUSTER;
    let here = files(&node(&plain).with("personas/ada.md", "Ada.\nPrecise.\n"));
    assert_eq!(here.keys().collect::<Vec<_>>(), ["fleet.yaml", "personas/ada.md"]);

    let restyled = "\u{feff}# South\nlisten: 9000\ndata_dir: /srv/south\nturn_log: turns.jsonl\n\
        dashboard: { url: 'https://south.example' }\ncluster:\n  \"postgres_url_env\": 'DATABASE'\n\
        bots: { ada: { typing: False, token_env: ADA_TOKEN, persona_file: personas/ada.md } }\n";
    let there = node(format!("{restyled}{HEAD}").replace('\n', "\r\n")).with("personas/ada.md", "Ada.\r\nPrecise.");
    assert_eq!(files(&there.with(".env", "ADA_TOKEN=another-token")), here);

    let edited = files(&node(plain.replace("false", "true")).with("personas/ada.md", "Ada.\nPrecise.\n"));
    assert!(edited["fleet.yaml"] != here["fleet.yaml"] && edited["personas/ada.md"] == here["personas/ada.md"]);
    let edited = files(&node(&plain).with("personas/ada.md", "Ada.\nVague.\n"));
    assert!(edited["fleet.yaml"] == here["fleet.yaml"] && edited["personas/ada.md"] != here["personas/ada.md"]);
}

#[test]
fn a_pin_reloads_and_the_clusters_own_settings_need_a_restart() {
    let folder = node(ada_with("") + CLUSTER);
    let old = folder.fleet();
    let edit = |keys: &str, cluster: &str| {
        folder.write("fleet.yaml", ada_with(keys) + cluster);
        diff(&old, &folder.fleet())
    };
    let pinned = edit("node: north", CLUSTER);
    assert_eq!((pinned.changes, pinned.needs_restart), (vec!["ada: node changed".to_owned()], vec![]));
    for cluster in [CLUSTER.replace(" }", ", lease: 20s }"), CLUSTER.replace(" }", ", schema: other }"), String::new()]
    {
        assert_eq!(edit("", &cluster).needs_restart, ["cluster"]);
    }
    assert_eq!(edit("", &CLUSTER.replace(" }", ", lease: 10s }")), Default::default());
}

#[test]
fn the_database_is_found_in_an_invalid_file_and_never_overlooked() {
    let schema = |text: &str| {
        let cluster =
            read_cluster(&Folder::new(text).path("fleet.yaml"), &|name| (name == "DATABASE").then(|| URL.into()));
        cluster.map(|cluster| cluster.map(|cluster| cluster.database.schema))
    };
    let block = "cluster:\n  postgres_url_env: DATABASE\n# Ours.\n  schema: ours\n";
    for rest in ["bots: 7\n", "bots: [\n"] {
        assert_eq!(schema(&format!("{block}{rest}")), Ok(Some("ours".into())));
        assert_eq!(schema(&format!("# {CLUSTER}{rest}")), Ok(None));
    }
    for unsure in [block.replace("cluster", "clustre"), block.replace("schema", "shema"), block.replace("ours", "[")] {
        assert!(schema(&unsure).is_err(), "{unsure}");
    }
    assert!(schema("{ \"cluster\": { \"postgres_url_env\": \"DATABASE\" }").is_err());
    assert!(schema("cluster: { postgres_url_env: OTHER }").unwrap_err().contains("`OTHER`"));
}

#[test]
fn a_rollback_never_returns_to_another_store() {
    let folder = node(ada_with(""));
    let (history, path) = (History::new(folder.path("kept")), folder.path("fleet.yaml"));
    history.keep(&folder.load().sources).unwrap();
    folder.write("fleet.yaml", ada_with("") + CLUSTER);
    history.keep(&folder.load().sources).unwrap();
    let env = |name: &str| (name == "DATABASE").then(|| URL.to_owned());
    let fleet = history.load_previous(&path, &env, Needs::Secrets).unwrap().fleet.unwrap();
    assert!(fleet.secrets.contains(&Secret::new(URL)));
    assert_ne!(fleet.cluster.unwrap().files["fleet.yaml"], files(&folder)["fleet.yaml"]);
}
