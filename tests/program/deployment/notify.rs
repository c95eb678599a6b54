//! The program's side of `Type=notify`, heard on a socket of the test's own.

use tokio::net::{TcpListener, UnixDatagram};

use super::*;

const PING: &str = "WATCHDOG=1";

struct Manager(UnixDatagram);

impl Manager {
    /// Runs the fleet under a watchdog of 200 ms.
    fn start(rig: &Rig, variables: &[(&str, &str)]) -> (Self, Child) {
        let path = rig.path("notify");
        let manager = Self(UnixDatagram::bind(&path).unwrap());
        let ours = [("NOTIFY_SOCKET", path.to_str().unwrap()), ("WATCHDOG_USEC", "200000")];
        (manager, run_with(rig, &[&ours[..], variables].concat()))
    }

    async fn next(&self) -> String {
        let mut buffer = [0; 4096];
        let length = self.0.recv(&mut buffer).await.unwrap();
        String::from_utf8(buffer[..length].into()).unwrap()
    }

    /// All that came before the first message with `words`, and that message.
    async fn hears(&self, words: &str) -> (String, String) {
        let mut before = String::new();
        let listen = async {
            loop {
                match self.next().await {
                    message if message.contains(words) => return message,
                    message => before += &format!("{message}\n"),
                }
            }
        };
        let heard = timeout(DEADLINE, listen).await;
        let message = heard.unwrap_or_else(|_| panic!("{words} never came, after:\n{before}"));
        (before, message)
    }
}

#[tokio::test]
async fn a_start_two_reloads_and_a_stop_are_announced() {
    let rig = Rig::prepare(BINARY, json!({})).await;
    let (manager, process) = Manager::start(&rig, &[]);
    let (before, ready) = manager.hears("READY=1").await;
    assert_eq!(ready, "READY=1\nSTATUS=2 of 2 bots connected, generation 1");
    assert!(!before.contains(PING), "{before}");
    manager.hears(PING).await;

    let monotonic = || {
        let now = rustix::time::clock_gettime(rustix::time::ClockId::Monotonic);
        now.tv_sec * 1_000_000 + now.tv_nsec / 1_000
    };
    let asked = monotonic();
    signal(&process, Signal::HUP);
    let (_, reloading) = manager.hears("RELOADING=1").await;
    let told: i64 = reloading.strip_prefix("RELOADING=1\nMONOTONIC_USEC=").unwrap().parse().unwrap();
    assert!((asked..=monotonic()).contains(&told));
    assert!(manager.hears("READY=1").await.1.contains("generation 2"));

    rig.save("fleet.yaml", "bots: [");
    signal(&process, Signal::HUP);
    manager.hears("RELOADING=1").await;
    assert!(manager.hears("READY=1").await.1.contains("generation 2, the last change was rejected"));
    manager.hears(PING).await;

    tokio::join!(stops_cleanly(process), manager.hears("STOPPING=1"));
}

#[tokio::test]
async fn the_watchdog_is_not_fed_while_a_branch_of_the_tree_is_down() {
    let rig = Rig::prepare(BINARY, json!({})).await;
    let (manager, _process) = Manager::start(&rig, &[]);
    manager.hears(PING).await;
    let [address, token] = ["data/address", "data/admin-token"].map(|it| fs::read_to_string(rig.path(it)).unwrap());
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    // Each restart waits longer than the last, until one spans a beat.
    let kill = async || {
        let request = client.post(format!("http://{}/api/actors/reloader/reloader/kill", address.trim()));
        drop(request.bearer_auth(token.trim()).send().await);
        false
    };
    let (_, unhealthy) = tokio::select! {
        heard = manager.hears("STATUS=unhealthy: ") => heard,
        () = until("the fleet is unhealthy", kill) => unreachable!(),
    };
    assert!(unhealthy.contains("is down") && !unhealthy.contains(PING), "{unhealthy}");
    let (meanwhile, recovered) = manager.hears("bots connected").await;
    assert!(!meanwhile.contains(PING) && recovered.contains(PING), "{meanwhile}{recovered}");
}

#[tokio::test]
async fn a_fleet_whose_bots_are_all_parked_is_not_worth_restarting() {
    let rig = Rig::prepare(BINARY, json!({ "bots": { "bram": null } })).await;
    rig.stage.grant_message_content(ADA, false).unwrap();
    let (manager, _process) = Manager::start(&rig, &[]);
    assert!(manager.hears("READY=1").await.1.contains("0 of 1 bot connected, 1 parked"));
    manager.hears(PING).await;
}

#[tokio::test]
async fn the_start_is_extended_while_a_model_is_fetched() {
    let rig =
        Rig::prepare(BINARY, json!({ "models": { "mock": { "provider": "local", "model": "a/b", "url": null } } }));
    let (rig, hub) = (rig.await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let (endpoint, cache) = (format!("http://{}", hub.local_addr().unwrap()), rig.path("hub").display().to_string());
    let variables = [
        ("HF_ENDPOINT", endpoint.as_str()),
        ("HF_HOME", &cache),
        ("HF_HUB_CACHE", &cache),
        ("HF_HUB_OFFLINE", "0"),
        ("HF_HUB_DOWNLOAD_TIMEOUT", "600"),
        ("HF_TOKEN", "unused"),
        ("NO_PROXY", "127.0.0.1"),
    ];
    let (manager, process) = Manager::start(&rig, &variables);
    let _unanswered = tokio::select! {
        request = hub.accept() => request.unwrap(),
        _ = manager.hears("READY=1") => panic!("it was ready without its model"),
    };
    while manager.0.try_recv(&mut [0]).is_ok() {}
    for _ in 0..3 {
        assert_eq!(manager.hears("EXTEND_TIMEOUT_USEC=60000000").await.0, "");
    }
    tokio::join!(stops_cleanly(process), manager.hears("STOPPING=1"));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn an_abstract_name_works_and_the_watchdog_of_another_process_is_not_fed() {
    use std::os::{linux::net::SocketAddrExt, unix::net};

    let rig = Rig::prepare(BINARY, json!({})).await;
    let name = format!("greenroom-test-{:x}", rand::random::<u64>());
    let socket = net::UnixDatagram::bind_addr(&net::SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    socket.set_nonblocking(true).unwrap();
    let manager = Manager(UnixDatagram::from_std(socket).unwrap());
    let (name, tester) = (format!("@{name}"), std::process::id().to_string());
    let _process = run_with(&rig, &[("NOTIFY_SOCKET", &name), ("WATCHDOG_USEC", "200000"), ("WATCHDOG_PID", &tester)]);
    manager.hears("READY=1").await;
    assert_eq!(manager.hears("STATUS=").await.1, "STATUS=2 of 2 bots connected, generation 1");
}

#[tokio::test]
async fn no_child_learns_of_the_socket_and_the_fleet_outlives_its_listener() {
    let rig = Rig::prepare(BINARY, json!({ "shell": { "channels": ["lobby"] } })).await;
    let (manager, process) = Manager::start(&rig, &[]);
    manager.hears("READY=1").await;
    drop(manager);
    has_logged(&rig, "stderr", "systemd cannot be reached").await;

    rig.say("!env > draft && mv draft environment");
    has_logged(&rig, "environment", "PATH=").await;
    let environment = fs::read_to_string(rig.path("environment")).unwrap();
    assert!(!environment.contains("NOTIFY_SOCKET") && !environment.contains("WATCHDOG_"), "{environment}");
    stops_cleanly(process).await;
    assert_eq!(fs::read_to_string(rig.path("stderr")).unwrap().matches("systemd cannot be reached").count(), 1);
}
