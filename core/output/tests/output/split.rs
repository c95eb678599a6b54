//! Where a long reply is cut, and what each part holds.

use greenroom_output::Redactor;

use crate::support::{split, units};

/// `head` and `tail`, joined by `gap`, come apart exactly there.
#[track_caller]
fn check_cut(head: &str, gap: &str, tail: &str) {
    assert_eq!(split(&[head, gap, tail].concat()), [head, tail]);
}

/// Every chunk of the block is fenced alike, and together they hold each line of `code`.
#[track_caller]
fn check_block(opener: &str, code: &str, closer: &str) {
    let code = vec![code; 5000 / code.len()].join("\n");
    let (opener, closer) = (format!("{opener}\n"), format!("\n{closer}"));
    for ending in [closer.as_str(), ""] {
        let chunks = split(&[&opener, &code, ending].concat());
        assert!(chunks.iter().all(|chunk| units(chunk) <= 2000));
        let inner = chunks.iter().map(|chunk| chunk.strip_prefix(&opener).unwrap().strip_suffix(&closer).unwrap());
        assert_eq!(inner.collect::<Vec<_>>().join("\n"), code);
    }
}

#[track_caller]
fn check_pings(text: &str, expected: &[&[u64]]) {
    let contents = greenroom_output::split(&Redactor::default().reply(text));
    let pings: Vec<Vec<_>> = contents.iter().map(|content| content.pings.iter().map(|id| id.0).collect()).collect();
    assert_eq!(pings, expected);
}

fn words(len: usize) -> String {
    "word ".repeat(len / 5).trim_end().to_owned()
}

#[test]
fn a_reply_that_fits_is_one_chunk_and_a_blank_one_is_none() {
    for text in ["Hi".to_owned(), "a".repeat(2000), "😀".repeat(1000), format!("```\n{}\n```", "a".repeat(1992))] {
        assert_eq!(split(&text), [text]);
    }
    assert!(split(" \n\u{200B}").is_empty());
    check_cut("a", &"\n".repeat(5000), "b");
}

#[test]
fn the_limit_counts_utf16_units() {
    check_cut(&"a".repeat(2000), "", "a");
    check_cut(&"😀".repeat(1000), "", "😀");
}

#[test]
fn the_best_break_wins() {
    let (head, more) = (words(1200), words(300));
    check_cut(&head, "\n\n", &format!("{more}\n{more}. {}", words(600)));
    check_cut(&head, "\r\n", &format!("  - {more}. {}", words(900)));
    check_cut(&format!("{head}."), " ", &words(1200));
    check_cut(&words(2000), " ", "word");
    check_cut(&format!("{}。", "语".repeat(1500)), "", &"语".repeat(900));
    check_cut(&head, "\n", &format!("```\n{}```", "code\n".repeat(300)));
}

#[test]
fn an_early_break_does_not_make_a_stub() {
    check_cut(&format!("Hi!!\n\n{}", words(1990)), " ", "words");
}

#[test]
fn nothing_that_a_cut_would_break_is_cut() {
    let wholes = [
        "<@100000000000000001>",
        "<a:wave:100000000000000001>",
        "</fleet status:100000000000000001>",
        "👨‍👩‍👧‍👦",
        "🇳🇿",
        "e\u{301}\u{302}",
        "https://example.com/a/b?c=d",
        "[the docs](https://example.com)",
        "`let x = 1`",
        "||he did it||",
    ];
    for whole in wholes {
        for inside in 1..units(whole) {
            let chunks = split(&format!("{}{whole}", "x".repeat(2000 - inside)));
            assert!(chunks[1] == whole, "{inside} units into {whole}: {:?}", chunks[1]);
        }
    }
}

#[test]
fn what_cannot_be_kept_whole_is_still_sent() {
    for text in [format!("https://example.com/{}", "a".repeat(5000)), format!("e{}", "\u{301}".repeat(5000))] {
        let chunks = split(&text);
        assert_eq!((chunks.len(), chunks.concat()), (3, text));
    }
}

#[test]
fn a_block_is_closed_and_reopened_with_its_language() {
    check_block("```rust", "    let x = 1;\n\n}", "```");
    check_block("```", "a\r\nb", "```");
    check_block("~~~c++", "```\nx", "~~~");
    check_block("````md", "```py\nx\n```", "````");
    check_block("```md", "```py\n``` no closer\n    ```\necho ```\n~~~", "```");
    check_block("> ```sh", "> ls", "> ```");
}

#[test]
fn a_cut_does_not_turn_text_into_a_fence() {
    for len in 0..10 {
        let chunks = split(&format!("{}{}", "x".repeat(len), "a ``` b, ".repeat(500)));
        assert!(chunks.iter().all(|chunk| !chunk.starts_with('`') && !chunk.contains('\n')), "{len}");
    }
}

#[test]
fn one_endless_line_of_code_stays_code() {
    let chunks = split(&format!("```json\n{}\n```\nDone.", "7".repeat(5000)));
    assert!(chunks.iter().all(|chunk| chunk.starts_with("```json\n7") && units(chunk) <= 2000));
    assert_eq!(chunks.concat().matches('7').count(), 5000);
    assert!(chunks[2].ends_with("7\n```\nDone."));
}

#[test]
fn a_very_long_info_string_is_sent_once() {
    for len in [100, 1990, 1997, 5000] {
        let chunks = split(&format!("```{}\n{}```", "i".repeat(len), "code\n".repeat(900)));
        assert!(chunks.iter().all(|chunk| units(chunk) <= 2000 && chunk.matches("```").count() == 2), "{len}");
        assert_eq!((chunks.concat().matches('i').count(), chunks.concat().matches("code").count()), (len, 900));
    }
}

#[test]
fn earlier_chunks_stay_as_the_reply_grows() {
    let section = format!("{}. See `a b`.\n\n```rust\n{}```\n", words(700), "let x = 1;\n".repeat(130));
    let reply = section.repeat(3);
    let finished = split(&reply);
    for (end, _) in reply.match_indices('\n') {
        let mut so_far = split(&reply[..end]);
        so_far.pop();
        assert!(finished.starts_with(&so_far), "at {end}");
    }
}

#[test]
fn a_chunk_pings_the_users_that_it_mentions_outside_code() {
    check_pings("<@1> <@!2> <@1> `<@3>` <@&4> <#5>\n```\n<@6>\n```", &[&[1, 2]]);
    check_pings("<@0> <@99999999999999999999999>", &[&[]]);
    check_pings(&format!("```\n{}<@1>\n```\n<@2>", "code\n".repeat(500)), &[&[], &[2]]);
}

#[test]
fn a_reply_pings_at_most_five_users() {
    check_pings(&format!("<@1><@2><@3> {}\n\n<@4><@5><@6><@1>", words(1985)), &[&[1, 2, 3], &[4, 5, 1]]);
}
