//! A card's picture as the bot's avatar.

use greenroom_cards::{read_card, to_png};
use greenroom_domain::spec::Card;

use super::*;

fn card(description: &str) -> Vec<u8> {
    to_png(&Card { name: "Ada".into(), description: description.into(), ..Card::default() }, None)
}

/// Bram comes after Ada, so once his avatar is set, hers has been seen to.
async fn with_avatar_for_ada() -> Rig {
    let bots = json!({ "ada": { "card": "ada.png", "avatar": true }, "bram": { "card": "ada.png" } });
    let rig = Rig::prepare(BINARY, json!({ "bots": bots })).await;
    rig.save("ada.png", card("One."));
    rig
}

async fn restart_and_set_brams(rig: &mut Rig) {
    rig.crash().await;
    rig.start().await;
    assert_eq!(rig.stage.avatar_changes(BRAM), 0);
    rig.reconfigure(json!({ "bots": { "bram": { "avatar": true } } })).await;
    until("Bram has an avatar", async || rig.stage.avatar_changes(BRAM) == 1).await;
}

#[tokio::test]
async fn it_is_set_once_for_each_picture() {
    let mut rig = with_avatar_for_ada().await;
    rig.start().await;
    rig.process().logged(|entry| entry["message"] == "set the avatar").await;
    let picture = read_card(&card("One.")).unwrap().picture.unwrap();
    assert_eq!(rig.stage.avatar(ADA).unwrap(), &*picture.bytes);
    rig.reloading(|rig| rig.save("ada.png", card("Only the text is new."))).await;
    restart_and_set_brams(&mut rig).await;
    assert_eq!(rig.stage.avatar_changes(ADA), 1);
}

#[tokio::test]
async fn a_refusal_is_an_alert_and_a_restart_does_not_hurry_the_next_try() {
    let mut rig = with_avatar_for_ada().await;
    rig.stage.fail(ADA, Route::EditCurrentUser, Failure::Status(400), 1).unwrap();
    rig.start().await;
    alert(&rig, "did not take the card's picture").await;
    assert_eq!(rig.ask("Ada, one").await, ["ada: hello"]);
    restart_and_set_brams(&mut rig).await;
    assert_eq!(rig.stage.avatar_changes(ADA), 0);
}
