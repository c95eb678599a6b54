//! What people read.

use greenroom_plugin::{
    Segment, Shaped,
    persona::{Persona, Scene},
};

use super::{call, person, scene, settings};

fn shape(json: &str, scene: &Scene, segments: &[&str]) -> Shaped {
    let (mut before, mut returned) = (String::new(), String::new());
    for (index, text) in segments.iter().enumerate() {
        let last = index + 1 == segments.len();
        let segment = Segment { before: before.clone(), returned: returned.clone(), text: (*text).into(), last };
        let shaped = settings(json).shape_reply(&call(), scene, segment).unwrap();
        before += text;
        returned += &shaped.text;
        if shaped.end {
            return Shaped { text: returned, end: true };
        }
    }
    Shaped { text: returned, end: false }
}

/// Cuts where `take` accepts: at a line or sentence end, and at any space far into a line.
fn cut(text: &str, mut take: impl FnMut() -> bool) -> Vec<&str> {
    let mut segments = Vec::new();
    let mut start = 0;
    for (at, c) in text.char_indices().filter(|(_, c)| c.is_whitespace()) {
        let before = &text[..at];
        let ends_sentence = before.trim_end_matches(['"', '*', ')']).ends_with(['.', '!', '?']);
        let is_long = before.rsplit('\n').next().unwrap().len() >= 240;
        if !before.ends_with(char::is_whitespace) && (c == '\n' || ends_sentence || is_long) && take() {
            segments.push(&text[start..at]);
            start = at;
        }
    }
    segments.push(&text[start..]);
    if take() {
        segments.push("");
    }
    segments
}

#[track_caller]
fn check_in(scene: &Scene, text: &str, expected: &str, end: bool) {
    for segments in [vec![text], cut(text, || true)] {
        assert_eq!(shape("{}", scene, &segments), Shaped { text: expected.into(), end }, "{segments:?}");
    }
}

#[track_caller]
fn check(text: &str, expected: &str) {
    check_in(&scene(), text, expected, false);
}

#[track_caller]
fn ends(text: &str, expected: &str) {
    check_in(&scene(), text, expected, true);
}

#[track_caller]
fn untouched(texts: &[&str]) {
    for text in texts {
        check(text, text);
    }
}

#[test]
fn the_bots_own_label_is_removed() {
    for label in [
        "Ada: ",
        "ada:",
        "**Ada:** ",
        "**Ada**: ",
        "*Ada:* ",
        "[Ada] ",
        "[Ada]: ",
        "<Ada> ",
        "**[Ada]** ",
        "Assistant: ",
        "Ada: Ada: ",
        "Assistant: **Ada:**\n\n",
        "\n Ada : ",
        "Countess: ",
        "Ada (smiling): ",
        "### Ada:\n",
        "Ada：",
        "**Ada**\n",
    ] {
        check(&format!("{label}Hello. Bye."), "Hello. Bye.");
    }
    check("**Ada: hello**", "**hello**");
    check("Ada: *waves*", "*waves*");
    check("Ada: One.\nAda: Two.", "One.\nTwo.");
    untouched(&[
        "Ada is my name.",
        "Adam: a name",
        "Ada::new()",
        "[Ada](https://a.example)",
        "**Ada**",
        "C: old\nAda: safe",
    ]);
}

#[test]
fn the_reply_ends_where_it_speaks_for_another() {
    for label in
        ["Bram:", "**Mira:**", "[Bram]", "Sam:", "kim lee:", "Dr. Who:", "åse:", "User:", "Human:", "Bram (to Sam):"]
    {
        ends(&format!("Sure.\n\n{label} I agree.\nAda: Good."), "Sure.");
    }
    ends("Bram: I agree.", "");
    ends("```\nx\n```\nBram: yes", "```\nx\n```");
    untouched(&[
        "Yes.\nNote: it is slow.",
        "Roles:\n- Bram: builds\n* Mira: writes\n1. Sam: asks",
        "See:\n```yaml\nbram: 1\n```rust\nSam: 2\n```",
        "See:\n~~~\nBram: 1\n~~~",
        "See:\n    bram: 1",
        "He wrote:\n> Bram: hello",
        "Ask Bram: he knows.\nBram, do you?",
        "Log in with\nUser: postgres\nPort: 5432",
        "Hi.\nDr. Watson is here.",
    ]);
}

#[test]
fn opening_with_the_speakers_label_loses_nothing() {
    check("Sam: it is four.", "it is four.");
    check("Ada: **Sam:**\nIt is four.", "It is four.");
    check("User: It is four.", "It is four.");
    untouched(&["Sam, it is four."]);
    check_in(&Scene { speaker: person(2, "Bram"), ..scene() }, "Bram: thanks.", "thanks.", false);
}

#[test]
fn the_user_gets_a_name() {
    check("The user wants tea. I told the user so.", "Sam wants tea. I told Sam so.");
    check("That answers the user's question, and the user’s cat.", "That answers Sam's question, and Sam’s cat.");
    check("Good morning to the user!", "Good morning to Sam!");
    check("The user is asking about the database.", "Sam is asking about the database.");
    check("The User requested a poem", "Sam requested a poem");
    check("I can help the user with that.", "I can help Sam with that.");
    untouched(&[
        "Drop the user table.",
        "Clear the user's password field.",
        "The user experience is poor, as is the user journey.",
        "When the user is away, wait.",
        "The app sends the user to a page.",
        "The user clicks Save.",
        "Use the user-agent, the user_id, the user.name, the username or the users.",
        "Run it as the user `git`.",
        "Call the user defined hook.",
        "You said \"Stop. Ask the user.\" and “the user is right”.",
        "> the user is right",
        "`Stop. Ask the user now` and\n```\n// the user wants it\n```",
        "Soothe user anger.",
    ]);
}

#[test]
fn known_names_become_mentions() {
    check("@Bram, @mira and @poet's turn.", "<@2>, <@3> and <@3>'s turn.");
    check("(@Kim Lee) **@ÅSE** @Dr. Who?", "(<@11>) **<@13>** <@12>?");
    check("Over to you.\n@Bram: go", "Over to you.\n<@2>: go");
    check("It`s late. @Bram", "It`s late. <@2>");
    untouched(&[
        "@Bramble @Nobody @everyone <@2>",
        "a@bram.example https://a.example/@bram @bram/pkg \\@Bram",
        "`Hi. @Bram`",
    ]);
}

#[test]
fn a_shared_name_mentions_the_right_account_or_none() {
    let people = vec![person(5, "Sam"), person(20, "Bram"), person(21, "Jo"), person(22, "Jo")];
    let scene = Scene { people, ..scene() };
    check_in(&scene, "@Sam @Sam (1) @Bram @Bram (guest) @Jo @Jo (2)", "<@10> <@5> <@2> <@20> @Jo <@22>", false);
}

#[test]
fn each_rule_can_be_turned_off() {
    let json = r#"{"mentions":false,"name_the_user":false,"end_at_other_speaker":false}"#;
    let text = "@Bram, the user is here.\nBram: Hello.";
    assert_eq!(shape(json, &scene(), &[text]), Shaped { text: text.into(), end: false });
}

#[test]
fn a_settled_sentence_is_released_at_once() {
    let segment =
        Segment { before: String::new(), returned: String::new(), text: "Ada: Hi @Bram.".into(), last: false };
    assert_eq!(settings("{}").shape_reply(&call(), &scene(), segment).unwrap().text, "Hi <@2>.");
}

#[test]
fn shaping_in_segments_equals_shaping_the_whole() {
    const PARTS: &str = "Ada:|**Ada:**|**Ada**|[Ada]|Ada|Assistant:|Sam:|Bram:|Dr. Who:|Dr.|User:|Note:|@Bram|@Dr. Who|@|\
        the user|The user's|wants|table|is|asked|when|`|``|```|~~~|\"|**|(|)|:|.|. |! |? |\n|\n|\n\n|\r\n| | | |é|日本。|> |- |\\";
    let long = "long".repeat(60);
    let parts: Vec<&str> = PARTS.split('|').chain([long.as_str(), "@Kim Lee"]).collect();
    let scene = scene();
    for seed in 0..5_000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let text: String =
            (0..rng.usize(1..20)).flat_map(|_| [parts[rng.usize(..parts.len())], ["", " "][rng.usize(..2)]]).collect();
        let segments = cut(&text, || rng.u8(..4) > 0);
        assert_eq!(shape("{}", &scene, &segments), shape("{}", &scene, &[&text]), "seed {seed}: {segments:?}");
    }
}
