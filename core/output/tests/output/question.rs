//! Whether a reply ends by asking.

use greenroom_output::asks_question;

#[track_caller]
fn check(asks: bool, replies: &[&str]) {
    for reply in replies {
        assert_eq!(asks_question(reply), asks, "{reply:?}");
    }
}

#[test]
fn a_closing_question_counts_in_any_dress() {
    check(true, &["Done. Shall I go on?", "**Ready?** 😊\n", "Really?!", "好吗？", "هل أنت بخير؟", "(Or not?)"]);
    check(true, &["Deploy? (y/n)", "Right? <@12> <:wink:34> :D", "Did you mean `x`?", "Isn't it Ada's?"]);
    check(true, &["Is it \"done\"?", "Like this?\n```\nx\n```", "Which one?\n1. Red\n2. Blue", "Two things:\n- Who?"]);
}

#[test]
fn a_question_that_is_answered_quoted_or_code_does_not() {
    check(false, &["", "Why? Because.", "Why?\n\nBecause", "See https://example.com/?q=1", "Use `x?`", "```\nx?\n```"]);
    check(false, &["He asked \"why?\"", "She said “why?”", "It says 'why?'", "Hm.\n> why?", ">>> one\nwhy?"]);
}
