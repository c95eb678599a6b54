//! What counts as a name.

use greenroom_plugin::router::Reason::*;

use crate::*;

#[test]
fn a_name_matches_in_any_case_and_form() {
    check_each(
        &[
            "ADA, hi",
            "aDa, hi",
            "Ａｄａ，ｈｉ",
            "𝐀𝐝𝐚, hi",
            "**Ada**, hi",
            "_ada_ hi",
            "__Ada__: hi",
            "***ada*** can you look",
            "Countess, hi",
            "@ada is it up",
            "I asked @Ada earlier",
        ],
        because(Name),
    );
    check_each(&["A\u{200b}d\u{200d}a, hi", "a\u{ad}da, hi", "\u{feff}ada\u{a0}hi", "||ada||, hi"], because(Name));
    Scene::of(&[&["Zoë"]]).check_each(&["zoë, hi", "ZOE\u{308}, hi"], because(Name));
    Scene::of(&[&["Zoe\u{308}"]]).check("ZOË, hi", because(Name));
    Scene::of(&[&["Strauß"]]).check("STRAUSS, hi", because(Name));
    Scene::of(&[&["Ερμής"]]).check("ΕΡΜΉΣ, γεια", because(Name));
    Scene::of(&[&["Мира"]]).check("привет мира", because(Name));
    Scene::of(&[&["İpek"]]).check("ipek, selam", because(Name));
}

#[test]
fn a_name_is_a_whole_word() {
    check_each(
        &[
            "Adam, hi",
            "canada, eh?",
            "ada2, hi",
            "adá, hi",
            "ada.rs, line 4",
            "src/ada, I think",
            "ada_config: missing",
            "ada-lang, anyone?",
            "ada@example.com",
            "mail me@ada",
            "#ada",
            ":ada:",
            "ada::run",
            "ada()",
        ],
        nobody(),
    );
}

#[test]
fn a_name_can_have_several_words() {
    let scene = Scene::of(&[&["code-reviewer", "Dr. Watson", "R2-D2", "O'Brien", "🤖"], &["code"], &["watson"]]);
    scene.check_each(
        &[
            "code-reviewer, look",
            "Code Reviewer, look",
            "hey code_reviewer",
            "Dr. Watson, look",
            "dr watson can you look",
            "r2-d2?",
            "O’Brien, look",
            "🤖 what now",
        ],
        answers(["code-reviewer"]),
    );
    scene.check_each(&["the code reviewer is slow", "Dr. Watson's notes", "reviewer, look"], nobody());
    scene.check("code, look", answers(["code"]));
}

#[test]
fn bots_that_share_a_name_both_answer() {
    Scene::of(&[&["one", "twin"], &["two", "Twin"]]).check("twin, hi", answers(["one", "two"]));
}

#[test]
fn a_name_in_a_script_without_spaces() {
    let scene = Scene::of(&[&["mira", "ミラ", "小明", "미라", "มะลิ"]]);
    scene.check_each(
        &[
            "ミラ、元気？",
            "ミラさん、おはよう",
            "ﾐﾗ、元気？",
            "ねえミラ",
            "どう思う、ミラ？",
            "miraさん、教えて",
            "小明，你好",
            "小明你觉得呢",
            "你好小明",
            "mira请帮我",
            "미라야 뭐해",
            "미라, 안녕",
            "มะลิ ช่วยหน่อย",
        ],
        because(Name),
    );
    scene.check_each(
        &[
            "ミラーを見て",
            "ミラクル！",
            "ミラは間違っている",
            "ミラさんが言った",
            "小明的代码坏了",
            "我问了小明",
            "미라가 말했어",
            "미라클!",
        ],
        nobody(),
    );
}

#[test]
fn an_everyday_word_needs_clear_signs() {
    check_each(
        &[
            "I hope so",
            "hope so",
            "Hope that helps!",
            "hope you're well",
            "hey hope you are well",
            "thanks, hope it works",
            "hope you two are well",
            "no hope",
            "there is still hope",
            "is there hope?",
            "is there any hope",
            "that gives me hope",
            "one can only hope",
            "let's hope",
            "hope not",
            "hope and pray",
            "what do you hope",
            "hope the build passes",
            "hope I pass",
            "hope is all we have",
            "hope springs eternal",
            "hope everyone's ok",
            "hope to see you",
            "false hope",
        ],
        nobody(),
    );
    check_each(
        &[
            "Hope, are you there?",
            "hope?",
            "hey hope",
            "hope can you check",
            "hope what's up",
            "hope tell me a joke",
            "hope is it done?",
            "hope you there?",
            "what do you think hope",
            "thoughts, hope?",
            "hope please look",
            "hi Hope nice to meet you",
            "how are you hope",
            "hope i need a hand",
        ],
        answers(["hope"]),
    );
    let scene = Scene::of(&[&["will"], &["mark"]]);
    scene.check_each(
        &[
            "will do",
            "will you be there?",
            "hey will you look at this",
            "will it work?",
            "will check tomorrow",
            "I think you will",
            "free will",
            "mark it as done",
            "mark the ticket",
            "mark my words",
            "please mark this",
            "is that a question mark?",
            "mark what you want",
        ],
        nobody(),
    );
    scene.check_each(&["Will, look", "will can you look", "hey will", "will what's the plan"], answers(["will"]));
    scene.check_each(&["mark can you look", "Mark: status", "mark tell me more"], answers(["mark"]));
}

#[test]
fn an_operator_can_call_a_name_everyday() {
    let scene = Scene::of(&[&["fetch"]]);
    scene.check("fetch the logs first", because(Name));
    let scene = Scene { settings: r#"{"ordinary_names": ["Fetch"]}"#, ..scene };
    scene.check("fetch the logs first", nobody());
    scene.check("fetch, show the logs", because(Name));
}

#[test]
fn names_anywhere_takes_any_visible_use() {
    let scene = Scene::shared().with(|request| request.names_anywhere = true);
    scene.check("I hope so", answers(["hope"]));
    scene.check("Bram's build broke", answers(["bram"]));
    scene.check("Bram, what did Ada say?", answers(["ada", "bram"]));
    scene.check("are all bots this slow?", because(Summons));
    scene.check_each(&["canada", "`ada`", "> ada", "https://example.com/ada", "hopeless"], nobody());
}
