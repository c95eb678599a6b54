//! Speech: names by sound, unreliable punctuation, focus, and group conversations.

use greenroom_plugin::router::Medium;

use crate::*;

fn room() -> Scene {
    room_of(&[&["ada", "countess"], &["bram"], &["hope"], &["mira"], &["seraphina"]])
}

fn room_of(bots: &[&[&str]]) -> Scene {
    Scene { medium: Medium::Aloud, ..Scene::of(bots) }
}

#[test]
fn a_name_matches_by_sound() {
    room().check_each(
        &["Aida, what time is it?", "Hey Ayda.", "What do you think, Eda?", "aida can you help"],
        answers(["ada"]),
    );
    room().check_each(
        &["Brahm, it's late.", "Bran, are you there?", "what do you think Brahm", "Brahm?"],
        answers(["bram"]),
    );
    room().check_each(&["Meera tell me a joke.", "Mirror, what's the time?", "Hey, mirror!"], answers(["mira"]));
    room().check("Count us, what time is it?", answers(["ada"]));
    room().check("Ada and Brahm, pick one.", answers(["ada", "bram"]));
    room().check("Albots, say hello.", because(Reason::Summons));
    room_of(&[&["Zoë"], &["unit 7"]]).check("Unit seven, is Zoe there?", answers(["unit 7"]));
    room_of(&[&["Zoë"], &["unit 7"]]).check("Zoe, are you there?", answers(["Zoë"]));
}

#[test]
fn a_name_may_be_split_or_run_into_its_neighbours() {
    room()
        .check_each(&["Pay it, what time is it?", "Hayda, what time is it?", "Hey-Ada, what's up?"], answers(["ada"]));
    room().check_each(&["Sarah Feater, tell me a story.", "Thoughts, Sara Fina?"], answers(["seraphina"]));
    room().check("Bramkin you help me?", answers(["bram"]));
}

#[test]
fn only_speech_matches_by_sound() {
    for (medium, expected) in [(Medium::Typed, nobody()), (Medium::Recorded, answers(["ada"]))] {
        Scene { medium, ..room() }.check("Aida, what time is it?", expected);
    }
}

#[test]
fn talk_about_a_bot_wakes_nobody_however_it_is_spelt_or_punctuated() {
    let texts = [
        "Aida said it was late.",
        "I asked Brahm about it.",
        "Have you met Sarah Feater?",
        "Brahm's answer was better.",
        "Ada, said it was late.",
        "Ada, is always wrong.",
        "I got it from, Ada.",
        "There is still Hope.",
        "Buy some more bram.",
    ];
    room().check_each(&texts, nobody());
    let addresses = ["Ada, looks like rain.", "Ada, is it late.", "Ada, tests are failing.", "What is it about, Ada?"];
    room().check_each(&addresses, answers(["ada"]));
}

#[test]
fn words_and_other_people_that_sound_near_a_name_wake_nobody() {
    let texts = [
        "Pay it tomorrow.",
        "Can you pay it?",
        "Look in the mirror.",
        "Mirror images are confusing.",
        "Later, can you call me?",
        "Data is expensive.",
        "Hey Adam, what time is it?",
        "Hey Dad, what time is it?",
        "Sarah, can you hear me?",
        "Maria, are you there?",
        "Nope, what else is there?",
        "Can you pass me the big pram?",
    ];
    room().check_each(&texts, nobody());
}

#[test]
fn the_best_match_wins_and_the_detail_says_what_was_heard() {
    let twins = room_of(&[&["mara"], &["mira"], &["sarah"], &["seraphina"]]);
    twins.check("Meera, are you there?", answers(["mira"]));
    twins.check("Marra, are you there?", answers(["mara"]));
    twins.check("Mara, are you there?", answers(["mara"]));
    twins.check("Sarah, are you there?", answers(["sarah"]));
    twins.check("Sarah Feena, are you there?", answers(["seraphina"]));
    room().check("Bram, what is that thing, mirror?", answers(["bram"]));
    assert_eq!(room().route("Pay it, what time is it?")[0].detail, r#"heard "pay it" for "ada""#);
}

#[test]
fn a_wake_variant_addresses_only_where_a_name_would() {
    let scene = Scene { wake: vec![("ada", "potato"), ("ada", "later"), ("bram", "Брэм")], ..room() };
    scene.check_each(
        &["Potato, it's late.", "Potato?", "Potatoe, are you there?", "Later, what's up?"],
        answers(["ada"]),
    );
    scene.check("Брэм, привет", answers(["bram"]));
    scene.check_each(&["Potato salad is nice.", "I ate a potato.", "Can you call me later?"], nobody());
    Scene { medium: Medium::Typed, ..scene }.check("Potato, it's late.", nobody());
}

#[test]
fn with_an_open_mic_or_focus_speech_goes_to_the_bot_that_it_names() {
    for scene in [room().with_first(|ada| ada.at_home = true), room().with_first(|ada| ada.following_up = true)] {
        scene.check_each(&["Yes.", "No.", "No, thanks.", "And tomorrow?", "Is Brahm right?"], answers(["ada"]));
        scene.check_each(&["Bram, what about you?", "Brahm, what about you?"], answers(["bram"]));
        let without_bram = scene.with(|request| request.others.push(request.candidates.remove(1).bot));
        without_bram.check("Brahm, what about you?", silent(Reason::DirectedElsewhere));
    }
}

#[test]
fn in_a_group_the_bot_that_is_named_answers_or_else_the_next_in_turn() {
    let group = room().by(PersonKind::FleetBot).with_first(|ada| ada.following_up = true).with(|request| {
        request.others.push(request.candidates.remove(3).bot);
        request.message.author.id = 4;
    });
    group.check_each(&["Bram, what do you say?", "Thanks, Bram.", "Bram?"], answers(["bram"]));
    let unaddressed = ["I like trains.", "Agreed.", "Goodbye!", "Bram is right.", "Brahm, hi.", "Mira: I like trains."];
    group.check_each(&unaddressed, because(Reason::FollowUp));
    Scene { medium: Medium::Typed, ..group.clone() }.check("I like trains.", silent(Reason::NotAddressed));
    group.by(PersonKind::OutsideBot).check("I like trains.", silent(Reason::NotAddressed));
}

#[test]
fn grammar_stands_in_for_punctuation_that_was_left_out() {
    let addresses = [
        "Ada was the train late.",
        "Ada did Bram leave.",
        "Ada set a timer.",
        "Ada read me the news.",
        "Keep going Ada.",
        "What should I wear Ada?",
        "What did you say Ada?",
        "That was a fine poem Ada.",
    ];
    room().check_each(&addresses, answers(["ada"]));
    let remarks = [
        "Ada was the best one here.",
        "Ada is Bram's friend.",
        "Ada put the keys somewhere.",
        "What should I tell Ada?",
        "What did you say to Ada?",
        "What did you think of Ada?",
        "The other one interrupts Ada.",
    ];
    room().check_each(&remarks, nobody());
}

#[test]
fn real_transcripts_wake_the_bot_that_was_addressed() {
    let mut wrong = Vec::new();
    for line in include_str!("../../corpus/transcripts.tsv").lines() {
        let columns: Vec<_> = line.split('\t').collect();
        let [fleet, addressed, _said, heard, known_outcome @ ..] = &columns[..] else { panic!("{line}") };
        let bots: Vec<_> = fleet.split(',').map(|name| [name]).collect();
        let expected = *known_outcome.first().unwrap_or(addressed);
        let expected = if expected == "-" { nobody() } else { answers([expected]) };
        wrong.extend(room_of(&bots.iter().map(|names| &names[..]).collect::<Vec<_>>()).mismatch(heard, &expected));
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
