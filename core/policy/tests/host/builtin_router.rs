//! The built-in router as a component. Its own crate tests the wording of addresses; these show that every fact
//! that it decides by reaches it.

use std::sync::Arc;

use greenroom_domain::{
    AccountKind, Attachment, ChannelId, Cue, Medium, Message, MessageId, Reason, Replied, ServerId, UserId,
    ports::{PluginHost, RouteRequest, RouterChain},
    spec::RouteRule,
};

use crate::support::*;

struct Router(Arc<dyn RouterChain>);

impl Router {
    async fn with(settings: Value) -> Self {
        Self(host().router(&[builtin("router", settings)]).await.unwrap())
    }

    /// `reason` is Ada's.
    async fn check(&self, text: &str, change: impl FnOnce(&mut RouteRequest), answers: &[&str], reason: Reason) {
        let mut request = request(text);
        change(&mut request);
        let verdicts = self.0.route(call(), request).await.unwrap();
        assert_eq!((&answering(&verdicts)[..], verdicts[0].reason), (answers, reason), "{text:?}: {verdicts:?}");
        assert!(verdicts.iter().all(|verdict| verdict.plugin.as_deref() == Some("builtin-router")));
    }
}

fn as_is(_: &mut RouteRequest) {}

fn message(request: &mut RouteRequest) -> &mut Message {
    Arc::make_mut(&mut request.message)
}

fn at_home(request: &mut RouteRequest) {
    request.candidates[0].at_home = true;
}

#[tokio::test]
async fn the_bot_that_is_addressed_answers() {
    let router = Router::with(json!({})).await;
    router.check("Ada and Bram, pick one", as_is, &["ada", "bram"], Reason::Name).await;
    router.check("<@101> hello", as_is, &["ada"], Reason::Mention).await;
    router.check("<@&201> hello", as_is, &["ada"], Reason::RoleMention).await;
    router.check("all bots, say hello", as_is, &BOTS, Reason::Summons).await;
    router.check("nice weather today", as_is, &[], Reason::NotAddressed).await;
    router.check("> Ada, are you there?\nthat was yesterday", as_is, &[], Reason::NotAddressed).await;

    let reply_to_ada = |request: &mut RouteRequest| {
        let author = person(101, "Ada", AccountKind::Bot);
        message(request).reply_to =
            Some(Replied { id: MessageId(8), author, text: "Hello.".into(), attachments: vec![] });
    };
    router.check("how so?", reply_to_ada, &["ada"], Reason::Reply).await;
}

#[tokio::test]
async fn names_match_by_sound_only_in_speech() {
    let router = Router::with(json!({})).await;
    for medium in [Medium::Typed, Medium::Recorded, Medium::Aloud(Cue::default())] {
        let (answers, reason) =
            if medium.is_typed() { (&[][..], Reason::NotAddressed) } else { (&["ada"][..], Reason::Name) };
        for text in ["Pay it, what time is it?", "Eight oh, what time is it?", "Potato, what time is it?"] {
            router.check(text, |request| spoken(request, medium.clone(), 0, "potato"), answers, reason).await;
        }
    }
    let by_another_bot = |request: &mut RouteRequest| {
        at_home(request);
        spoken(request, Medium::Aloud(Cue::default()), 2, "potato");
        request.others.extend(request.candidates.pop().map(|candidate| candidate.member));
    };
    router.check("Potato, what time is it?", by_another_bot, &[], Reason::DirectedElsewhere).await;
}

#[tokio::test]
async fn some_places_need_no_address() {
    let router = Router::with(json!({})).await;
    router.check("what time is it?", at_home, &["ada"], Reason::Home).await;
    router.check("Bram, what time is it?", at_home, &["bram"], Reason::DirectedElsewhere).await;
    router.check("and tomorrow?", |r| r.candidates[0].following_up = true, &["ada"], Reason::FollowUp).await;
    router.check("Ada's build broke", |r| r.names_anywhere = true, &["ada"], Reason::Name).await;

    let in_private = |request: &mut RouteRequest| {
        message(request).place.server = None;
        request.candidates.truncate(1);
    };
    router.check("what time is it?", in_private, &["ada"], Reason::DirectMessage).await;
}

#[tokio::test]
async fn a_message_with_nothing_to_answer_gets_silence() {
    let router = Router::with(json!({"closures": ["over and out"]})).await;
    let from_bram = |request: &mut RouteRequest| message(request).author.person = person(102, "Bram", AccountKind::Bot);
    router.check("<@101> ack", from_bram, &[], Reason::Closure).await;
    router.check("<@101> over and out", from_bram, &[], Reason::Closure).await;
    router.check("\u{200b}", at_home, &[], Reason::Blank).await;

    let with_a_file = |request: &mut RouteRequest| {
        at_home(request);
        message(request).attachments.push(Attachment { name: "plan.png".into(), ..Attachment::default() });
    };
    router.check("", with_a_file, &["ada"], Reason::Home).await;
}

#[tokio::test]
async fn a_rule_decides_when_all_of_its_lists_match() {
    let router = Router::with(json!({})).await;
    let rule = RouteRule {
        channels: vec![ChannelId(301)],
        users: vec![UserId(1)],
        servers: vec![ServerId(401)],
        contains: vec!["deploy".into()],
        starts_with: vec!["!".into()],
        answer: true,
    };
    let under = |rule: RouteRule| {
        |request: &mut RouteRequest| Arc::make_mut(&mut request.candidates[0].member.spec).rules.push(rule)
    };
    router.check("!please deploy", under(rule.clone()), &["ada"], Reason::Rule).await;
    router.check("!please deploy", under(RouteRule { answer: false, ..rule.clone() }), &[], Reason::Rule).await;
    for other in [
        RouteRule { channels: vec![ChannelId(7)], ..rule.clone() },
        RouteRule { users: vec![UserId(7)], ..rule.clone() },
        RouteRule { servers: vec![ServerId(7)], ..rule.clone() },
        RouteRule { contains: vec!["revert".into()], ..rule.clone() },
        RouteRule { starts_with: vec!["deploy".into()], ..rule.clone() },
    ] {
        router.check("!please deploy", under(other), &[], Reason::NotAddressed).await;
    }
}

#[tokio::test]
async fn the_longest_messages_stay_within_the_limits() {
    let router = Router::with(json!({})).await;
    for unit in ["Ada, ", "> ", "`", "[", "<@101>", "e\u{301}", "🙂", "\n"] {
        let mut request = request(&unit.repeat(4000));
        assert!(router.0.route(call(), request.clone()).await.is_ok(), "{unit:?}");
        spoken(&mut request, Medium::Recorded, 0, "aida");
        assert!(router.0.route(call(), request).await.is_ok(), "{unit:?}, recorded");
    }
}
