//! Discord's permission rules, and the events that keep the directory current.

use serde_json::{Value, json};

use super::{threads::ARCHIVED_KEPT, *};

const SERVER: ServerId = ServerId(1);
const LOBBY: ChannelId = ChannelId(2);
const THREAD: ChannelId = ChannelId(30);
/// The server's id, the bot's, and those of two roles that it has and one that it lacks.
const EVERYONE: u64 = 1;
const ME: u64 = 7;
const MANAGED: u64 = 11;
const HELD: u64 = 12;
const UNHELD: u64 = 13;

const NONE: u64 = 0;
const ADMIN: u64 = 1 << 3;
const VIEW: u64 = 1 << 10;
const SEND: u64 = 1 << 11;
const MANAGE_THREADS: u64 = 1 << 34;
const SEND_IN_THREADS: u64 = 1 << 38;

impl Directory {
    fn joined(private_threads: &PrivateThreads) -> Self {
        let mut directory = Self::new(private_threads.clone());
        directory.hear("READY", json!({ "user": { "id": ME }, "session_id": "s", "guilds": [{ "id": "1" }] }));
        let roles = json!([
            role(EVERYONE, VIEW | SEND | SEND_IN_THREADS), role(HELD, NONE), role(UNHELD, ADMIN), "odd",
            { "id": MANAGED, "name": "Ada", "permissions": "0", "tags": { "bot_id": "7" } },
            { "id": 14, "name": "Bram", "permissions": "0", "tags": { "bot_id": "8", "premium_subscriber": null } },
        ]);
        directory.hear("GUILD_CREATE", json!({
            "id": "1", "owner_id": "99", "roles": roles, "threads": 5,
            "members": [{ "user": { "id": ME }, "roles": [MANAGED, HELD] }, { "user": { "id": 8 }, "roles": [UNHELD] }],
            "channels": [{ "id": "2", "type": 0, "name": "lobby", "parent_id": "4" }, { "id": "3", "type": 15 }, {}],
        }));
        directory
    }

    fn hear(&mut self, name: &str, mut data: Value) -> &mut Self {
        data["guild_id"] = json!("1");
        self.apply(&Event::parse(name, &data.to_string()).unwrap());
        self
    }

    /// Each is a target, what it is allowed and what it is denied.
    fn overwrite(&mut self, overwrites: &[(u64, u64, u64)]) -> &mut Self {
        let list = Value::from_iter(overwrites.iter().map(|(id, allow, deny)| {
            json!({ "id": id, "type": u8::from(*id == ME), "allow": allow.to_string(), "deny": deny.to_string() })
        }));
        self.hear("CHANNEL_UPDATE", json!({ "id": "2", "type": 0, "name": "lobby", "permission_overwrites": list }))
    }

    /// Whether it sees, and whether it may post.
    fn access(&self, channel: ChannelId) -> (bool, bool) {
        let parent = (channel.0 >= THREAD.0).then_some(LOBBY);
        (self.can_see(&Place { channel, parent, server: Some(SERVER), thread_owner: None }), self.can_post(channel, 0))
    }
}

fn joined() -> Directory {
    Directory::joined(&PrivateThreads::default())
}

fn role(id: u64, permissions: u64) -> Value {
    json!({ "id": id, "name": format!("role {id}"), "permissions": permissions.to_string() })
}

fn thread(id: u64, kind: u8, metadata: Value) -> Value {
    json!({ "id": id, "type": kind, "name": "talk", "parent_id": "2", "owner_id": "5", "thread_metadata": metadata })
}

#[test]
fn overwrites_apply_for_everyone_then_roles_then_the_member() {
    #[track_caller]
    fn check(overwrites: &[(u64, u64, u64)], access: (bool, bool)) {
        assert_eq!(joined().overwrite(overwrites).access(LOBBY), access);
    }
    check(&[], (true, true));
    check(&[(EVERYONE, NONE, VIEW)], (false, false));
    check(&[(EVERYONE, NONE, SEND)], (true, false));
    check(&[(EVERYONE, NONE, VIEW), (HELD, VIEW, NONE)], (true, true));
    check(&[(EVERYONE, NONE, VIEW), (UNHELD, VIEW, NONE)], (false, false));
    check(&[(EVERYONE, VIEW, NONE), (HELD, NONE, VIEW)], (false, false));
    check(&[(HELD, VIEW, NONE), (MANAGED, NONE, VIEW)], (true, true));
    check(&[(ME, NONE, VIEW), (HELD, VIEW, NONE)], (false, false));
    check(&[(ME, VIEW, NONE), (HELD, NONE, VIEW)], (true, true));
}

#[test]
fn roles_membership_and_ownership_follow_events() {
    let mut bot = joined();
    bot.overwrite(&[(ME, NONE, VIEW)]);
    let mut check = |name, data, may| assert_eq!(bot.hear(name, data).access(LOBBY), (may, may), "{name}");
    check("GUILD_MEMBER_UPDATE", json!({ "user": { "id": 8 }, "roles": [UNHELD] }), false);
    check("GUILD_MEMBER_UPDATE", json!({ "user": { "id": ME }, "roles": [UNHELD, HELD] }), true);
    check("GUILD_ROLE_DELETE", json!({ "role_id": UNHELD }), false);
    check("GUILD_ROLE_UPDATE", json!({ "role": role(HELD, ADMIN) }), true);
    check("GUILD_ROLE_UPDATE", json!({ "role": role(HELD, NONE) }), false);
    check("GUILD_UPDATE", json!({ "id": "1", "owner_id": ME }), true);
    check("GUILD_DELETE", json!({ "id": "1", "unavailable": true }), true);
    check("GUILD_CREATE", json!({ "id": "1", "unavailable": true }), true);
    check("GUILD_DELETE", json!({ "id": "1" }), false);
}

#[test]
fn a_new_session_drops_servers_that_were_left_meanwhile() {
    let ready = json!({ "user": { "id": ME }, "session_id": "t", "guilds": [] });
    assert_eq!(joined().hear("READY", ready).access(LOBBY), (false, false));
}

#[test]
fn a_timeout_silences_until_it_ends() {
    let mut bot = joined();
    let member = json!({ "user": { "id": ME }, "communication_disabled_until": "1970-01-01T00:00:01Z" });
    assert_eq!(bot.hear("GUILD_MEMBER_UPDATE", member).access(LOBBY), (true, false));
    assert!(bot.can_post(LOBBY, 1000));
}

#[test]
fn forums_dms_and_unknown_channels_take_no_post() {
    assert_eq!(joined().access(ChannelId(3)), (true, false));
    assert_eq!(joined().access(ChannelId(9)), (false, false));
    assert!(!joined().can_see(&Place { channel: LOBBY, parent: None, server: None, thread_owner: None }));
}

#[test]
fn a_thread_follows_its_parent_and_a_category_is_no_parent() {
    let mut bot = joined();
    assert_eq!(bot.access(THREAD), (true, false), "not yet heard of");
    assert_eq!(bot.hear("THREAD_CREATE", thread(30, 11, json!({}))).access(THREAD), (true, true));
    let place = bot.place(THREAD).unwrap();
    assert_eq!((place.parent, place.thread_owner), (Some(LOBBY), Some(UserId(5))));
    assert_eq!(bot.place(LOBBY).unwrap().parent, None);
    assert_eq!(bot.overwrite(&[(ME, NONE, SEND)]).access(THREAD), (true, true));
    assert_eq!(bot.overwrite(&[(ME, NONE, SEND_IN_THREADS)]).access(THREAD), (true, false));
    assert_eq!(bot.overwrite(&[(ME, NONE, VIEW)]).access(THREAD), (false, false));
    let locked = thread(30, 11, json!({ "locked": true }));
    assert_eq!(bot.overwrite(&[]).hear("THREAD_UPDATE", locked).access(THREAD), (true, false));
    assert_eq!(bot.hear("CHANNEL_DELETE", json!({ "id": "2" })).place(THREAD), None);
}

#[test]
fn a_private_thread_is_seen_by_its_members_and_moderators_alone() {
    let shared = PrivateThreads::default();
    let (mut member, mut outsider) = (Directory::joined(&shared), Directory::joined(&shared));
    member.hear("THREAD_CREATE", thread(30, 12, json!({}))).place(THREAD);
    assert_eq!((member.access(THREAD), outsider.access(THREAD)), ((true, true), (false, false)));

    let removal = json!({ "id": "30", "removed_member_ids": [ME] });
    assert_eq!(member.hear("THREAD_MEMBERS_UPDATE", removal).access(THREAD), (false, false));

    outsider.overwrite(&[(ME, MANAGE_THREADS, NONE)]).hear("THREAD_CREATE", thread(30, 12, json!({})));
    assert_eq!(outsider.access(THREAD), (true, true));
    assert_eq!(outsider.overwrite(&[]).access(THREAD), (false, false));
}

#[test]
fn a_sync_replaces_the_threads_of_the_channels_that_it_names() {
    let mut bot = joined();
    bot.hear("THREAD_CREATE", thread(30, 11, json!({})));
    assert!(bot.hear("THREAD_LIST_SYNC", json!({ "channel_ids": ["3"], "threads": [] })).place(THREAD).is_some());
    bot.hear("THREAD_LIST_SYNC", json!({ "channel_ids": ["2"], "threads": [thread(31, 11, json!({}))] }));
    assert!(bot.place(THREAD).is_none() && bot.place(ChannelId(31)).is_some());
}

#[test]
fn archived_threads_do_not_pile_up() {
    let mut bot = joined();
    bot.hear("THREAD_CREATE", thread(30, 11, json!({})));
    for id in 100..200 {
        bot.hear("THREAD_UPDATE", thread(id, 11, json!({ "archived": true })));
    }
    assert_eq!((100..200).filter_map(|id| bot.place(ChannelId(id))).count(), ARCHIVED_KEPT);
    assert!(bot.place(THREAD).is_some());
}

#[test]
fn roles_channels_and_threads_have_labels_and_one_role_is_the_bots_own() {
    let mut bot = joined();
    bot.hear("THREAD_CREATE", thread(30, 11, json!({})));
    let labels = [MANAGED, 2, 30, 999].map(|id| bot.label(SERVER, id));
    assert_eq!(labels.each_ref().map(Option::as_deref), [Some("Ada"), Some("lobby"), Some("talk"), None]);
    assert_eq!(bot.managed_role(SERVER), Some(RoleId(MANAGED)));
}

#[test]
fn a_place_is_public_only_if_nothing_known_or_unknown_keeps_anyone_out() {
    use Openness::*;
    const HISTORY: u64 = 1 << 16;
    const CONNECT: u64 = 1 << 20;
    #[track_caller]
    fn check(everyone: u64, kind: u8, overwrites: Value, expected: Openness) {
        let mut bot = joined();
        bot.hear("CHANNEL_UPDATE", json!({ "id": "2", "type": kind, "permission_overwrites": overwrites }));
        bot.hear("GUILD_ROLE_UPDATE", json!({ "role": role(EVERYONE, everyone) }));
        assert_eq!(bot.openness(&bot.place(LOBBY).unwrap()), expected);
    }
    let one = |id: u64, kind: u8, allow: u64, deny: u64| json!([{ "id": id, "type": kind, "allow": allow.to_string(), "deny": deny.to_string() }]);
    let reads = VIEW | HISTORY;
    check(reads, 0, json!([]), Public);
    check(reads, 0, one(EVERYONE, 0, NONE, SEND | CONNECT), Public);
    check(HISTORY, 0, one(EVERYONE, 0, VIEW, NONE), Public);
    check(HISTORY, 0, one(HELD, 0, VIEW, NONE), Restricted);
    check(reads, 0, one(EVERYONE, 0, NONE, VIEW), Restricted);
    check(reads, 0, one(EVERYONE, 0, NONE, HISTORY), Restricted);
    check(reads, 0, one(UNHELD, 0, NONE, VIEW), Restricted);
    check(reads, 0, one(55, 1, NONE, VIEW), Restricted);
    check(reads, 0, one(55, 9, NONE, NONE), Restricted);
    check(reads, 0, Value::Null, Restricted);
    check(reads | CONNECT, 2, json!([]), Public);
    check(reads | CONNECT, 2, one(EVERYONE, 0, NONE, CONNECT), Restricted);

    let mut bot = joined();
    bot.overwrite(&[(EVERYONE, reads, NONE)]);
    for (kind, expected) in [(11, Public), (12, Closed), (99, Closed)] {
        bot.hear("THREAD_UPDATE", thread(30, kind, json!({})));
        assert_eq!(bot.openness(&bot.place(THREAD).unwrap()), expected);
    }
}
