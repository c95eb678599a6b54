//! Odd and oversized input.

use greenroom_plugin::router::Medium;

use crate::*;

const PIECES: &[&str] = &[
    "ada", "Bram", "hope", "all bots", " ", " ", " ", "\n", ",", ".", "?", ":", "-", "/", "(", ")", "[", "](", "<",
    ">", "> ", ">>> ", "`", "```", "\\", "_", "*", "'", "\"", "@", "<@", "<@1>", "<:", "=", "https://", "www.", "and",
    "is", "the", "you", "hey", "what", "just", "thanks", "retry", "status", "é", "\u{308}", "\u{200b}", "ミ", "你",
    "👍", "ﷺ",
];

/// The same texts on every run.
fn jumbles(pieces: &[&str], count: usize) -> impl Iterator<Item = String> {
    let mut state = 0x2545_f491_4f6c_dd1d_u64;
    let mut below = move |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    (0..count).map(move |_| (0..below(14)).map(|_| pieces[below(pieces.len())]).collect())
}

#[test]
fn any_text_gets_a_verdict_with_a_detail_for_each_bot() {
    for text in jumbles(PIECES, 20_000) {
        for scene in [Scene::shared(), Scene::shared().by(PersonKind::FleetBot), Scene::of(&[&[&text], &[""], &["a"]])]
        {
            assert_eq!(scene.route(&text).iter().filter(|verdict| !verdict.detail.is_empty()).count(), 3, "{text:?}");
        }
    }
}

#[test]
fn so_does_any_transcript() {
    for text in jumbles(PIECES, 3_000) {
        for scene in [Scene::shared(), Scene::of(&[&[&text], &[""], &["e"]])] {
            let verdicts = Scene { medium: Medium::Aloud, ..scene }.route(&text);
            assert_eq!(verdicts.iter().filter(|verdict| !verdict.detail.is_empty()).count(), 3, "{text:?}");
        }
    }
}

#[test]
fn a_misheard_address_is_found_at_either_end_of_a_monologue() {
    let scene = Scene { medium: Medium::Recorded, ..Scene::shared() };
    for piece in ["so we went on, ", "x, ", "aaaa", "7"] {
        let monologue = piece.repeat(50_000 / piece.len());
        scene.check(&format!("Aida, listen. {monologue}. What do you think, Brahm?"), answers(["ada", "bram"]));
    }
}

#[test]
fn nothing_in_a_quote_or_a_fence_addresses() {
    for text in jumbles(PIECES, 5_000) {
        check(&format!(">>> {text}"), nobody());
        check(&format!("```\n{}\n```", text.replace('`', "")), nobody());
    }
}

#[test]
fn an_address_is_found_after_100_kb_of_anything() {
    for piece in
        ["ask bram ", "bram is ", "a", "<", "<@", "[a](", "](", "\\\\", "``` ``` ", "_", "\u{308}", "all ", "你", "\n"]
    {
        check(&format!("{}\nAda, hi", piece.repeat(100_000 / piece.len())), answers(["ada"]));
    }
}

#[test]
fn one_of_a_thousand_bots_is_picked_out() {
    let names: Vec<_> = (0..1000).map(|number| format!("unit {number}")).collect();
    let names: Vec<_> = names.iter().map(|name| [name.as_str()]).collect();
    let scene = Scene::of(&names.iter().map(|names| &names[..]).collect::<Vec<_>>());
    scene.check("Unit 73, is unit 7 up?", answers(["unit 73"]));
    scene.check(&format!("{}<@1000>", "unit ".repeat(20_000)), answers(["unit 999"]));
}
