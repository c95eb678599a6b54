//! Who and what is on the stage.

use greenroom_stage::{Bot, Stage};

pub const SERVER: u64 = 900_000_000_000_000_001;

pub const LOBBY: u64 = 200_000_000_000_000_001;
pub const STUDY: u64 = 200_000_000_000_000_002;
pub const OPS: u64 = 200_000_000_000_000_003;
/// Not declared in the file.
pub const ATTIC: u64 = 200_000_000_000_000_004;

pub const OPERATOR: u64 = 100_000_000_000_000_001;
/// Allowed, but no operator.
pub const MEMBER: u64 = 100_000_000_000_000_002;
pub const STRANGER: u64 = 100_000_000_000_000_003;
pub const OUTSIDE_BOT: u64 = 100_000_000_000_000_004;

pub const ADA: u64 = 300_000_000_000_000_001;
pub const BRAM: u64 = 300_000_000_000_000_002;
pub const CLEO: u64 = 300_000_000_000_000_003;
pub const BOTS: [(&str, u64); 5] = [("ada", ADA), ("bram", BRAM), ("cleo", CLEO), ("dev", CLEO + 1), ("eli", CLEO + 2)];

pub fn token(key: &str) -> String {
    format!("stage-token-of-{key}")
}

pub fn token_env(key: &str) -> String {
    format!("{}_TOKEN", key.to_uppercase())
}

pub fn bot_key(id: u64) -> Option<&'static str> {
    BOTS.iter().find(|(_, bot)| *bot == id).map(|(key, _)| *key)
}

pub async fn build_world() -> Stage {
    let stage = Stage::start().await.unwrap();
    // A loaded machine may take more than Discord's three seconds.
    stage.set_tap_deadline(std::time::Duration::from_secs(60));
    stage.set_token_lifetime(crate::DEADLINE);
    stage.add_server(SERVER, "Home").unwrap();
    for (id, name) in [(LOBBY, "lobby"), (STUDY, "study"), (OPS, "ops"), (ATTIC, "attic")] {
        stage.add_text_channel(SERVER, id, name).unwrap();
    }
    for (id, name) in [(OPERATOR, "Operator"), (MEMBER, "Member"), (STRANGER, "Stranger")] {
        stage.add_human(id, name).unwrap();
    }
    stage.add_outside_bot(OUTSIDE_BOT, "Outsider").unwrap();
    for (key, id) in BOTS {
        stage.add_bot(Bot::new(id, format!("{key}-account"), token(key))).unwrap();
    }
    for account in [OPERATOR, MEMBER, STRANGER, OUTSIDE_BOT].into_iter().chain(BOTS.map(|(_, id)| id)) {
        stage.join(SERVER, account).unwrap();
    }
    stage
}
