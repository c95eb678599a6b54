use super::*;

#[track_caller]
fn check(pieces: &[&str], expected: &str) {
    let plugin = SignOff { text: "-- Ada".into() };
    let mut returned = String::new();
    for (index, piece) in pieces.iter().enumerate() {
        let (before, last) = (pieces[..index].concat(), index + 1 == pieces.len());
        returned += &plugin.sign(Segment { before, returned: returned.clone(), text: piece.to_string(), last });
    }
    assert_eq!(returned, expected);
}

#[test]
fn the_text_comes_once_on_a_line_of_its_own() {
    check(&["Hello."], "Hello.\n-- Ada");
    check(&["One. ", "Two."], "One. Two.\n-- Ada");
    check(&["One.\n", ""], "One.\n-- Ada");
    check(&["One.\n", "-- Ada\n", ""], "One.\n-- Ada\n");
}

#[test]
fn a_silence_is_not_signed() {
    check(&[""], "");
    check(&[" \n", ""], " \n");
}
