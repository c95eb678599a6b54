//! Occupants and tickets, from events as Discord's documentation describes them.

use greenroom_domain::{AccountKind, RoleId};
use serde_json::{Value, json};

use super::*;

const SERVER: ServerId = ServerId(1);
const ME: u64 = 7;

impl Voice {
    /// Returns whether the sink would be told.
    fn hear(&mut self, name: &str, mut data: Value) -> bool {
        data["guild_id"] = json!("1");
        self.apply(&Event::parse(name, &data.to_string()).unwrap(), Some(UserId(ME)));
        std::mem::take(&mut self.is_untold)
    }

    fn seat(&mut self, user: u64, channel: Option<u64>) -> bool {
        self.hear("VOICE_STATE_UPDATE", json!({ "user_id": user, "channel_id": channel, "session_id": "s" }))
    }

    fn host(&mut self, endpoint: Option<&str>) -> bool {
        self.hear("VOICE_SERVER_UPDATE", json!({ "endpoint": endpoint, "token": "t" }))
    }

    fn names(&self, channel: u64) -> Vec<String> {
        self.occupancy.of(ChannelId(channel)).into_iter().map(|author| author.person.name).collect()
    }
}

fn with_people() -> Voice {
    let mut voice = Voice::default();
    let states = [3, 4, 5].map(|user| json!({ "user_id": user, "channel_id": "20" }));
    let members = json!([
        { "user": { "id": 3, "username": "hana" }, "nick": "Hana", "roles": ["11"] },
        { "user": { "id": 4, "username": "Bram", "bot": true } },
    ]);
    assert!(voice.hear("GUILD_CREATE", json!({ "id": "1", "voice_states": states, "members": members })));
    voice
}

#[test]
fn a_server_arrives_with_its_occupants_and_a_stranger_is_no_human() {
    let occupants = with_people().occupancy.of(ChannelId(20));
    let seen = Vec::from_iter(occupants.iter().map(|it| (&*it.person.name, it.person.kind, &*it.roles)));
    use AccountKind::{Bot, Human};
    assert_eq!(seen, [("Hana", Human, &[RoleId(11)][..]), ("Bram", Bot, &[]), ("5", Bot, &[])]);
}

#[test]
fn only_a_real_change_is_told_or_saved() {
    let mut voice = with_people();
    let revision = voice.revision;
    assert!(!voice.seat(3, Some(20)) && !voice.seat(9, None));
    assert_eq!(voice.revision, revision);

    assert!(voice.seat(3, Some(21)) && voice.seat(5, None));
    assert_eq!((voice.names(20), voice.names(21)), (vec!["Bram".into()], vec!["Hana".into()]));
    assert!(voice.hear("GUILD_MEMBER_UPDATE", json!({ "user": { "id": 3, "username": "hana" } })));
    assert_eq!(voice.names(21), ["hana"]);
    assert!(voice.hear("CHANNEL_DELETE", json!({ "id": "21" })) && voice.names(21).is_empty());
    assert!(!voice.hear("GUILD_DELETE", json!({ "id": "1", "unavailable": true })));
    assert!(voice.hear("GUILD_DELETE", json!({ "id": "1" })) && voice.occupancy.is_empty());
}

#[test]
fn a_ticket_that_this_process_did_not_ask_for_is_ignored() {
    let mut voice = Voice::default();
    voice.seat(ME, Some(20));
    voice.host(Some("old:1"));
    assert_eq!(voice.ticket(SERVER), None);
}

#[test]
fn a_ticket_follows_moves_and_new_hosts_and_ends_with_the_seat_or_the_session() {
    let mut voice = Voice::default();
    let now = |voice: &Voice| voice.ticket(SERVER).map(|ticket| format!("{} at {}", ticket.channel, ticket.endpoint));
    voice.expect_call(SERVER);
    assert!(!voice.host(Some("a:1")) && voice.seat(ME, Some(20)));
    assert_eq!(now(&voice).unwrap(), "20 at a:1");
    assert!(voice.host(None) && now(&voice).is_none());
    assert!(voice.host(Some("b:1")) && voice.seat(ME, Some(21)));
    assert_eq!(now(&voice).unwrap(), "21 at b:1");
    assert!(voice.seat(ME, None) && voice.seat(ME, Some(21)) && now(&voice).is_none());
    assert!(voice.host(Some("c:1")));
    assert!(voice.hear("READY", json!({ "user": { "id": ME }, "session_id": "n", "guilds": [{ "id": "1" }] })));
    assert_eq!(now(&voice), None);
}

#[test]
fn joins_stay_within_the_gateways_limit() {
    let (mut voice, start) = (Voice::default(), Instant::now());
    assert_eq!((0..100).filter(|_| voice.afford_join(start)).count(), MAX_JOINS_A_MINUTE);
    assert!(voice.afford_join(start + Duration::from_secs(60)));
}
