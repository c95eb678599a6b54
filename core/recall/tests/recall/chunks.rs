use greenroom_recall::chunk;
use proptest::{collection::vec, prelude::*};

#[track_caller]
fn check(text: &str, expected: &[(&str, &str)]) {
    let chunks = chunk(text);
    let chunks: Vec<_> = chunks.iter().map(|it| (it.heading.as_deref().unwrap_or("-"), &*it.text)).collect();
    assert_eq!(chunks, expected);
}

fn visible(text: &str) -> String {
    text.split_whitespace().collect()
}

#[test]
fn each_section_is_cut_off_and_knows_its_headings() {
    check(
        "Intro.\n# Guide\n## Linux ##\nUse apt.\n\nThen run it.\n\n## C#\nUse NuGet.\n\nFAQ\n===\nNone.",
        &[
            ("-", "Intro."),
            ("Guide > Linux", "Use apt.\n\nThen run it."),
            ("Guide > C#", "Use NuGet."),
            ("FAQ", "None."),
        ],
    );
    check(" \n\n", &[]);
}

#[test]
fn a_heading_with_nothing_under_it_is_kept() {
    check("# Closed on Monday", &[("-", "Closed on Monday")]);
    check("# Shop\n## Closed\n## Open\nDaily.", &[("Shop", "Closed"), ("Shop > Open", "Daily.")]);
}

#[test]
fn code_tags_and_front_matter_are_no_headings() {
    let long = format!("# {}", ["word"; 50].join(" "));
    for text in
        ["```sh\n# comment\n\nls\n```", "````\n```\n# inner\n````", "#tag", "    # code", "---\nkey: 1\n---", &long]
    {
        check(text, &[("-", text)]);
    }
    check("```\ncode\n```\n# After\nText.", &[("-", "```\ncode\n```"), ("After", "Text.")]);
}

#[test]
fn a_long_paragraph_is_cut_between_sentences() {
    let text = "The ferry leaves the\nharbour at noon. ".repeat(100);
    let chunks = chunk(&text);
    assert!(chunks.len() > 4);
    assert!(chunks.iter().all(|it| it.text.starts_with("The") && it.text.ends_with("noon.")));
}

#[test]
fn text_with_no_place_to_cut_still_fits() {
    let marks = format!("e{}", "\u{301}".repeat(3000));
    for (text, max_chars) in
        [("語".repeat(3000), 180), ("9f3c".repeat(900), 180), ("a".repeat(9000), 720), (marks, 180)]
    {
        let pieces: Vec<_> = chunk(&text).into_iter().map(|it| it.text).collect();
        assert!(pieces.iter().all(|piece| piece.chars().count() <= max_chars));
        assert!(pieces.concat() == text);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn plain_text_loses_and_repeats_nothing(text in "([a-z]{1,9}[ .\n]{1,2}|[語é🙂。]){0,600}") {
        prop_assert_eq!(chunk(&text).iter().map(|it| visible(&it.text)).collect::<String>(), visible(&text));
    }

    #[test]
    fn every_line_of_markdown_is_in_a_chunk_or_a_heading(lines in vec(("(#{1,6} |```|\n|)", 0..30usize, "(\n===|\n---|)"), 0..30)) {
        let line = |(at, (mark, words, below)): (usize, &(String, usize, String))| {
            format!("{mark}<{at}> {}{below}\n", "word ".repeat(*words))
        };
        let chunks = format!("{:?}", chunk(&lines.iter().enumerate().map(line).collect::<String>()));
        prop_assert_eq!((0..lines.len()).find(|at| !chunks.contains(&format!("<{at}>"))), None);
    }
}
