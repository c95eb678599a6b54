//! Plugins, a three-bot fleet and ways to drive chains, for all the tests.

use std::{
    env, fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use greenroom_domain::{
    AccountKind, Author, ChannelId, Medium, Message, MessageId, Person, Place, RoleId, Secret, ServerId, UserId,
    Verdict,
    ports::*,
    spec::{BotSpec, ModelChoice, PluginLimits, PluginSource, PluginSpec, VoiceSpec},
};
use greenroom_policy::WasmHost;
pub use serde_json::{Value, json};

pub const BOTS: [&str; 3] = ["ada", "bram", "mira"];

/// So long that no test meets it by chance on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub fn host() -> WasmHost {
    WasmHost::new(Some(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled-plugins"))).unwrap()
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn fresh_dist() -> Option<PathBuf> {
    env::var_os("GREENROOM_PLUGIN_DIST").map(|folder| repository().join(folder))
}

pub fn built(name: &str) -> Vec<u8> {
    let path = fresh_dist().unwrap_or_else(|| repository().join("plugins/dist")).join(format!("{name}.wasm"));
    fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub fn file(stem: &str, bytes: &[u8], settings: Value) -> PluginSpec {
    PluginSpec {
        source: PluginSource::File { path: format!("plugins/{stem}.wasm").into(), bytes: bytes.into() },
        settings: settings.to_string(),
        limits: PluginLimits { timeout: PATIENCE, ..PluginLimits::default() },
        ..PluginSpec::new(PluginSource::Builtin)
    }
}

pub fn builtin(world: &str, settings: Value) -> PluginSpec {
    let from_dist = file(&format!("builtin-{world}"), &built(world), settings);
    if fresh_dist().is_some() { from_dist } else { PluginSpec { source: PluginSource::Builtin, ..from_dist } }
}

/// The built-in that is in the program, even when a fresh build is under test.
pub fn embedded(world: &str) -> PluginSpec {
    PluginSpec { source: PluginSource::Builtin, ..builtin(world, json!({})) }
}

pub fn example(name: &str, settings: Value) -> PluginSpec {
    file(name, &built(&format!("examples/{name}")), settings)
}

/// The misbehaving plugin for `world`, in a file called `stem`.
pub fn fixture(world: &str, stem: &str, settings: Value) -> PluginSpec {
    file(stem, &built(&format!("fixtures/misbehaving-{world}")), settings)
}

/// The plugin for `world` that counts its calls in its state.
pub fn remembering(world: &str, stem: &str, settings: Value) -> PluginSpec {
    file(stem, &built(&format!("fixtures/remembering-{world}")), settings)
}

pub fn call() -> Call {
    call_at("2026-03-14T15:09[Europe/Oslo]")
}

pub fn call_at(time: &str) -> Call {
    Call::scratch(time.parse().unwrap(), 7)
}

/// The bots' user ids are 101 to 103, and their roles' are 201 to 203.
pub fn member(index: usize) -> Member {
    let model = ModelChoice { model: "tiny".into(), settings: Default::default() };
    let spec = BotSpec::new(BOTS[index], "TOKEN", Secret::new("secret"), model);
    Member { spec: Arc::new(spec), user: Some(UserId(101 + index as u64)), role: Some(RoleId(201 + index as u64)) }
}

pub fn person(id: u64, name: &str, kind: AccountKind) -> Person {
    Person { id: UserId(id), name: name.into(), kind }
}

pub fn human() -> Person {
    person(1, "Sam", AccountKind::Human)
}

fn lobby() -> Place {
    Place { channel: ChannelId(301), parent: None, server: Some(ServerId(401)), thread_owner: None }
}

pub fn request(text: &str) -> RouteRequest {
    let candidate =
        |index| Candidate { member: member(index), at_home: false, following_up: false, asked_question: false };
    RouteRequest {
        message: Arc::new(Message::plain(MessageId(9), lobby(), Author { person: human(), roles: vec![] }, text)),
        from_operator: false,
        channel_name: Some("lobby".into()),
        names_anywhere: false,
        summons: vec!["all bots".into()],
        candidates: (0..BOTS.len()).map(candidate).collect(),
        others: vec![],
    }
}

/// Makes the message speech, and gives the bot at `index` a wake variant.
pub fn spoken(request: &mut RouteRequest, medium: Medium, index: usize, variant: &str) {
    Arc::make_mut(&mut request.message).medium = medium;
    let (wake, style) = (vec![variant.into()], Default::default());
    let voice = VoiceSpec { room: None, tts: None, style, wake, models: vec![], intro: None };
    Arc::make_mut(&mut request.candidates[index].member.spec).voice = Some(voice);
}

pub fn answering(verdicts: &[Verdict]) -> Vec<&'static str> {
    BOTS.into_iter().zip(verdicts).filter(|(_, verdict)| verdict.answer).map(|(bot, _)| bot).collect()
}

/// Ada, answering Sam.
pub fn scene() -> Arc<Scene> {
    Arc::new(Scene {
        portrayal: Default::default(),
        bot: member(0),
        others: vec![member(1), member(2)],
        speaker: human(),
        people: vec![human(), person(2, "Noor", AccountKind::Human)],
        labels: vec![(302, "study".into())],
        place: lobby(),
        channel_name: Some("lobby".into()),
    })
}

pub fn prompt(text: &str) -> Prompt {
    let lines = vec![
        Line { role: Role::Assistant, speaker: None, author: None, text: "Hello.".into() },
        Line { role: Role::User, speaker: Some("Sam".into()), author: Some(human().id), text: text.into() },
    ];
    Prompt { system: "You are Ada.".into(), lines }
}

pub async fn shaper(host: &WasmHost, world: &str, chain: &[PluginSpec]) -> Box<dyn Shaper> {
    match world {
        "persona" => host.persona(chain).await.unwrap().begin_reply(call(), scene()),
        _ => host.speech(chain).await.unwrap().begin_speech(call(), "ada".into()),
    }
}

/// Feeds `pieces` as a whole reply, and returns what came out for each.
pub async fn stream(mut shaper: Box<dyn Shaper>, pieces: &[&str]) -> Result<Vec<String>, PluginFailure> {
    let mut shaped = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        shaped.push(shaper.shape(piece.to_string(), index + 1 == pieces.len()).await?.text);
    }
    Ok(shaped)
}
