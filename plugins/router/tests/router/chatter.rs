//! Messages that ask for nothing.

use greenroom_plugin::router::Reason::*;

use crate::*;

fn from_bot() -> Scene {
    Scene::shared().by(PersonKind::FleetBot)
}

#[test]
fn a_bot_that_sends_only_an_address_or_punctuation_gets_silence() {
    from_bot().check_each(&["<@1>", "Ada", "<@1> <@2>", "**<@1>**"], silent(Blank));
    from_bot().check_each(&["<@1> ...", "Ada?", "<@1> .", "<@1> 🎉", "Ada and Bram!"], silent(Noise));
}

#[test]
fn a_bots_closure_gets_silence() {
    from_bot().check_each(
        &[
            "<@1> ack",
            "Ada, done.",
            "<@1> Standing by.",
            "Thanks, Ada!",
            "<@1> 👍🏽",
            "Understood, Ada. Standing by for further instructions.",
            "<@1> Got it, thank you so much 😊",
            "<@1> Done. Let me know if you need anything else!",
            "Goodbye, Ada",
            "<@1> No further action needed.",
        ],
        silent(Closure),
    );
    from_bot().after_questions().with_first(|ada| ada.at_home = true).check("<@1> done", silent(Closure));
}

#[test]
fn a_bots_telemetry_and_retry_notices_get_silence() {
    from_bot().check_each(
        &[
            "<@1> Retrying in 5s (attempt 2/3)",
            "<@1> ⚠️ Rate limited, retrying...",
            "<@1> Error: bad gateway. Will retry in 30 seconds",
            "<@1> retry 2 of 5",
            "<@1> Request timed out",
            "<@1> tokens: 1,204 · latency: 1.2s",
            "<@1> status=ok queue=0",
            "<@1> [heartbeat] ok",
            "<@1> ⏳ Still working... (3 min elapsed)",
            "<@1> cpu 12% mem 340 MB",
            "<@1> model: qwen3-8b, tokens: 52",
            "<@1> HEARTBEAT_OK",
            "<@1> NO_REPLY",
            "<@1> (empty)",
        ],
        silent(Noise),
    );
}

#[test]
fn a_bot_with_something_to_say_is_answered() {
    from_bot().check_each(
        &[
            "<@1> Is the deploy done?",
            "<@1> done?",
            "Ada, done. Please review the patch.",
            "<@1> Thanks! Which branch is it on?",
            "<@1> 42",
            "<@1> 30 seconds",
            "<@1> Yes.",
            "<@1> No.",
            "<@1> retrying won't help",
            "<@1> retry",
            "<@1> Retrying in 5s, check the database",
            "<@1> latency is 900 ms since the last release",
            "<@1> status: the migration is half done",
            "<@1> `make test`",
            "<@1> not done",
            "<@1> x=5",
        ],
        answers(["ada"]),
    );
}

#[test]
fn a_humans_closure_gets_silence_in_a_shared_channel() {
    check_each(
        &[
            "thanks ada",
            "Ada, thank you!",
            "<@1> ok",
            "<@1> 👍",
            "ok cool, thanks a lot Ada",
            "got it, ada",
            "<@1> THANKSSS",
            "ada nvm",
        ],
        silent(Closure),
    );
    Scene::shared().replying_to(1).check("thanks!", silent(Closure));
    Scene::shared().with_first(|ada| ada.following_up = true).check("ok", silent(Closure));
    check("thanks", silent(NotAddressed));
}

#[test]
fn a_humans_closure_is_answered_where_it_is_expected() {
    Scene::shared().after_questions().replying_to(1).check("done", because(Reply));
    Scene::shared().with_first(|ada| ada.at_home = true).check("thanks", because(Home));
    Scene::shared().with(|request| request.place.server = None).check("thanks", because(DirectMessage));
    Scene::shared().with_first(|ada| ada.asked_question = true).check("<@1> <@2> done", answers(["ada"]));
}

#[test]
fn a_human_who_says_more_or_less_than_a_closure_is_answered() {
    check_each(
        &[
            "Ada?",
            "<@1>",
            "<@1> ...",
            "Ada, is the deploy done?",
            "ada, ok?",
            "thanks ada, now deploy it",
            "<@1> yes",
            "<@1> no",
            "good night ada",
            "<@1> retrying in 5s",
            "<@1> ok go",
        ],
        answers(["ada"]),
    );
}

#[test]
fn an_operator_can_add_closures() {
    let scene = Scene { settings: r#"{"closures": ["Tusen takk!", "收到", "🐙"]}"#, ..Scene::shared() };
    scene.check_each(&["<@1> tusen takk", "<@1> ok, TUSEN TAKK", "<@1> 收到。", "<@1> 🐙"], silent(Closure));
    scene.check_each(&["<@1> tusen", "<@1> tusen takk?"], because(Mention));
}

#[test]
fn a_quote_is_something_to_answer_unless_it_is_only_acknowledged() {
    from_bot().check("> the build is red\n<@1>", because(Mention));
    from_bot().check("> the build is green\n<@1> noted", silent(Closure));
    check("> try a restart\nthanks ada", silent(Closure));
}
