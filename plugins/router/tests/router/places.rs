//! Replies, home channels, follow-ups and direct messages.

use greenroom_plugin::router::Reason::*;

use crate::*;

fn home() -> Scene {
    Scene::shared().with_first(|ada| ada.at_home = true)
}

fn follow_up() -> Scene {
    Scene::shared().with_first(|ada| ada.following_up = true)
}

fn direct() -> Scene {
    Scene::of(&[&["ada"]]).with(|request| request.place.server = None)
}

/// Bram is in the fleet but not in this channel.
fn without_bram(scene: Scene) -> Scene {
    scene.with(|request| request.others.push(request.candidates.remove(1).bot))
}

#[test]
fn a_humans_reply_addresses() {
    Scene::shared().replying_to(1).check("why?", because(Reply));
    Scene::shared().replying_to(1).check("Bram, is this right?", answers(["ada", "bram"]));
    Scene::shared().replying_to(6000).check("why?", silent(NotAddressed));
}

#[test]
fn a_bot_always_needs_an_address_in_its_text() {
    for kind in [PersonKind::FleetBot, PersonKind::OutsideBot, PersonKind::Webhook] {
        for scene in [Scene::shared().replying_to(1), home(), follow_up(), direct()] {
            let scene = scene.by(kind);
            scene.check("why is that?", silent(NotAddressed));
            scene.check("<@1> why is that?", because(Mention));
            scene.check("Ada, why is that?", because(Name));
        }
    }
}

#[test]
fn home_and_follow_up_need_no_address() {
    for (scene, reason) in [(home(), Home), (follow_up(), FollowUp)] {
        let texts = ["why?", "Bram's build broke", "is bram right?", "I hope so", "> <@2> hi\nwhy?", "@everyone look"];
        scene.check_each(&texts, because(reason));
        scene.check_each(&texts, answers(["ada"]));
        scene.check("note to <@5000>: why?", because(reason));
        scene.replying_to(5000).check("and another thing", because(reason));
    }
}

#[test]
fn home_and_follow_up_yield_to_someone_else() {
    for scene in [home(), follow_up()] {
        let for_bram = ["<@2> can you do this?", "@Bram can you do this?", "bram can you do this", "<@&10002> hi"];
        scene.check_each(&for_bram, answers(["bram"]));
        without_bram(scene.clone()).check_each(&for_bram, silent(DirectedElsewhere));
        scene.check("<@6000> lunch?", silent(DirectedElsewhere));
        scene.check("Ada, help <@6000>", because(Name));
        scene.clone().replying_to(2).check("why?", answers(["bram"]));
        scene.replying_to(6000).check("why?", silent(DirectedElsewhere));
    }
}

#[test]
fn a_direct_message_needs_no_address() {
    direct().check_each(&["why?", "<@6000> said so", "Bram, hi"], because(DirectMessage));
    direct().check("\u{200b}", silent(Blank));
}

#[test]
fn a_bot_that_has_not_connected_is_still_named() {
    let scene = Scene::shared().with_first(|ada| (ada.bot.user, ada.bot.role) = (None, None));
    scene.check("ada, hi", because(Name));
    scene.check("<@1> hi", silent(NotAddressed));
}

#[test]
fn the_detail_says_what_decided() {
    let detail = |scene: Scene, text| scene.route(text).remove(0).detail;
    assert_eq!(detail(Scene::shared(), "COUNTESS, hi"), "spoken to as \"countess\"");
    assert_eq!(detail(Scene::shared(), "every bot, hi"), "summoned by \"every bot\"");
    assert_eq!(detail(Scene::shared(), "ask ada"), "its name is used, but not to speak to it");
    assert_eq!(detail(home(), "Bram, hi"), "speaks to \"bram\"");
    assert_eq!(detail(home().replying_to(1).by(PersonKind::FleetBot), "hi"), "a bot's reply is no address");
}
