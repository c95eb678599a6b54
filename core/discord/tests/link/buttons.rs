//! Buttons, taps, forms and files.

use greenroom_domain::{ports::*, *};
use greenroom_stage::{self as stage, Failure, Permission, Route};

use crate::{harness::*, logs};

const HERE: ChannelId = ChannelId(LOBBY);

fn card(labels: &[&str]) -> Content {
    let button = |(n, label): (usize, &&str)| Button {
        id: format!("cards:{n}"),
        label: content(label).text,
        style: ButtonStyle::Primary,
    };
    Content { buttons: labels.iter().enumerate().map(button).collect(), ..content("Well?") }
}

async fn carded(world: &World, channel: u64) -> (Listener, u64) {
    world.stage.set_tap_deadline(DEADLINE);
    let ada = world.connect(ADA).await;
    let id = ada.link.post(Post { content: card(&["Yes"]), ..post(channel, "card") }).await.unwrap();
    (ada, id.0)
}

async fn next_tap(listener: &mut Listener) -> Tap {
    loop {
        if let DiscordEvent::Tapped(tap) = listener.event().await {
            return *tap;
        }
    }
}

/// Responds to the next tap, and returns it.
async fn respond(listener: &mut Listener, response: TapResponse) -> Tap {
    let tap = next_tap(listener).await;
    listener.link.respond(&tap, response).await.unwrap();
    tap
}

#[tokio::test]
async fn buttons_fill_rows_with_labels_that_fit_and_an_edit_clears_them() {
    let world = World::new().await;
    let (link, long) = (world.link(ADA), "é".repeat(200));
    let mut labels = ["a"; 25];
    (labels[0], labels[1]) = (&long, " ");
    let id = link.post(Post { content: card(&labels), ..post(LOBBY, "x") }).await.unwrap();
    let shown = world.stage.message(id.0).unwrap();
    assert_eq!(shown.labels()[..3], [&("é".repeat(79) + "…"), "…", "a"]);
    assert_eq!((shown.buttons.len(), shown.buttons[24].row), (25, 4));
    link.edit(HERE, id, content("done")).await.unwrap();
    assert_eq!(world.stage.message(id.0).unwrap().buttons, []);
}

#[tokio::test]
async fn a_tap_tells_who_and_where_and_takes_each_kind_of_response() {
    let world = World::new().await;
    world.stage.add_role(SERVER, 20, "crew").unwrap();
    world.stage.set_roles(SERVER, HANA, &[20]).unwrap();
    world.stage.add_thread(LOBBY, 30, "aside", HANA).unwrap();
    let (mut ada, id) = carded(&world, 30).await;
    let tap = || world.stage.tap(id, HANA, "Yes");

    let (seen, heard) = tokio::join!(tap(), respond(&mut ada, TapResponse::Acknowledge));
    assert_eq!(seen.unwrap(), stage::TapResponse::Acknowledged);
    assert_eq!((heard.by.person.id, heard.by.roles), (UserId(HANA), vec![RoleId(20)]));
    assert_eq!((heard.place.parent, heard.message), (Some(HERE), MessageId(id)));
    assert_eq!((heard.button.as_str(), heard.text), ("cards:0", None));

    let (seen, _) = tokio::join!(tap(), respond(&mut ada, TapResponse::Whisper(content("psst").text)));
    assert_eq!((seen.unwrap(), world.stage.messages(30).len()), (stage::TapResponse::Whisper("psst".into()), 1));

    let long = content(&"x".repeat(99)).text;
    let form = TapResponse::Form { id: "cards:form".into(), title: long.clone(), label: long };
    let (seen, _) = tokio::join!(tap(), respond(&mut ada, form));
    let Ok(stage::TapResponse::Form(form)) = seen else { panic!("{seen:?}") };
    let update = TapResponse::Update(content("<@3> said so"));
    let (seen, heard) = tokio::join!(world.stage.submit(&form, &["two\nlines"]), respond(&mut ada, update));
    assert_eq!((heard.button.as_str(), heard.text.as_deref()), ("cards:form", Some("two\nlines")));
    let shown = world.stage.message(id).unwrap();
    assert_eq!(seen.unwrap(), stage::TapResponse::Updated);
    assert_eq!((shown.text.as_str(), shown.buttons.len(), shown.pings.users.len()), ("<@3> said so", 0, 0));
}

#[tokio::test]
async fn a_response_is_tried_once_shows_its_token_nowhere_and_is_no_verdict_on_the_bots() {
    let world = World::new().await;
    world.stage.add_dm(40, ADA, HANA).unwrap();
    let (mut ada, id) = carded(&world, 40).await;
    world.stage.press(id, HANA, "Yes").unwrap();
    let tap = next_tap(&mut ada).await;
    assert_eq!((tap.by.person.id, tap.place.is_dm()), (UserId(HANA), true));
    let mut said = format!("{tap:?}");
    for failure in [Failure::Status(401), Failure::Status(502), Failure::LoseResponse] {
        world.stage.fail(ADA, Route::Respond, failure, 1).unwrap();
        said += &ada.link.respond(&tap, TapResponse::Acknowledge).await.unwrap_err().to_string();
    }
    said += &ada.link.respond(&tap, TapResponse::Acknowledge).await.unwrap_err().to_string();
    assert!(said.contains("40060") && !said.contains(tap.token.expose()), "{said}");
    assert_eq!(world.stage.requests(ADA, Route::Respond), 4);
    assert_eq!(logs::lines_with(tap.token.expose()), [""; 0]);
    ada.link.post(post(LOBBY, "still logged in")).await.unwrap();
}

#[tokio::test]
async fn files_arrive_whole_and_once_and_a_refusal_names_its_cause() {
    let world = World::new().await;
    let mut ada = world.connect(ADA).await;
    let file = |name: &str, bytes: &[u8]| Upload { name: name.into(), bytes: bytes.into() };
    let with = |key, files| Post { files, ..post(LOBBY, key) };
    world.stage.fail(ADA, Route::CreateMessage, Failure::LoseResponse, 1).unwrap();
    let files = vec![file("né.bin", b"\0\xff\r\n--"), file("../a\"\r\n.txt", b"")];
    ada.link.post(with("two", files)).await.unwrap();
    let [shown] = &world.stage.messages(LOBBY)[..] else { panic!("it is not one message") };
    let sent = Vec::from_iter(shown.attachments.iter().map(|it| (it.filename.as_str(), &it.bytes[..])));
    assert_eq!(sent, [("né.bin", &b"\0\xff\r\n--"[..]), (".._a___.txt", b"")]);

    world.stage.deny(LOBBY, ADA, &[Permission::AttachFiles]).unwrap();
    world.sync(&mut ada).await;
    for (files, cause) in [
        (vec![file("a", b"a"); 11], "at most 10"),
        (vec![file("big", &vec![0; (10 << 20) + 1])], "big is over the limit of 10 MiB"),
        (vec![file("a", &vec![0; 9 << 20]); 3], "25 MiB"),
        (vec![file("a", b"a")], "lacks Attach Files"),
    ] {
        let why = ada.link.post(with("refused", files)).await.unwrap_err().to_string();
        assert!(why.contains(cause), "{why}");
    }
}
