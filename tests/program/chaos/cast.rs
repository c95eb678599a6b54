//! The fleet of the chaos run, and the places in which it is asked.

use greenroom_rig::*;
use greenroom_stage::Stage;
use serde_json::json;

use super::replies;
use crate::BINARY;

pub const BOT_COUNT: usize = 4;
/// The lobby's `max_bot_turns`. Its `replies_per_bot` is out of reach.
const LOBBY_CAP: usize = 3;
/// Elsewhere each of two bots may answer the other once, by default.
const PAIR_CAP: usize = 2;
const SIDE_CHANNELS: usize = 12;

#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub channel: u64,
    /// The bot whose DM it is.
    pub private_to: Option<usize>,
    /// How many turns two bots that hand over to each other get.
    pub cap: usize,
}

/// Not yet started. The last place is a thread.
pub async fn prepare() -> (Rig, Vec<Place>) {
    let mut rig = Rig::prepare(
        BINARY,
        json!({
            "models": { "mock": { "concurrency": 16 } },
            "channels": { "ops": null, "lobby": { "max_bot_turns": LOBBY_CAP, "replies_per_bot": 99 } },
            "defaults": { "restart": { "max": 1000 }, "history": { "messages": 10 } },
            "bots": { "cleo": bot("cleo"), "dev": bot("dev") },
        }),
    )
    .await;
    let shared = |channel, cap| Place { channel, private_to: None, cap };
    let mut places = vec![shared(LOBBY, LOBBY_CAP), shared(STUDY, PAIR_CAP)];
    for name in (0..SIDE_CHANNELS).map(|n| format!("side-{n}")) {
        let channel = rig.stage.next_id();
        rig.stage.add_text_channel(SERVER, channel, &name).unwrap();
        rig.file["channels"][name] = channel.to_string().into();
        places.push(shared(channel, PAIR_CAP));
    }
    for bot in [0, BOT_COUNT - 1] {
        let channel = rig.stage.next_id();
        rig.stage.add_dm(channel, account(bot), MEMBER).unwrap();
        places.push(Place { channel, private_to: Some(bot), cap: 0 });
    }
    places.push(open_thread(&rig.stage));
    rig.save("fleet.yaml", rig.file.to_string());
    replies::script(&rig.model);
    (rig, places)
}

pub fn open_thread(stage: &Stage) -> Place {
    let channel = stage.next_id();
    stage.add_thread(LOBBY, channel, "aside", MEMBER).unwrap();
    Place { channel, private_to: None, cap: LOBBY_CAP }
}

pub fn account(bot: usize) -> u64 {
    BOTS[bot].1
}

/// The one to whom it hands over, and who hands back.
pub fn partner(bot: usize) -> usize {
    bot ^ 1
}

pub fn bot_of(account: u64) -> Option<usize> {
    BOTS.iter().position(|(_, id)| *id == account)
}
