//! Seeded properties of cleanup, the guard and the splitter.

use greenroom_output::{Ending, Release, asks_question};
use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use crate::support::{PASSPHRASE, SECRET, asides, discord_token, redactor, run, segments, split, units};

/// Pieces of every syntax that the crate knows, to be joined in any order.
#[rustfmt::skip]
const SCRAPS: &[&str] = &[
    "<think>", "</think>", "<thi", "nk>", "<", "<|", "|>", "<|im_end|>", "<|im_start|>", "user", "assistant", "final",
    "analysis", "<|channel|>", "<|message|>", "<tool_call>", "</tool_call>", "to=functions.x", "[TOOL_CALLS]", "json",
    "{", "}", "[", "\"", "\\", "`", "``", "```", "\n```\n", "````", "~~~", "> ", "\n", "\r\n", " ", "    ", ". ", "?",
    "。", "语", "word", "NO", "_REPLY", "(empty)", "@everyone", "@", "here", "<@&1>", "<@12>", "https://e.com/", "||",
    "👨‍👩‍👧", "\u{200B}", "\u{301}", "canary-", "0451-zq", PASSPHRASE, "sk-", "a1B2a1B2a1B2a1B2a1B2",
    "<remember>", "</remember>", "<discovery>", "</discovery>", "<remem", "ber>",
];

/// Scraps and any Unicode, some repeated up to `longest` times.
fn soup(longest: usize) -> impl Strategy<Value = String> {
    let scrap = prop_oneof![8 => select(SCRAPS).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    let times = prop_oneof![9 => Just(1), 1 => 1..longest];
    vec((scrap, times), 0..40).prop_map(|parts| parts.iter().map(|(scrap, times)| scrap.repeat(*times)).collect())
}

const MARKED: &str = "<discovery>Kept.\n`canary-0451-zq</discovery>";

/// A stream whose right result is known: each part with what it should show.
fn labelled_stream() -> impl Strategy<Value = (String, String)> {
    let shown = ["Hello. ", "a line\n", "你好。", "a < b ", "`<think>` ", "\n```\n</think> <|im_end|>\n```\n"];
    let shown = [&shown[..], &["`<remember>code</remember>` "]].concat();
    let hidden = [
        "<think>Leak. Leak\n` leak</think>",
        "<|channel|>analysis<|message|>Leak. <|end|><|start|>assistant<|channel|>final<|message|>",
        "<tool_call>\n{\"leak\": 1}\n</tool_call>",
        "to=functions.leak {\"q\": \"Leak. }\"}",
        "[TOOL_CALLS][{\"name\": \"leak\"}]",
        "<|im_end|>",
        "<think><remember>Leak.</remember></think>",
        MARKED,
    ];
    let secrets = [SECRET.to_owned(), PASSPHRASE.to_owned(), discord_token()];
    let parts: Vec<(String, &str)> = (shown.into_iter().map(|text| (text.into(), text)))
        .chain(hidden.map(|text| (text.into(), "")))
        .chain(secrets.map(|secret| (format!("({secret})"), "([redacted])")))
        .collect();
    vec(select(parts), 0..14).prop_map(|parts| parts.into_iter().unzip())
}

/// Prose and well-formed blocks. Only code holds `7`, and only prose holds `p`.
fn document() -> impl Strategy<Value = String> {
    let text = |scraps: &'static [&'static str]| {
        vec((select(scraps), prop_oneof![6 => 1..4usize, 1 => 1..500usize]), 1..12)
            .prop_map(|parts| parts.iter().map(|(scrap, times)| scrap.repeat(*times)).collect::<String>())
    };
    let prose = text(&["p", "p ", "pp. ", "\np", "\n\n", "😀", "语。", "<@12>", " `p p` ", "p ``` p, "]);
    let code = text(&["7", "7 ", "\n", "\n  7", "\n```7 7\n", "\n     ```\n", "7 ``` 7", "😀"]);
    let block = (select(&["```", "`````", "~~~"][..]), select(&["", "rust"][..]), code)
        .prop_map(|(fence, language, code)| format!("\n{fence}{language}\n{code}\n{fence}\n"));
    vec(prop_oneof![prose, block], 1..8).prop_map(|parts| parts.concat())
}

fn cut(text: &str, sizes: &[usize]) -> Vec<String> {
    let mut chars = text.chars().peekable();
    sizes
        .iter()
        .cycle()
        .map_while(|size| chars.peek().is_some().then(|| chars.by_ref().take(*size).collect()))
        .collect()
}

/// A reading of fences by CommonMark's rules, apart from the crate's: the prose and the code, if all are closed.
fn prose_and_code(text: &str) -> Option<[String; 2]> {
    let mut parts = [String::new(), String::new()];
    let mut open: Option<&str> = None;
    for line in text.lines() {
        let bare = line.trim_start();
        let (run, info) = bare.split_at(bare.find(|c| c != '`' && c != '~').unwrap_or(bare.len()));
        let is_fence = run.len() >= 3 && line.len() - bare.len() < 4;
        match open {
            None if is_fence && !info.contains('`') => open = Some(run),
            Some(fence) if is_fence && run.starts_with(fence) && info.trim().is_empty() => open = None,
            _ => parts[usize::from(open.is_some())].extend(line.split_whitespace()),
        }
    }
    open.is_none().then_some(parts)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_result_does_not_depend_on_the_cuts(raw in soup(150), sizes in vec(1..9usize, 1..9), declared: bool) {
        let whole = run(declared, [&raw]);
        prop_assert_eq!(&run(declared, cut(&raw, &sizes)), &whole);
        let kept = segments(&whole.releases);
        prop_assert_eq!(whole.ending == Ending::Reply, !kept.is_empty());
        prop_assert!(kept.iter().all(|segment| !segment.trim().is_empty() && segment.len() < 520));
        prop_assert!(!kept.concat().contains(SECRET) && !kept.concat().contains(PASSPHRASE));
    }

    /// With no restart, every state on the way is a prefix of the last.
    #[test]
    fn no_state_of_a_stream_leaks((raw, shown) in labelled_stream(), sizes in vec(1..9usize, 1..9)) {
        let releases = run(false, cut(&raw, &sizes)).releases;
        prop_assert!(!releases.contains(&Release::Restart));
        prop_assert_eq!(segments(&releases).concat(), shown.trim());
    }

    #[test]
    fn asides_do_not_depend_on_the_cuts(raw in soup(150), sizes in vec(1..9usize, 1..9)) {
        let raw = format!("{raw}<remember>{raw}</remember>");
        let whole = asides([&raw]);
        prop_assert_eq!(&asides(cut(&raw, &sizes)), &whole);
        prop_assert!(whole.len() <= 8);
        prop_assert!(whole.iter().all(|(text, _)| !text.is_empty() && !text.contains(SECRET) && !text.contains('\n')));
    }

    #[test]
    fn what_is_marked_is_kept_and_nothing_else((raw, _) in labelled_stream(), sizes in vec(1..9usize, 1..9)) {
        let expected = vec![("Kept. `[redacted]".to_owned(), false); raw.matches(MARKED).count().min(8)];
        prop_assert_eq!(asides(cut(&raw, &sizes)), expected);
    }

    #[test]
    fn guarding_twice_changes_nothing(text in soup(20)) {
        let once = redactor().reply(&text);
        prop_assert_eq!(&redactor().reply(once.as_str()), &once);
        prop_assert!(!once.as_str().contains(SECRET));
    }

    #[test]
    fn splitting_keeps_code_as_code_and_loses_nothing(text in document()) {
        let mut read = [String::new(), String::new()];
        for chunk in split(&text) {
            prop_assert!(units(&chunk) <= 2000 && !chunk.trim().is_empty());
            let parts = prose_and_code(&chunk).expect("balanced fences");
            read.iter_mut().zip(parts).for_each(|(all, part)| all.push_str(&part));
        }
        prop_assert_eq!(Some(read), prose_and_code(&text));
    }

    #[test]
    fn any_text_splits_within_the_limit(text in soup(900)) {
        asks_question(&text);
        let chunks = split(&text);
        prop_assert!(chunks.iter().all(|chunk| units(chunk) <= 2000 && !chunk.trim().is_empty()));
        // Chunks may add fences, so the text is a subsequence of them.
        let mut sent = chunks.iter().flat_map(|chunk| chunk.chars());
        let guarded = greenroom_output::Redactor::default().reply(&text);
        let mut visible = guarded.as_str().chars().filter(|c| c.is_alphanumeric() || c.is_ascii_graphic());
        prop_assert!(visible.all(|c| sent.any(|other| other == c)));
    }
}
