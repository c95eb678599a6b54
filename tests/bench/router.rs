//! One call of the built-in router for three bots, through the real host, with a fresh instance each time.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use greenroom_domain::{ports::*, spec::*, *};
use greenroom_policy::WasmHost;

use crate::report::{Target, row};

const MESSAGES: [&str; 4] = [
    "Bram, what did Ada say about the deploy yesterday?",
    "has anyone seen the new build? it looks a lot faster to me",
    "<@1> can you look at `cargo test`, it fails on https://example.com/ci",
    "thanks",
];

pub async fn measure() {
    let host = WasmHost::new(None).unwrap();
    let path = greenroom_rig::plugin("fixtures/misbehaving-router");
    let idle_plugin = PluginSource::File { bytes: std::fs::read(&path).unwrap().into(), path: path.into() };
    for (measure, source, pause, target) in [
        ("Router call, three bots", PluginSource::Builtin, None, Target::Median(Duration::from_micros(100))),
        ("Baseline: a plugin that does nothing", idle_plugin, None, Target::None),
        ("Router call, after 10 ms idle", PluginSource::Builtin, Some(Duration::from_millis(10)), Target::None),
    ] {
        let (chain, mut times) = (host.router(&[PluginSpec::new(source)]).await.unwrap(), Vec::new());
        for text in MESSAGES.iter().cycle().take(if pause.is_some() { 200 } else { 20_000 }) {
            pause.into_iter().for_each(std::thread::sleep);
            let (call, request) = (Call::scratch(Default::default(), 0), request(text));
            let began = Instant::now();
            assert_eq!(chain.route(call, request).await.unwrap().len(), 3);
            times.push(began.elapsed());
        }
        row(measure, times, target);
    }
}

pub fn request(text: &str) -> RouteRequest {
    let place = Place { channel: ChannelId(10), parent: None, server: Some(ServerId(20)), thread_owner: None };
    let person = Person { id: UserId(30), name: "Operator".into(), kind: AccountKind::Human };
    let candidate = |(id, key)| {
        let model = ModelChoice { model: "model".into(), settings: ModelSettings::default() };
        let spec = Arc::new(BotSpec::new(key, "TOKEN", Secret::new(""), model));
        let member = Member { spec, user: Some(UserId(id)), role: Some(RoleId(id + 100)) };
        Candidate { member, at_home: false, following_up: false, asked_question: false }
    };
    RouteRequest {
        message: Arc::new(Message::plain(MessageId(40), place, Author { person, roles: Vec::new() }, text)),
        from_operator: true,
        channel_name: Some("lobby".into()),
        names_anywhere: false,
        summons: Fleet::default().summons,
        candidates: (1..).zip(["ada", "bram", "mira"]).map(candidate).collect(),
        others: Vec::new(),
    }
}
